// The Parquet files that make up one stream's part of an export, and their wanted rows.

import type { Table } from '@uwdata/flechette';
import type { Span } from '../../common/span.ts';
import { rowsWhere } from '../../encoders/rewrite.ts';
import { decode } from '../../parquet/codec.ts';

/** A sealed segment, or a part of the encoded tail. */
export interface Piece extends Span {
  /** As the catalog counts them. */
  rows: number;
  bytes: number;
  read(): Uint8Array;
  /** Set where not all its rows may be wanted, and its encoder says which column is time. */
  cut: { timeColumn: string; isWanted: (time: bigint) => boolean } | undefined;
}

export function* tablesOf({ cut }: Piece, file: Uint8Array): Generator<Table> {
  for (const table of decode(file)) yield* cut ? rowsWhere(table, cut.timeColumn, cut.isWanted) : [table];
}
