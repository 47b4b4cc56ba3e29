// How a segment's columns become the members of a followed row.

import { sum } from '../common/collections.ts';
import { unusedName } from '../common/words.ts';
import type { FollowedRow } from '../contract/following.ts';
import type { Cell } from '../contract/tables.ts';
import type { ColumnChoice } from '../stream/column-choice.ts';
import { occupantIndex } from '../stream/occupants.ts';
import { type Column, timeIndex } from '../stream/outline.ts';
import type { StreamReader } from '../stream/reader.ts';

/** Which columns of a segment are read. `time`, `occupant` and `place` are places among those, or -1. */
export interface Layout {
  indexes: number[];
  named: { name: string; place: number; column: Column }[];
  time: number;
  occupant: number;
  /** About how many values a row has. A histogram is as much as hundreds. */
  weight: number;
}

export function layoutOf(reader: StreamReader, columns: readonly Column[], choice: ColumnChoice | undefined): Layout {
  const fields = columns.map(({ field }) => field);
  const chosen = choice?.choose(fields, reader.encoder) ?? new Set(fields);
  const indexes = fields.flatMap((field, index) => (chosen.has(field) ? index : []));
  const [time = -1, occupant = -1] = [timeIndex, occupantIndex].map((find) => indexes.indexOf(find(reader, columns)));
  // A recorder may reuse a stored name for something else in the next segment, so rows go by what their columns hold.
  const titles = reader.encoder?.titlesOf?.(fields);
  const named = indexes.flatMap((index, place) => {
    const column = columns[index];
    if (!column || place === time || (!titles && column.seriesId === undefined)) return [];
    return { name: titles?.[index] ?? column.metric, place, column };
  });
  const weight = 1 + sum(named, ({ column }) => (column.upperBound ? 300 : 1));
  return { indexes, named, time, occupant, weight };
}

/** Two columns of one name seldom both have a value, so a name is numbered only in a row where they do. */
export function rowOf(members: readonly (readonly [string, Cell])[]): FollowedRow {
  const row = new Map<string, Cell>();
  const isTaken = (name: string): boolean => row.has(name);
  for (const [name, cell] of members) if (cell !== null) row.set(unusedName(name, isTaken), cell);
  return Object.fromEntries(row);
}
