// Decides what retention removes from one source. It only reads.

import type { Snapshot } from '../../archive/snapshot.ts';
import { isKind } from '../../common/errors.ts';
import { ALL_TIME, earlier, type Span, spanOf } from '../../common/span.ts';
import type { SegmentInfo, SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import { liveSpanOf } from '../../contract/totals.ts';
import type { Support } from '../../encoders/encoder.ts';
import { encodeTail, neededBefore, type Tail } from '../../encoders/tail.ts';
import { tailOf } from '../../views/catalog.ts';
import type { Job } from '../support/job.ts';
import { type Place, placeOf, totalRows } from '../support/reporting.ts';

export interface Rule {
  /** The streams and caller store names that it applies to. */
  names: ReadonlySet<string>;
  cutoff: bigint;
  dropsUnsealed: boolean;
}

type Run = Span & { rows: number; bytes: number };

export interface StreamCut {
  place: Place;
  stream: StreamInfo;
  isSelected: boolean;
  removed: SegmentInfo[];
  kept: SegmentInfo[];
  /** Those of `kept` that are old enough to go, but that another stream's rows need. */
  needed: SegmentInfo[];
  /** Runs of live rows that go. */
  dropped: Run[];
  /** The live rows that stay. */
  live: Span | undefined;
  /** How many of those are older than the cutoff. */
  oldLiveRows: number;
}

export interface SourceCut {
  source: SourceInfo;
  cutoff: bigint;
  streams: StreamCut[];
  /** The caller store's names that lose entries, each with the time from which it keeps them. */
  callerFloors: { name: string; floor: bigint; entries: number }[];
}

export const survivingSpan = ({ kept, live }: StreamCut): Span | undefined => spanOf(live ? [...kept, live] : kept);

export const goneFrom = ({ removed, dropped }: StreamCut): Run[] => [...removed, ...dropped];

export const removesAnything = ({ streams, callerFloors }: SourceCut): boolean =>
  callerFloors.length > 0 || streams.some((cut) => goneFrom(cut).length > 0);

/** Only whole segments go, and nothing that the remaining rows need. */
export function planCut(snapshot: Snapshot, source: SourceInfo, rule: Rule, job: Job): SourceCut {
  const { names, cutoff } = rule;
  const old = { from: ALL_TIME.from, to: cutoff };
  const cuts = new Map<string, StreamCut>(
    source.streams.map((stream) => {
      const place = placeOf(snapshot, source, stream.name);
      const isSelected = names.has(stream.name);
      const { removed = [], kept = [] } = Object.groupBy(snapshot.segments(place), ({ last }) =>
        isSelected && last < cutoff ? 'removed' : 'kept',
      );
      const oldLiveRows = isSelected ? (snapshot.liveTotals(place, old)?.rows ?? 0) : 0;
      const live = liveSpanOf(stream);
      return [stream.name, { place, stream, isSelected, removed, kept, needed: [], dropped: [], live, oldLiveRows }];
    }),
  );

  // A supporting stream's cut depends on what remains of the stream that it supports.
  const { ordinary = [], supporting = [] } = Object.groupBy(cuts.values(), ({ stream }) =>
    stream.supports === null ? 'ordinary' : 'supporting',
  );
  for (const cut of [...ordinary, ...supporting]) {
    const table = cut.stream.supports === null ? undefined : cuts.get(cut.stream.supports);
    if (table && survivingSpan(table)) {
      const tail = tailOf(source, table.stream.name, job.encoders);
      if (tail?.encoder.support && cut.removed.length > 0)
        keepSupport(snapshot, cut, tail.encoder.support, remainingSegments(snapshot, table, tail, job));
    } else if (rule.dropsUnsealed && cut.oldLiveRows > 0) {
      dropLiveRows(snapshot, cut, tailOf(source, cut.stream.name, job.encoders), cutoff);
    }
  }

  const callerFloors = snapshot.callerStore
    .totals(source.id, old)
    .filter(({ name }) => names.has(name))
    .map(({ name }) => callerCut(snapshot, source.id, name, floorInForce(snapshot, cuts.get(name), cutoff)))
    .filter(({ entries }) => entries > 0);
  return { source, cutoff, streams: [...cuts.values()], callerFloors };
}

function dropLiveRows(snapshot: Snapshot, cut: StreamCut, tail: Tail | undefined, cutoff: bigint): void {
  const newer = snapshot.liveTotals(cut.place, { from: cutoff, to: ALL_TIME.to });
  const anchors = newer ? tail && neededBefore(snapshot, tail, cutoff) : [];
  if (!anchors) return;
  const times = anchors.map(({ ts }) => ts);
  const starts = [ALL_TIME.from, ...times.map((ts) => ts + 1n)];
  cut.dropped = starts.flatMap(
    (from, index) => snapshot.liveTotals(cut.place, { from, to: times[index] ?? cutoff }) ?? [],
  );
  cut.live = newer && { first: times[0] ?? newer.first, last: newer.last };
  cut.oldLiveRows -= totalRows(cut.dropped);
}

function* remainingSegments(
  snapshot: Snapshot,
  { place, kept }: StreamCut,
  tail: Tail,
  job: Job,
): Generator<Uint8Array> {
  for (const [index, { seq }] of kept.entries()) {
    job.step(`Finding what ${place.stream} still needs`, index / kept.length);
    yield snapshot.segmentBytes(place, seq);
  }
  const encoded: Uint8Array[] = [];
  encodeTail(snapshot, tail, ({ bytes }) => encoded.push(bytes));
  yield* encoded;
}

function keepSupport(snapshot: Snapshot, cut: StreamCut, support: Support, supported: Iterable<Uint8Array>): void {
  try {
    const isNeeded = support.neededBy(supported);
    cut.needed = cut.removed.filter(({ seq }) => isNeeded(snapshot.segmentBytes(cut.place, seq)));
  } catch (error) {
    // With a segment damaged, nobody can say what is no longer needed.
    if (!isKind(error, 'damaged')) throw error;
    cut.needed = cut.removed;
  }
  // The mere existence of a supporting stream tells the encoder how to read the supported one.
  if (cut.needed.length === 0 && !survivingSpan(cut)) cut.needed = cut.removed.slice(-1);

  const needed = new Set(cut.needed);
  cut.removed = cut.removed.filter((segment) => !needed.has(segment));
  cut.kept = [...cut.needed, ...cut.kept];
}

/** A stream's rows may depend on entries under its name, so the entries in force at its oldest remaining row stay. */
function floorInForce(snapshot: Snapshot, cut: StreamCut | undefined, cutoff: bigint): bigint {
  const oldestRow = cut && survivingSpan(cut)?.first;
  if (!cut || oldestRow === undefined) return cutoff;
  const { newest } = snapshot.callerStore.count(cut.place, { from: ALL_TIME.from, to: oldestRow + 1n });
  return earlier(cutoff, newest ?? oldestRow);
}

export function callerCut(
  snapshot: Snapshot,
  sourceId: number,
  name: string,
  floor: bigint,
): SourceCut['callerFloors'][number] {
  const { entries } = snapshot.callerStore.count({ sourceId, stream: name }, { from: ALL_TIME.from, to: floor });
  return { name, floor, entries };
}
