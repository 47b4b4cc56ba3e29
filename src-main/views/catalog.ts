import { isOpenElsewhere, walBytes } from '../archive/sidecars.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import type { Selection } from '../contract/calls.ts';
import type { ArchiveInfo, SourceInfo } from '../contract/catalog.ts';
import { chooseEncoder } from '../encoders/choose.ts';
import { selectStreams } from './selection.ts';
import { eventsOf, producerEpochsOf, writerSessionsOf } from './source-history.ts';
import { nameSources } from './source-names.ts';

export function describeArchive(snapshot: Snapshot): ArchiveInfo {
  return {
    file: snapshot.file,
    schema: snapshot.layout.version,
    ...snapshot.size(),
    walBytes: walBytes(snapshot.path),
    inUse: isOpenElsewhere(snapshot.path),
    sources: describeSources(snapshot),
  };
}

/** The catalog, with only the selected sources and streams. */
export function describeSelection(snapshot: Snapshot, selection: Selection): ArchiveInfo {
  const archive = describeArchive(snapshot);
  const sources = [...selectStreams(archive.sources, selection)].map(([source, names]) => ({
    ...source,
    streams: source.streams.filter(({ name }) => names.has(name)),
  }));
  return { ...archive, sources };
}

/** The sources of several archives, each with the snapshot that holds it. */
export function describeAll(snapshots: readonly Snapshot[]): Map<SourceInfo, Snapshot> {
  return new Map(
    snapshots.flatMap((snapshot) => describeSources(snapshot).map((source) => [source, snapshot] as const)),
  );
}

export function describeSources(snapshot: Snapshot): SourceInfo[] {
  const records = snapshot.sources();
  const names = nameSources(records);
  return records.map((record, index) => {
    const { id, uuid, labels, metadata, complete, heartbeat, heartbeatInterval } = record;
    const totals = snapshot.streams(id);
    const encoder = chooseEncoder(snapshot, record, totals);
    const streams = new Set(totals.map(({ name }) => name));
    const supports = (stream: string): string | null => encoder?.support?.supportedBy({ stream, streams }) ?? null;
    return {
      id,
      uuid,
      name: names[index] ?? '',
      labels,
      metadata,
      complete,
      encoder: encoder?.version ?? null,
      heartbeat,
      heartbeatInterval,
      events: eventsOf(metadata),
      writerSessions: writerSessionsOf(metadata),
      producerEpochs: producerEpochsOf(metadata),
      streams: totals.map((stream) => ({ ...stream, supports: supports(stream.name) })),
    };
  });
}
