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
import { rewriteSegment } from '../../encoders/rewrite.ts';
import { cutInto } from '../../parquet/cut.ts';
import { ParquetReader } from '../../parquet/reader.ts';
import type { DuckDb } from '../../views/sql/duckdb.ts';
import type { Importing } from '../importing.ts';
import { explainingDuck, openDuck, pathLiteral } from './duck.ts';
import type { ParquetFile } from './parquet.ts';
import { FILE_COLUMN, type RowFile } from './row-file.ts';
import { type Scan, type ScannedStream, scanTable, type Table } from './scan.ts';

type Types = ParquetFile['types'];

const isParquet = (file: RowFile): file is ParquetFile => 'types' in file;

/** Undefined unless all the files are Parquet, and agree on each column's type. */
export function commonTypes({ files }: Table): Types | undefined {
  const types = new Map<string, NonNullable<ReturnType<Types['get']>>>();
  const spellings = new Map<string, string>();
  for (const { file } of files) {
    // DuckDB knows the partitions in a path, but not the file's name as a column.
    if (!isParquet(file) || (file.columns.includes(FILE_COLUMN) && !file.types.has(FILE_COLUMN))) return undefined;
    for (const name of file.columns) {
      const type = file.types.get(name) ?? { sql: 'VARCHAR', field: undefined };
      if ((types.get(name) ?? type).sql !== type.sql || (spellings.get(name.toLowerCase()) ?? name) !== name)
        return undefined;
      if (!types.has(name)) types.set(name, type);
      spellings.set(name.toLowerCase(), name);
    }
  }
  return types;
}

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
    await duck.interruptibly(importing.heed, () => duck.connection.run(sortingSql(table, scan, types, sorted)));
    return keyed;
  });

  using raw = new RawFile(sorted);
  const reader = new ParquetReader(raw);
  const originals = [...types];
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
    editor.addSegment(
      { sourceId, stream: part.stream },
      {
        first: first ?? 0n,
        last: latest ?? 0n,
        rows: part.rows,
        ...rewriteSegment(undefined, part.stream, tables.splice(0), new Map()),
      },
    );
    first = undefined;
  }
}

/** Fills a table with each row's stream and time, in the files' order. A refused row has nulls. */
async function gatherKeys(duck: DuckDb, table: Table, { step }: Importing): Promise<ScannedStream[]> {
  await duck.connection.run('CREATE TABLE keys (stream INTEGER, ts BIGINT)');
  const appender = await duck.connection.createAppender('keys');
  const { streams } = await scanTable(table, {
    needsObjects: false,
    row({ id }, time) {
      appender.appendInteger(id);
      appender.appendBigInt(time);
      appender.endRow();
    },
    refuse() {
      appender.appendNull();
      appender.appendNull();
      appender.endRow();
    },
    progress: (_path, fraction) => step('Gathering the times to sort', fraction),
  }).finally(() => appender.closeSync());
  return streams;
}

function sortingSql({ files }: Table, { streams }: Scan, types: Types, output: string): string {
  const isPartitioned = files.some(({ file }) => isParquet(file) && file.columns.length > file.types.size);
  const options = `union_by_name = true, hive_partitioning = ${isPartitioned}, hive_types_autocast = false`;
  const columns = [...types].map(([name, { sql, field }], index) => {
    // DuckDB reads milliseconds as microseconds.
    const isCoarse =
      field?.type.typeId === Type.Timestamp && field.type.unit === TimeUnit.MILLISECOND && sql.startsWith('TIMESTAMP');
    return `given.${quoted(name)}${isCoarse ? '::TIMESTAMP::TIMESTAMP_MS' : ''} AS c${index}`;
  });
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
function restored(
  sorted: Field,
  [name, { field }]: [string, { field: Field | undefined }] = [sorted.name, { field: undefined }],
): Field {
  const { type } = sorted;
  const isSameLayout =
    (field?.type.typeId === Type.Timestamp && type.typeId === Type.Timestamp && field.type.unit === type.unit) ||
    (field?.type.typeId === Type.Duration && type.typeId === Type.Int);
  return {
    ...sorted,
    name: field?.name ?? name,
    metadata: field?.metadata ?? new Map<string, string>(),
    type: isSameLayout ? field.type : type,
  };
}
