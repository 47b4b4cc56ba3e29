// Works out what a recovery has to mend in an archive whose pages are sound. It only reads.

import type { SourceRecord } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { type BrokenMap, TolerantSnapshot } from '../../archive/tolerant.ts';
import { ascending, sum } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { ALL_TIME, later, type Span, spanOf } from '../../common/span.ts';
import type { SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import { JSON_ENCODER } from '../../contract/encoders.ts';
import { bytesIn, streamsOf } from '../../contract/totals.ts';
import { isJsonSource } from '../../encoders/choose.ts';
import { describeSource } from '../../queries/catalog.ts';
import { nameSources } from '../../queries/source-names.ts';
import { type Place, placeOf } from '../../stream/losses.ts';
import { tailOf } from '../../stream/tail.ts';
import { type Examination, examine } from '../damage/examine.ts';
import { type Job, meter } from '../support/job.ts';

interface SourceAssessment {
  /** As it will be. */
  source: SourceInfo;
  /** Whether rows name it, but its own record is gone. */
  isMissing: boolean;
  brokenColumns: (BrokenMap['column'] | 'uuid')[];
}

export interface StreamAssessment extends Examination {
  /** Rows that a segment shadowed may still be there to take its place. */
  damaged: (Examination['damaged'][number] & { lostRows: number })[];
  place: Place;
  /** As it is now. */
  stream: StreamInfo;
  /** Whether `seq` has to be renumbered to follow time. */
  isOutOfOrder: boolean;
  /** The live rows that it will have. */
  liveRows: number;
  /** Of the rows that it will have. */
  span: Span | undefined;
}

export interface Assessment {
  sources: SourceAssessment[];
  streams: StreamAssessment[];
  orphanIndexes: number;
  /** Whether a document's revision names an earlier one that is gone. */
  hasLooseRevisions: boolean;
}

/** What JavaScript makes of bytes that are not UTF-8. Upstream cannot read them. */
const REPLACEMENT = '\ufffd';

export const needsMending = ({ sources, streams, orphanIndexes, hasLooseRevisions }: Assessment): boolean =>
  hasLooseRevisions ||
  orphanIndexes > 0 ||
  sources.some(({ isMissing, brokenColumns }) => isMissing || brokenColumns.length > 0) ||
  streams.some(
    (each) => each.isOutOfOrder || each.damaged.length + each.mislisted.length + each.unreadableRows.size > 0,
  );

export const sealedRowsOf = ({ kept }: StreamAssessment): number => sum(kept, ({ rows }) => rows);
export const rowsOf = ({ streams }: Assessment): number => sum(streams, (each) => sealedRowsOf(each) + each.liveRows);

export function assess(strict: Snapshot, job: Job): Assessment {
  const snapshot = new TolerantSnapshot(strict);
  const sources = assessSources(snapshot, job);
  const advance = meter(job, bytesIn(streamsOf(sources.map(({ source }) => source))));
  const streams = sources.flatMap(({ source }) =>
    source.streams.map((stream) =>
      assessStream(strict, source, stream, job, (bytes) => advance(`Decoding ${stream.name}`, bytes)),
    ),
  );
  const hole = snapshot.holes.find(({ stream }) => stream !== null);
  if (hole) throw new CambiumError('damaged', `${hole.detail} in ${hole.stream}.`);
  return {
    sources,
    streams,
    orphanIndexes: strict.integrity.orphanIndexes().length,
    hasLooseRevisions: strict.integrity.orphanRows().some(({ table }) => table === 'documents'),
  };
}

function assessSources(snapshot: TolerantSnapshot, job: Job): SourceAssessment[] {
  const missing = snapshot.integrity.missingSources();
  const records = [...snapshot.sources(), ...missing.map(standInFor)];
  const names = nameSources(records);
  const sources = records.map((record, index) => {
    const isMissing = missing.includes(record.id);
    const brokenColumns: SourceAssessment['brokenColumns'] = snapshot.brokenMaps.flatMap(({ sourceId, column }) =>
      sourceId === record.id ? column : [],
    );
    if (record.uuid?.includes(REPLACEMENT)) brokenColumns.push('uuid');
    const mayHaveLostEncoder = (isMissing || brokenColumns.includes('metadata')) && !record.metadata.has('encoder');
    if (mayHaveLostEncoder && isJsonSource(snapshot, record.id)) record.metadata.set('encoder', JSON_ENCODER);
    return { source: describeSource(snapshot, job.encoders, record, names[index]), isMissing, brokenColumns };
  });
  job.encoders.requireFit(sources.map(({ source }) => source));
  return sources;
}

function standInFor(id: number): SourceRecord {
  const labels = new Map([['recovered', `source-${id}`]]);
  return {
    id,
    uuid: null,
    labels,
    metadata: new Map(),
    complete: false,
    clockAnchor: 0n,
    heartbeat: null,
    heartbeatInterval: null,
  };
}

function assessStream(
  snapshot: Snapshot,
  source: SourceInfo,
  stream: StreamInfo,
  job: Job,
  advance: (bytes: number) => void,
): StreamAssessment {
  const place = placeOf(snapshot, source, stream.name);
  const found = examine(snapshot, place, tailOf(source, stream.name, job.encoders), advance);
  // Mending moves the end of the sealed rows, and with it the start of the live ones.
  const sealed = spanOf(found.kept);
  const live = { ...ALL_TIME, from: sealed ? sealed.last + 1n : ALL_TIME.from };
  const unreadableRows = new Map([...found.unreadableRows].filter(([time]) => time >= live.from));
  const liveRows = snapshot.integrity.walRows(place, live) - unreadableRows.size;
  const liveSpan = liveRows > 0 ? snapshot.integrity.walSpan(place, live) : undefined;
  const damaged = found.damaged.map(({ segment, reason }) => {
    const standIns = snapshot.integrity.walRows(place, {
      from: later(live.from, segment.first),
      to: segment.last + 1n,
    });
    return { segment, reason, lostRows: Math.max(0, segment.rows - standIns) };
  });
  const inTimeOrder = found.kept.toSorted((a, b) => ascending(a.first, b.first));
  const isOutOfOrder = inTimeOrder.some((segment, index) => segment !== found.kept[index]);
  return {
    ...found,
    damaged,
    unreadableRows,
    place,
    stream,
    isOutOfOrder,
    liveRows,
    span: spanOf([sealed ?? [], liveSpan ?? []].flat()),
  };
}
