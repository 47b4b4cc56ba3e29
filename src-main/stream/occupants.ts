// A long table has a row for each of several things at each time. Those are its occupants, and another stream has their labels.

import type { Column, Outline } from './outline.ts';
import type { Piece } from './piece.ts';
import type { StreamReader } from './reader.ts';

export type Occupants = Map<bigint, Map<string, string>>;

/** From a long table's supporting stream, if it has one. An occupant's first entry counts, whenever it was made. */
export function occupantsOf(reader: StreamReader | undefined): Occupants | undefined {
  const support = reader?.encoder?.support;
  if (!reader || !support) return undefined;
  const occupants: Occupants = new Map();
  for (const [piece, { fields }] of reader.pieces()) {
    for (const batch of reader.tables(piece, [...fields.keys()]))
      for (const [occupant, labels] of support.labelsIn(fields, batch))
        if (!occupants.has(occupant)) occupants.set(occupant, labels);
  }
  return occupants;
}

export const labelKeysOf = (occupants: Occupants | undefined): string[] => [
  ...new Set(occupants?.values().flatMap((labels) => labels.keys())),
];

/** -1 unless the table is long. */
export function occupantIndex({ source, stream, encoder }: StreamReader, columns: readonly Column[]): number {
  const isLong = source.streams.some(({ supports }) => supports === stream.name);
  return isLong ? columns.findIndex(({ field }) => field.name === encoder?.support?.keyColumn) : -1;
}

/** Those that have values in a column. */
export function occupantsIn(
  reader: StreamReader,
  piece: Piece,
  { columns, keys, rows }: Outline,
  column: Column,
): Iterable<bigint> {
  const listed = reader.encoder?.support?.occupantsOf(keys, column.field, rows);
  return listed ?? new Set(reader.values<bigint>(piece, occupantIndex(reader, columns)));
}
