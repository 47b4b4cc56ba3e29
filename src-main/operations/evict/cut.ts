// Decides what retention removes from one source. It only reads.

import type { Snapshot } from '../../archive/snapshot.ts';
import { ignoring, isUnreadable } from '../../common/errors.ts';
import { ALL_TIME, earlier, type Span, spanOf } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import type { Pin, SourceInfo } from '../../contract/catalog.ts';
import { liveSpanOf, spanOfSources } from '../../contract/totals.ts';
import type { Encoders } from '../../encoders/choose.ts';
import type { Support } from '../../encoders/encoder.ts';
import { refuseHiddenRows, refuseMislistedSegments } from '../../stream/hidden-rows.ts';
import { placeOf } from '../../stream/losses.ts';
import { livePieces, type Piece, storedPieces } from '../../stream/piece.ts';
import { type Tail, tailOf } from '../../stream/tail.ts';
import type { Run } from '../content/excerpt.ts';
import type { Job } from '../support/job.ts';
import { isWorthCutting, splitAt } from './crossing.ts';
import type { Hold } from './holds.ts';
import type { SourceCut, StreamCut } from './pass.ts';
import { dropLiveRows, sealLiveRows } from './unsealed.ts';

interface Rule {
  /** The streams and caller store names that it applies to. */
  names: ReadonlySet<string>;
  cutoff: bigint;
  unsealed: NonNullable<Request<'evict'>['unsealed']>;
  ignorePins: boolean;
  holds: readonly Hold[];
  /** Whether a long segment that crosses the cutoff is cut there. */
  cutsSegments: boolean;
}

export const survivingSpan = ({ kept, live }: StreamCut): Span | undefined => spanOf(live ? [...kept, live] : kept);

export const goneFrom = ({ removed, dropped }: StreamCut): Run[] => [...removed, ...dropped];

/** Those of its pieces that are made by sealing live rows. */
export const newlySealed = ({ split }: StreamCut, pieces: readonly Piece[]): Piece[] =>
  pieces.filter((piece) => piece.seq === null && !split?.halves.includes(piece));

export const removesAnything = ({ streams, callerFloors }: SourceCut): boolean =>
  callerFloors.length > 0 || streams.some((cut) => goneFrom(cut).length > 0);

/** A wrong catalog could have it remove rows that are newer than the cutoff. */
export function refuseUnsoundCut(snapshot: Snapshot, { source, streams, cutoff }: SourceCut, encoders: Encoders): void {
  for (const { place, removed } of streams.filter(({ isSelected }) => isSelected)) {
    refuseHiddenRows(snapshot, place, encoders.of(source));
    if (removed.length > 0)
      refuseMislistedSegments(snapshot, place, encoders.of(source), { ...ALL_TIME, from: cutoff });
  }
}

/** Nothing goes that the remaining rows need. */
export function planCut(snapshot: Snapshot, source: SourceInfo, rule: Rule, job: Job): SourceCut {
  const { names, unsealed } = rule;
  const isInTheWay = ({ from }: Pin | Hold): boolean => from < rule.cutoff;
  const [pins, holds] = [rule.ignorePins ? [] : source.pins.filter(isInTheWay), rule.holds.filter(isInTheWay)];
  const cutoff = [...pins, ...holds].reduce((time, { from }) => earlier(time, from), rule.cutoff);
  const old = { from: ALL_TIME.from, to: cutoff };
  const cuts = new Map<string, StreamCut>(
    source.streams.map((stream) => {
      const place = placeOf(snapshot, source, stream.name);
      const isSelected = names.has(stream.name);
      const { removed = [], kept = [] } = Object.groupBy(storedPieces(snapshot, place), ({ last }) =>
        isSelected && last < cutoff ? 'removed' : 'kept',
      );
      const oldLiveRows = isSelected ? (snapshot.liveTotals(place, old)?.rows ?? 0) : 0;
      const liveSpan = liveSpanOf(stream);
      const live = liveSpan && { ...liveSpan, rows: stream.liveRows, bytes: stream.liveBytes };
      return [stream.name, { place, stream, isSelected, removed, kept, needed: [], dropped: [], live, oldLiveRows }];
    }),
  );

  // A supporting stream's cut depends on what remains of the stream that it supports.
  const { ordinary = [], supporting = [] } = Object.groupBy(cuts.values(), ({ stream }) =>
    stream.supports === null ? 'ordinary' : 'supporting',
  );
  const newest = spanOfSources([source])?.last ?? cutoff;
  for (const cut of ordinary.filter(({ isSelected }) => isSelected && rule.cutsSegments))
    cutCrossing(cut, tailOf(source, cut.stream.name, job.encoders), cutoff, newest);
  for (const cut of [...ordinary, ...supporting]) {
    const table = cut.stream.supports === null ? undefined : cuts.get(cut.stream.supports);
    if (table && survivingSpan(table)) {
      const tail = tailOf(source, table.stream.name, job.encoders);
      if (tail?.encoder.support && cut.removed.length > 0)
        keepSupport(cut, tail.encoder.support, remainingSegments(snapshot, table, tail, job));
    } else if (cut.oldLiveRows > 0) {
      const tail = tailOf(source, cut.stream.name, job.encoders);
      if (unsealed === 'drop') dropLiveRows(snapshot, cut, tail, cutoff);
      if (unsealed === 'seal' && tail) sealLiveRows(snapshot, cut, tail, cutoff, job);
    }
  }

  const callerFloors = snapshot.callerStore
    .totals(source.id, old)
    .filter(({ name }) => names.has(name))
    .map(({ name }) => {
      const cut = cuts.get(name);
      const oldestRow = cut && survivingSpan(cut)?.first;
      const floor = cut && oldestRow !== undefined ? snapshot.callerStore.inForceAt(cut.place, oldestRow) : cutoff;
      return callerCut(snapshot, source.id, name, earlier(floor, cutoff));
    })
    .filter(({ entries }) => entries > 0);
  return { source, cutoff, pins, holds, streams: [...cuts.values()], callerFloors };
}

function cutCrossing(cut: StreamCut, tail: Tail | undefined, cutoff: bigint, newest: bigint): void {
  const [crossing] = cut.kept;
  if (!tail || !crossing || crossing.seq === null || !isWorthCutting(crossing, cutoff, newest)) return;
  const halves = splitAt(cutoff, crossing, tail);
  if (!halves) return;
  cut.removed.push(halves[0]);
  cut.kept[0] = halves[1];
  cut.split = { seq: crossing.seq, halves, tail };
}

function* remainingSegments(
  snapshot: Snapshot,
  { place, kept, live }: StreamCut,
  tail: Tail,
  job: Job,
): Generator<Uint8Array> {
  for (const [index, piece] of kept.entries()) {
    job.step(`Finding what ${place.stream} still needs`, index / kept.length);
    yield piece.read().bytes;
  }
  if (live) for (const piece of livePieces(snapshot, tail, () => undefined).pieces) yield piece.read().bytes;
}

function keepSupport(cut: StreamCut, support: Support, supported: Iterable<Uint8Array>): void {
  const findNeeded = (): Piece[] => {
    const isNeeded = support.neededBy(supported);
    return cut.removed.filter((piece) => isNeeded(piece.read().bytes));
  };
  // With a segment damaged, nobody can say what is no longer needed.
  cut.needed = ignoring(isUnreadable, findNeeded) ?? cut.removed;
  // The mere existence of a supporting stream tells the encoder how to read the supported one.
  if (cut.needed.length === 0 && !survivingSpan(cut)) cut.needed = cut.removed.slice(-1);

  const needed = new Set(cut.needed);
  cut.removed = cut.removed.filter((segment) => !needed.has(segment));
  cut.kept = [...cut.needed, ...cut.kept];
}

export function callerCut(
  snapshot: Snapshot,
  sourceId: number,
  name: string,
  floor: bigint,
): SourceCut['callerFloors'][number] {
  const { entries, bytes } = snapshot.callerStore.count({ sourceId, stream: name }, { from: ALL_TIME.from, to: floor });
  return { name, floor, entries, bytes };
}
