// A result's cells as Parquet. They are staged as exact text, which DuckDB casts back to the result's types.

import { dirname } from 'node:path';
import { cellText } from '../../common/cell-text.ts';
import { literal, quoted } from '../../common/sql-text.ts';
import type { Cell, SqlResult } from '../../contract/tables.ts';
import { Database } from '../../queries/sql/database.ts';

/** Parquet has no type that holds these exactly, so they stay text. */
const WITHOUT_TYPE = /\b(INTERVAL|UNION|VARIANT|BIGNUM|BIT|GEOMETRY|TIME WITH TIME ZONE)\b/;
const QUOTED = /"[^"]*"|'[^']*'/g;

export const stagedLines = (rows: readonly Cell[][]): string =>
  rows
    .map((row) => `${JSON.stringify({ cells: row.map((cell) => (cell === null ? null : cellText(cell))) })}\n`)
    .join('');

/** Both files are in one folder. `poll` may throw to cancel. */
export async function stagedToParquet(
  staged: string,
  columns: SqlResult['columns'],
  output: string,
  poll: () => void,
): Promise<void> {
  using database = await Database.open(dirname(staged));
  const values = columns.map(({ name, type }, index) => `${cast(`cells[${index + 1}]`, type)} AS ${quoted(name)}`);
  const rows = `read_ndjson(${literal(staged)}, columns = {cells: 'VARCHAR[]'}, hive_partitioning = false)`;
  await database.run(
    `COPY (SELECT ${values.join()} FROM ${rows}) TO ${literal(output)} (FORMAT parquet, COMPRESSION zstd)`,
    poll,
  );
}

function cast(text: string, type: string): string {
  if (WITHOUT_TYPE.test(type.replace(QUOTED, ''))) return text;
  // A sum of integers has 128 bits, which DuckDB would write as a double.
  const exact = type.replace(/"[^"]*"|'[^']*'|\b(U?HUGEINT)\b/g, (all, huge) => (huge ? 'DECIMAL(38,0)' : all));
  return `${text}${/^(STRUCT|MAP)\(|\]$/.test(type) ? '::JSON' : ''}::${exact}`;
}
