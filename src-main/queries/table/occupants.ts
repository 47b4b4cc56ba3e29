// A long table has a row for each of several things at each time. Those are its occupants, and another stream has their labels.

import type { Column, Outline } from './outline.ts';
import type { Piece, StreamTable } from './stream-table.ts';
import type { Tables } from './tables.ts';

export type Occupants = Map<bigint, Map<string, string>>;

/** Undefined unless the table is long. An occupant's first entry counts, whenever it was made. */
export function occupantsOf(tables: Tables, table: StreamTable): Occupants | undefined {
  const [stream, support] = [tables.supportOf(table), table.encoder?.support];
  if (!stream || !support) return undefined;
  const occupants: Occupants = new Map();
  for (const [piece, { columns }] of stream.pieces()) {
    const fields = columns.map(({ field }) => field);
    for (const batch of stream.tables(piece, [...columns.keys()]))
      for (const [occupant, labels] of support.labelsIn(fields, batch))
        if (!occupants.has(occupant)) occupants.set(occupant, labels);
  }
  return occupants;
}

/** -1 unless the table is long. */
export function occupantIndex({ source, stream, encoder }: StreamTable, columns: readonly Column[]): number {
  const isLong = source.streams.some(({ supports }) => supports === stream.name);
  return isLong ? columns.findIndex(({ field }) => field.name === encoder?.support?.keyColumn) : -1;
}

/** Those that have values in a column. */
export function occupantsIn(
  table: StreamTable,
  piece: Piece,
  { columns, keys, rows }: Outline,
  column: Column,
): Iterable<bigint> {
  const listed = table.encoder?.support?.occupantsOf(keys, column.field, rows);
  const batches = listed ? [] : [...table.tables(piece, [occupantIndex(table, columns)])];
  return listed ?? new Set(batches.flatMap((batch) => [...(batch.getChildAt(0) as Iterable<bigint>)]));
}
