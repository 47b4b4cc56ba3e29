// DuckDB as imports use it: to read Parquet, and to sort it without touching its values.

import { join, resolve } from 'node:path';
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { CambiumError, messageOf } from '../../common/errors.ts';
import { literal } from '../../common/sql-text.ts';
import { DuckDb } from '../../queries/sql/duckdb.ts';
import { badInput } from '../importing.ts';

/** Each thread needs memory of its own to sort in. */
const SETTINGS = { memory_limit: '300MB', threads: '1' };

/** Without a folder to keep its tables in, it can only read. */
export const openDuck = (folder?: string): Promise<DuckDb> =>
  folder === undefined
    ? DuckDb.open(':memory:', { ...SETTINGS, temp_directory: '' })
    : DuckDb.open(join(folder, 'rows.duckdb'), SETTINGS);

/** DuckDB takes a path as a pattern, or as a URL. */
export const pathLiteral = (path: string): string => literal(resolve(path).replace(/[*?[]/g, '[$&]'));

export async function forEachChunk(duck: DuckDb, sql: string, visit: (chunk: DuckDBDataChunk) => void): Promise<void> {
  for await (const chunk of await duck.connection.stream(sql)) visit(chunk);
}

/** Puts DuckDB's failures into words about the input. */
export async function explainingDuck<Value>(file: string, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    const [message = ''] = messageOf(error).split('\n');
    if (error instanceof CambiumError || !message.includes(' Error: ')) throw error;
    if (message.includes('No space left'))
      throw new CambiumError(
        'disk-full',
        'The disk is too full to sort the rows. Free some space, or use another disk.',
        { cause: error },
      );
    throw badInput(file, `cannot be imported (${message})`, error);
  }
}
