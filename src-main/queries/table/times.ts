// The times of a stream's rows. Live rows need no encoder for this.

import { timeIndex } from './series.ts';
import type { Run, StreamTable } from './stream-table.ts';
import type { Tables } from './tables.ts';

/** In order. Undefined where nothing says which column is time, and empty or short where the segment is damaged. */
export function timesIn(tables: Tables, table: StreamTable, run: Run): Iterable<bigint> | undefined {
  if (run.first === table.stream.firstLive) return tables.snapshot.liveTimes(table.place);
  const [piece] = run.pieces();
  const outline = piece && table.outline(piece);
  if (!piece || !outline) return table.encoder ? [] : undefined;
  const index = timeIndex(table, outline.columns);
  if (index < 0) return undefined;
  const times = [...table.tables(piece, [index])].flatMap((batch) => [...(batch.getChildAt(0) as Iterable<unknown>)]);
  return times.every((time) => typeof time === 'bigint') ? BigInt64Array.from(times).sort() : undefined;
}
