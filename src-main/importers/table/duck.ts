// DuckDB as imports use it: to read, type and sort rows in bulk.

import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { CambiumError, messageOf } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { literal } from '../../common/sql-text.ts';
import { DuckDb } from '../../queries/sql/duckdb.ts';
import { badInput } from '../importing.ts';

/** Each thread needs memory of its own to sort in. */
const THREADS = Math.min(availableParallelism(), 3);
const MEMORY_BYTES = 400e6;
/** DuckDB works on this many rows at a time, whatever their size. */
export const VECTOR_ROWS = 2048;
/** DuckDB reads a longer decimal as a double. */
export const MOST_DIGITS = 38;

/** What does not fit in memory goes to `folder`. */
export const openDuck = (folder: string): Promise<DuckDb> =>
  DuckDb.open(':memory:', {
    threads: String(THREADS),
    memory_limit: `${MEMORY_BYTES}B`,
    temp_directory: folder,
    // The first would work out the slow readings of every cell, and not only of those that the quick one leaves. The
    // second makes a join of a long IN list, after which rows are no longer stored in their file's order.
    disabled_optimizers: 'common_subexpressions,in_clause',
  });

/** Each thread holds a block of every column, and several batches of rows. */
export async function allowFor({ connection }: DuckDb, columns: number, rowBytes: number): Promise<void> {
  const needed = THREADS * (columns * 1e6 + 8 * VECTOR_ROWS * rowBytes);
  await connection.run(`SET memory_limit = '${Math.round(MEMORY_BYTES + needed)}B'`);
}

/** DuckDB takes a path as a pattern, or as a URL. */
export const pathLiteral = (path: string): string => literal(resolve(path).replace(/[*?[]/g, '[$&]'));

/** Puts DuckDB's failures into words about the input. */
export async function explainingDuck<Value>(file: string, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    const [message = ''] = messageOf(error).split('\n');
    if (error instanceof CambiumError || !message.includes(' Error: ')) throw error;
    if (/No space left|max_temp_directory_size/.test(messageOf(error)))
      throw new CambiumError(
        'disk-full',
        'The disk is too full to sort the rows. Free some space, or use another disk.',
        {
          cause: error,
        },
      );
    if (message.includes('Timestamp to higher precision'))
      throw badInput(
        file,
        `has a time outside 1677 to 2262, which the nanoseconds of the other files cannot hold. Import it apart, or keep that column as text${hint({ field: 'text' })}`,
        error,
      );
    throw badInput(file, `cannot be imported (${message})`, error);
  }
}
