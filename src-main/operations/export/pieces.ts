// The Parquet files that make up one stream's part of an export, and their rows within the range.

import type { Table } from '@uwdata/flechette';
import { includes, type Range, type Span } from '../../common/span.ts';
import { decode, slices } from '../../parquet/codec.ts';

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
  for (const table of decode(piece.read())) {
    const runs = cut && table.names.includes(cut.timeColumn) ? runsWithin(table, cut.timeColumn, cut.range) : undefined;
    const [[start, end] = []] = runs ?? [];
    if (!runs || (start === 0 && end === table.numRows)) yield table;
    else if (runs.length > 0) yield* slices(table, runs);
  }
}

/** One run for rows in time order, but an imported segment's rows need not be. */
function runsWithin(table: Table, timeColumn: string, range: Range): [number, number][] {
  const runs: [number, number][] = [];
  let row = 0;
  for (const time of table.getChild(timeColumn) as Iterable<unknown>) {
    const last = runs.at(-1);
    if (typeof time !== 'bigint' || includes(range, time)) {
      if (last?.[1] === row) last[1]++;
      else runs.push([row, row + 1]);
    }
    row++;
  }
  return runs;
}
