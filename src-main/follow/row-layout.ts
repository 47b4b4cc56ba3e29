// How a segment's columns become the members of a followed row.

import { sum } from '../common/collections.ts';
import { parseExactJson } from '../common/json.ts';
import { unusedName } from '../common/words.ts';
import type { FollowedRow } from '../contract/following.ts';
import type { Cell } from '../contract/tables.ts';
import type { ColumnChoice } from '../queries/columns.ts';
import { cellOf } from '../queries/table/cells.ts';
import { occupantIndex } from '../queries/table/occupants.ts';
import type { Column } from '../queries/table/outline.ts';
import { timeIndex } from '../queries/table/series.ts';
import type { StreamTable } from '../queries/table/stream-table.ts';

/** Which columns of a segment are read. `time`, `occupant` and `place` are places among those, or -1. */
export interface Layout {
  indexes: number[];
  named: { name: string; place: number; column: Column }[];
  time: number;
  occupant: number;
  /** About how many values a row has. A histogram is as much as hundreds. */
  weight: number;
}

export function layoutOf(table: StreamTable, columns: readonly Column[], choice: ColumnChoice | undefined): Layout {
  const fields = columns.map(({ field }) => field);
  const chosen = choice?.choose(fields, table.encoder) ?? new Set(fields);
  const indexes = fields.flatMap((field, index) => (chosen.has(field) ? index : []));
  const [time = -1, occupant = -1] = [timeIndex, occupantIndex].map((find) => indexes.indexOf(find(table, columns)));
  // A recorder may reuse a stored name for something else in the next segment, so rows go by what their columns hold.
  const titles = table.encoder?.titlesOf?.(fields);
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
  for (const [name, cell] of members)
    if (cell !== null)
      row.set(
        unusedName(
          name,
          (each) => row.has(each),
          (n) => `${name}#${n}`,
        ),
        cell,
      );
  return Object.fromEntries(row);
}

/** A plain value is stored as JSON text when its neighbours are of other types, which a row must not depend on. */
export function valueOf(stored: unknown, column: Column): Cell {
  if (!column.isJson || typeof stored !== 'string' || /^[[{]/.test(stored)) return cellOf(stored, column);
  const value = parseExactJson(stored) as Cell | undefined;
  const isExact = value !== undefined && (typeof value !== 'number' || String(value) === stored);
  return isExact ? value : { json: stored };
}
