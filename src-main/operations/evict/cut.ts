// Decides what retention removes from one source. It only reads.

import type { Snapshot } from '../../archive/snapshot.ts';
import { isKind } from '../../common/errors.ts';
import { ALL_TIME, earlier, type Span, spanOf } from '../../common/span.ts';
import type { SegmentInfo, SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import { liveSpanOf, streamNamesOf } from '../../contract/totals.ts';
import { encoderNamed } from '../../encoders/choose.ts';
import type { Encoder, Support } from '../../encoders/encoder.ts';
import { encodeTail } from '../../encoders/tail.ts';
import type { Job } from '../support/job.ts';
import { type Place, placeOf } from '../support/reporting.ts';

export interface StreamCut {
  place: Place;
  stream: StreamInfo;
  isSelected: boolean;
  removed: SegmentInfo[];
  kept: SegmentInfo[];
  /** Those of `kept` that are old enough to go, but that another stream's rows need. */
  needed: SegmentInfo[];
  /** Rows older than the cutoff that stay because they are not yet sealed. */
  oldLiveRows: number;
}

export interface SourceCut {
  source: SourceInfo;
  streams: StreamCut[];
  /** The caller store's names that lose entries, each with the time from which it keeps them. */
  callerFloors: { name: string; floor: bigint; entries: number }[];
}

export function survivingSpan({ kept, stream }: StreamCut): Span | undefined {
  const live = liveSpanOf(stream);
  return spanOf(live ? [...kept, live] : kept);
}

export const removesAnything = ({ streams, callerFloors }: SourceCut): boolean =>
  callerFloors.length > 0 || streams.some(({ removed }) => removed.length > 0);

/** Only whole segments go, and rows that are not yet sealed stay. */
export function planCut(
  snapshot: Snapshot,
  source: SourceInfo,
  names: ReadonlySet<string>,
  cutoff: bigint,
  job: Job,
): SourceCut {
  const old = { from: ALL_TIME.from, to: cutoff };
  const cuts = new Map<string, StreamCut>(
    source.streams.map((stream) => {
      const place = placeOf(snapshot, source, stream.name);
      const isSelected = names.has(stream.name);
      const { removed = [], kept = [] } = Object.groupBy(snapshot.segments(place), ({ last }) =>
        isSelected && last < cutoff ? 'removed' : 'kept',
      );
      const oldLiveRows = isSelected ? (snapshot.liveTotals(place, old)?.rows ?? 0) : 0;
      return [stream.name, { place, stream, isSelected, removed, kept, needed: [], oldLiveRows }];
    }),
  );

  const encoder = encoderNamed(source.encoder);
  for (const support of cuts.values()) {
    const table = support.stream.supports === null ? undefined : cuts.get(support.stream.supports);
    if (!encoder?.support || !table || support.removed.length === 0 || !survivingSpan(table)) continue;
    const remainder = remainingSegments(snapshot, table, encoder, streamNamesOf(source), job);
    keepSupport(snapshot, support, encoder.support, remainder);
  }

  const callerFloors = snapshot
    .callerTotals(source.id, old)
    .filter(({ name }) => names.has(name))
    .map(({ name }) => callerFloor(snapshot, source.id, name, cuts.get(name), cutoff));
  return { source, streams: [...cuts.values()], callerFloors: callerFloors.filter(({ entries }) => entries > 0) };
}

function* remainingSegments(
  snapshot: Snapshot,
  { place, kept }: StreamCut,
  encoder: Encoder,
  streams: ReadonlySet<string>,
  job: Job,
): Generator<Uint8Array> {
  for (const [index, { seq }] of kept.entries()) {
    job.step(`Finding what ${place.stream} still needs`, index / kept.length);
    yield snapshot.segmentBytes(place, seq);
  }
  const tail: Uint8Array[] = [];
  encodeTail(snapshot, { key: place, encoder, streams }, ({ bytes }) => tail.push(bytes));
  yield* tail;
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
function callerFloor(
  snapshot: Snapshot,
  sourceId: number,
  name: string,
  cut: StreamCut | undefined,
  cutoff: bigint,
): SourceCut['callerFloors'][number] {
  const entriesBefore = (to: bigint): ReturnType<Snapshot['callerRowsIn']> =>
    snapshot.callerRowsIn({ sourceId, stream: name }, { from: ALL_TIME.from, to });
  const oldestRow = cut && survivingSpan(cut)?.first;
  const inForce = oldestRow === undefined ? cutoff : (entriesBefore(oldestRow + 1n).newest ?? oldestRow);
  const floor = earlier(cutoff, inForce);
  return { name, floor, entries: entriesBefore(floor).entries };
}
