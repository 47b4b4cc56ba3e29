// Stores a table of Parquet files with the columns' own types. No value passes through JavaScript but each row's time.

import { join } from 'node:path';
import { type Field, type Table as ArrowTable, TimeUnit, Type } from '@uwdata/flechette';
import type { Editor } from '../../archive/editor.ts';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { PART } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { later } from '../../common/span.ts';
import { literal, quoted } from '../../common/sql-text.ts';
import { typedRows } from '../../encoders/json/encoder.ts';
import { cutInto } from '../../parquet/cut.ts';
import { ParquetReader } from '../../parquet/reader.ts';
import { writeInMemory } from '../../parquet/writer.ts';
import type { DuckDb } from '../../queries/sql/duckdb.ts';
import { addChecked } from '../../stream/seal.ts';
import type { Importing } from '../importing.ts';
import type { Types } from './common-types.ts';
import { explainingDuck, openDuck, pathLiteral } from './duck.ts';
import { type Scan, type ScannedStream, scanTable, type Table } from './scan.ts';

export async function storeTyped(
  table: Table,
  scan: Scan,
  types: Types,
  [editor, sourceId]: [Editor, number],
  importing: Importing,
): Promise<void> {
  using scratch = importing.newScratch();
  const sorted = join(scratch.path, 'sorted.parquet');
  const streams = await explainingDuck(table.files[0]?.file.path ?? '', async () => {
    using duck = await openDuck(scratch.path);
    const keyed = await gatherKeys(duck, table, importing);
    importing.step('Sorting');
    await duck.interruptibly(importing.throwIfCancelled, () =>
      duck.connection.run(sortingSql(table, scan, types, sorted)),
    );
    return keyed;
  });

  using raw = new RawFile(sorted);
  const reader = new ParquetReader(raw);
  const originals = [...[...types].map(([name, { field }]) => field ?? name), ...constantsOf(table)];
  const tables: ArrowTable[] = [];
  let done = 0;
  let first: bigint | undefined;
  let latest: bigint | undefined;
  for (const { table: rows, part, isLast } of cutInto(reader.tables(), streams.flatMap(partsOf))) {
    if (part.isFirst && tables.length === 0) latest = undefined;
    const times = Array.from(
      rows.getChildAt(0) as Iterable<bigint>,
      (time) => (latest = latest === undefined ? time : later(time, latest + 1n)),
    );
    first ??= times[0];
    const columns = rows.schema.fields
      .slice(1)
      .map((field, index) => ({ field: restored(field, originals[index]), values: rows.getChildAt(index + 1) }));
    tables.push(typedRows(times, columns));
    importing.step('Sealing', (done += rows.numRows) / reader.footer.rows);
    if (!isLast) continue;
    addChecked(
      editor,
      { sourceId, stream: part.stream },
      {
        first: first ?? 0n,
        last: latest ?? 0n,
        rows: part.rows,
        bytes: writeInMemory(new Map(), (writer) => tables.splice(0).forEach((each) => writer.add(each))),
      },
    );
    first = undefined;
  }
}

/** Fills a table with each row's stream, time and file, in the files' order. A refused row has nulls. */
async function gatherKeys(duck: DuckDb, table: Table, { step }: Importing): Promise<ScannedStream[]> {
  await duck.connection.run('CREATE TABLE keys (stream INTEGER, ts BIGINT, file INTEGER)');
  const appender = await duck.connection.createAppender('keys');
  const { streams } = await scanTable(table, {
    needsObjects: false,
    row({ id }, time, _object, file) {
      appender.appendInteger(id);
      appender.appendBigInt(time);
      appender.appendInteger(file);
      appender.endRow();
    },
    refuse() {
      for (let column = 0; column < appender.columnCount; column++) appender.appendNull();
      appender.endRow();
    },
    progress: (_path, fraction) => step('Gathering the times to sort', fraction),
  }).finally(() => appender.closeSync());
  return streams;
}

const constantsOf = ({ files }: Table): Set<string> =>
  new Set(files.flatMap(({ file }) => [...(file.constants?.keys() ?? [])]));

function sortingSql(table: Table, { streams }: Scan, types: Types, output: string): string {
  const { files } = table;
  const stored = [...types].map(([name, { sql, field }]) => {
    // DuckDB reads milliseconds as microseconds.
    const isCoarse =
      field?.type.typeId === Type.Timestamp && field.type.unit === TimeUnit.MILLISECOND && sql.startsWith('TIMESTAMP');
    // Arrow readers drop an interval's months.
    const cast = isCoarse ? '::TIMESTAMP::TIMESTAMP_MS' : /\bINTERVAL\b/.test(sql) ? '::VARCHAR' : '';
    return `given.${quoted(name)}${cast}`;
  });
  const constants = [...constantsOf(table)].map(
    (name) => `[${files.map(({ file }) => literal(file.constants?.get(name))).join()}][keys.file + 1]`,
  );
  const columns = [...stored, ...constants].map((column, index) => `${column} AS c${index}`);
  const options = 'union_by_name = true, hive_partitioning = false';
  const whole = { rows: sum(streams, ({ rows }) => rows), bytes: sum(streams, ({ bytes }) => bytes) };
  return `COPY (
    SELECT keys.ts, ${columns.join()}
    FROM read_parquet([${files.map(({ file }) => pathLiteral(file.path)).join()}], ${options}) AS given POSITIONAL JOIN keys
    WHERE keys.ts IS NOT NULL ORDER BY keys.stream, keys.ts, keys.rowid
  ) TO ${literal(output)} (FORMAT parquet, ROW_GROUP_SIZE ${segmentRows(whole)})`;
}

const segmentRows = ({ rows, bytes }: { rows: number; bytes: number }): number =>
  Math.min(PART.rows, Math.ceil((PART.bytes * rows) / bytes));

function partsOf(stream: ScannedStream): { stream: string; rows: number; isFirst: boolean }[] {
  const most = segmentRows(stream);
  return Array.from({ length: Math.ceil(stream.rows / most) }, (_, index) => ({
    stream: stream.name,
    rows: Math.min(most, stream.rows - index * most),
    isFirst: index === 0,
  }));
}

/** DuckDB keeps values, but not metadata, time zones, or names that differ only by case. */
function restored(sorted: Field, original: Field | string = sorted.name): Field {
  if (typeof original === 'string') return { ...sorted, name: original };
  const [{ type }, given] = [sorted, original.type];
  const isSameLayout =
    (given.typeId === Type.Timestamp && type.typeId === Type.Timestamp && given.unit === type.unit) ||
    (given.typeId === Type.Duration && type.typeId === Type.Int);
  return { ...original, nullable: true, type: isSameLayout ? given : type };
}
