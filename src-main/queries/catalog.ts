import { LRUCache } from 'lru-cache';
import type { SourceRecord } from '../archive/records.ts';
import { readRetention } from '../archive/retention-record.ts';
import { isOpenElsewhere, walBytes } from '../archive/sidecars.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { readThinned } from '../archive/thinned-record.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { walFault } from '../archive/wal-faults.ts';
import { clauseOf } from '../common/errors.ts';
import { clipped } from '../common/span.ts';
import type { Selection } from '../contract/calls.ts';
import type { ArchiveInfo, SourceInfo } from '../contract/catalog.ts';
import { wholeHole } from '../contract/holes.ts';
import type { Encoders } from '../encoders/choose.ts';
import { selectStreams } from './selection.ts';
import { eventsOf, producerEpochsOf, writerSessionsOf } from './source-history.ts';
import { nameSources } from './source-names.ts';

/** As much as can be read. */
export function describeArchive(snapshot: TolerantSnapshot, encoders: Encoders): ArchiveInfo {
  const fault = walFault(snapshot);
  return {
    file: snapshot.file,
    schema: snapshot.layout.version,
    bytes: snapshot.bytesOnDisk(),
    freeBytes: snapshot.size().freeBytes,
    walBytes: walBytes(snapshot.path),
    inUse: isOpenElsewhere(snapshot.path),
    sources: describeSources(snapshot, encoders),
    holes: [...(fault ? [wholeHole(clauseOf(fault))] : []), ...snapshot.holes],
  };
}

/** The catalog, with only the selected sources and streams. */
export function describeSelection(snapshot: Snapshot, encoders: Encoders, selection: Selection): ArchiveInfo {
  const archive = describeArchive(new TolerantSnapshot(snapshot), encoders);
  const sources = [...selectStreams(archive.sources, selection)].map(([source, names]) => ({
    ...source,
    streams: source.streams.filter(({ name }) => names.has(name)),
  }));
  return { ...archive, sources };
}

/** The sources of several archives, each with the snapshot that holds it. */
export function describeAll(snapshots: readonly Snapshot[], encoders: Encoders): Map<SourceInfo, Snapshot> {
  const owners = new Map(
    snapshots.flatMap((snapshot) => describeQuietly(snapshot, encoders).map((source) => [source, snapshot] as const)),
  );
  encoders.requireFit([...owners.keys()]);
  return owners;
}

/** For an archive that a job uses on the side, which the encoders given need not fit. */
export function describeQuietly(snapshot: Snapshot, encoders: Encoders): SourceInfo[] {
  const records = snapshot.sources();
  const names = nameSources(records);
  return records.map((record, index) => describeSource(snapshot, encoders, record, names[index]));
}

export function describeSources(snapshot: Snapshot, encoders: Encoders): SourceInfo[] {
  return [...describeAll([snapshot], encoders).keys()];
}

const recentCatalogs = new LRUCache<string, SourceInfo[]>({ max: 4 });

/** As `describeSources`. Scrolling asks many questions of an archive that has not changed, and a large catalog is slow. */
export function catalogOf(snapshot: TolerantSnapshot, encoders: Encoders): SourceInfo[] {
  const isReusable = encoders.versions.length === 0 && walBytes(snapshot.path) === 0;
  const sources =
    (isReusable ? recentCatalogs.get(snapshot.revision) : undefined) ?? describeSources(snapshot, encoders);
  if (isReusable && snapshot.holes.length === 0) recentCatalogs.set(snapshot.revision, sources);
  return sources;
}

/** `name` is what tells it from the archive's other sources. */
export function describeSource(
  snapshot: Snapshot,
  encoders: Encoders,
  record: SourceRecord,
  name = nameSources([record]).join(),
): SourceInfo {
  const { id, uuid, labels, metadata, complete, heartbeat, heartbeatInterval } = record;
  const totals = snapshot.streams(id);
  const streams = new Set(totals.map((stream) => stream.name));
  const encoder = encoders.choose(snapshot, record, streams);
  const supports = (stream: string): string | null => encoder?.support?.supportedBy({ stream, streams }) ?? null;
  return {
    id,
    uuid,
    name,
    labels,
    metadata,
    complete,
    encoder: encoder?.name ?? null,
    heartbeat,
    heartbeatInterval,
    events: eventsOf(metadata),
    writerSessions: writerSessionsOf(metadata),
    producerEpochs: producerEpochsOf(metadata),
    streams: totals.map((stream) => ({ ...stream, supports: supports(stream.name) })),
    ...readRetention(metadata),
    // Retention or a trim may have taken some of it since.
    thinned: readThinned(metadata).flatMap((each) =>
      clipped(
        each,
        totals.find((stream) => stream.name === each.stream),
      ),
    ),
  };
}
