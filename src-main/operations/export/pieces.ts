// The Parquet files that make up one stream's part of an export, and their rows within the range.

import type { Table } from '@uwdata/flechette';
import type { Range, Span } from '../../common/span.ts';
import { rowsWithin } from '../../encoders/rewrite.ts';
import { decode } from '../../parquet/codec.ts';

/** A sealed segment, or a part of the encoded tail. */
export interface Piece extends Span {
  /** As the catalog counts them. */
  rows: number;
  bytes: number;
  read(): Uint8Array;
  /** Set where the piece reaches outside the range, and its encoder says which column is time. */
  cut: { range: Range; timeColumn: string } | undefined;
}

export function* tablesOf(piece: Piece): Generator<Table> {
  const { cut } = piece;
  for (const table of decode(piece.read())) yield* cut ? rowsWithin(table, cut.timeColumn, cut.range) : [table];
}
