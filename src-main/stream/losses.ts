// Rows that cannot be had, in the terms of an answer, a plan or a receipt.

import type { Snapshot } from '../archive/snapshot.ts';
import { ALL_TIME, includes, type Range, type Span, spanOf, spanOfTimes } from '../common/span.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import type { Omission, StreamRows } from '../contract/reports.ts';
import { sourceKeyOf } from '../contract/totals.ts';
import type { TailLosses } from '../encoders/part.ts';

export type Place = Omit<StreamRows, 'rows' | keyof Span>;

export function placeOf({ file }: Snapshot, source: SourceInfo, stream: string): Place {
  return { file, ...sourceKeyOf(source), stream };
}

type Counted = Span & { rows: number };

export function omission(place: Place, lost: Counted, reason: Omission['reason'], detail: string): Omission {
  return { ...place, first: lost.first, last: lost.last, rows: lost.rows, reason, detail };
}

export function withoutEncoder(place: Place, source: SourceInfo, { rows, first, last }: Counted): Omission {
  const named = source.metadata.get('encoder');
  const detail = named === undefined ? 'the source names no encoder' : `Cambium has no "${named}" encoder`;
  return { ...place, rows, first, last, reason: 'no-encoder', detail };
}

export const damagedSegments = (place: Place, segments: readonly (Counted & { detail: string })[]): Omission[] =>
  segments.map((segment) => omission(place, segment, 'damaged-segment', segment.detail));

/** The live rows in the range that an encoder could not read, with why the first could not. */
export function unreadableIn({ unreadable }: TailLosses, range: Range): (Counted & { detail: string }) | undefined {
  const inRange = [...unreadable].filter(([ts]) => includes(range, ts));
  const span = spanOfTimes(inRange.map(([ts]) => ts));
  const [first] = inRange;
  return span && first && { ...span, rows: inRange.length, detail: first[1] };
}

export function unreadableRows(place: Place, losses: TailLosses, range: Range = ALL_TIME): Omission[] {
  const lost = unreadableIn(losses, range);
  return lost ? [omission(place, lost, 'unreadable-rows', lost.detail)] : [];
}

export type DroppedValue = Place & Span & { column: string };

export function droppedValues(place: Place, losses: TailLosses, range: Range = ALL_TIME): DroppedValue[] {
  const inRange = losses.droppedValues.filter(({ ts }) => includes(range, ts));
  return inRange.map(({ ts, column }) => ({ ...place, first: ts, last: ts, column }));
}

/** The rows that lack those values. */
export function rowsLacking(dropped: readonly DroppedValue[]): Omission[] {
  const [one, span] = [dropped[0], spanOf(dropped)];
  if (!one || !span) return [];
  const { column, ...place } = one;
  const [rows, detail] = [new Set(dropped.map(({ first }) => first)).size, `a value does not fit the column ${column}`];
  return [{ ...place, ...span, rows, reason: 'unreadable-rows', detail }];
}
