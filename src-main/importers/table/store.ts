// Has DuckDB sort a table's rows into one Parquet file, and makes segments of that. A row group that is a whole segment is
// copied as it is, and only the others are decoded.

import { isDeepStrictEqual } from 'node:util';
import { type Field, Table, Type } from '@uwdata/flechette';
import { remove } from '../../archive/disk.ts';
import type { Editor } from '../../archive/editor.ts';
import { RawFile } from '../../archive/pages/raw-file.ts';
import type { Segment } from '../../archive/records.ts';
import { PART } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { literal } from '../../common/sql-text.ts';
import { encodeObjects, timeColumns, typedFields, UNIT } from '../../encoders/json/encoder.ts';
import { asBuffer } from '../../encoders/json/members.ts';
import { decode, encode } from '../../parquet/codec.ts';
import { metadataOf } from '../../parquet/columns.ts';
import { cutInto } from '../../parquet/cut.ts';
import { ParquetReader } from '../../parquet/reader.ts';
import { sideBySide, writeInMemory } from '../../parquet/writer.ts';
import { addAllChecked } from '../../stream/seal.ts';
import type { Importing } from '../importing.ts';
import { VECTOR_ROWS } from './duck.ts';
import type { Column } from './row-file.ts';
import { type Cut, SegmentCuts } from './segment-cuts.ts';
import type { Surveyed } from './survey.ts';

export async function storeTable(
  table: Surveyed,
  editor: Editor,
  sourceId: number,
  importing: Importing,
): Promise<void> {
  const { staging, rows, columns, rowBytes } = table;
  const sorted = importing.temporaryFile();
  const groupRows = VECTOR_ROWS * Math.ceil(Math.min(PART.rows, PART.bytes / rowBytes) / VECTOR_ROWS);
  importing.step('Sorting');
  await staging.reserveMemory();
  // DuckDB writes a column that it knows to have no nulls as required. Only the first two should be, and `try` hides the others.
  const values = (columns ?? [{ staged: 'v0' }]).map(({ staged }) => `try(${staged})`);
  const order = (await isInOrder(table)) ? '' : `ORDER BY ${[...staging.keys, 'ts', 'id'].join()}`;
  // A projection keeps the order. Made after the sort, its columns take no room there.
  await staging.query(`COPY (
      SELECT coalesce(ts, 0), 0::BIGINT, ${values.join()} FROM (FROM ${rows} ${order})
    ) TO ${literal(sorted)} (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, DICTIONARY_SIZE_LIMIT 0, ROW_GROUP_SIZE ${groupRows});
    DROP TABLE ${staging.table}`);
  {
    using raw = new RawFile(sorted);
    addAllChecked(editor, sourceId, segmentsOf(new ParquetReader(raw), table, importing));
  }
  remove(sorted);
}

/** Most files are in order, and most others show within their first rows that they are not. */
async function isInOrder({ staging, rows }: Surveyed): Promise<boolean> {
  if (staging.keys.length > 0) return false;
  const isBack = 'ts < lag(ts) OVER () OR id < lag(id) OVER ()';
  return (await staging.query(`SELECT 1 FROM ${rows} QUALIFY ${isBack} LIMIT 1`)).length === 0;
}

function* segmentsOf(
  reader: ParquetReader,
  { columns, streams }: Surveyed,
  importing: Importing,
): Generator<Segment & { stream: string }> {
  const stored = reader.fields().slice(2);
  const fields = columns && typedFields(stored.map((field, place) => restored(field, columns[place])));
  const join = fields && sideBySide(fields);
  const [cuts, places] = [new SegmentCuts(streams, stored.length), stored.map((_, place) => place + 2)];
  const { groups } = reader.footer;

  for (const [index, group] of groups.entries()) {
    importing.step('Sealing', index / groups.length);
    const only = (some: number[]): Uint8Array => reader.rowGroups(some, [group]).reduce((file) => file);
    const given = timesIn(only([0]), group.rows);
    const times = given.slice();
    const bytes = sum(group.chunks, ({ unpackedBytes }) => unpackedBytes);
    const parts = [...cuts.of(times, Math.ceil(group.rows / Math.max(1, Math.round(bytes / PART.bytes))))];
    const segmentOf = ({ stream, rows, times: own }: Cut, file: Uint8Array): Segment & { stream: string } => {
      return { stream, rows, first: own[0] ?? 0n, last: own.at(-1) ?? 0n, bytes: file };
    };

    const [values, [first, second]] = [only(places), parts];
    const frame = (): Uint8Array => (isDeepStrictEqual(times, given) ? only([0, 1]) : encode(timeColumns(times)));
    const copied = first && !second && join?.([frame(), values]);
    if (copied) {
      yield segmentOf(first, copied);
      continue;
    }
    const batches: Table[] = [];
    for (const { table, part, isLast } of cutInto(decode(values), parts)) {
      batches.push(table);
      if (isLast)
        yield segmentOf(
          part,
          fields ? encodeTyped(fields, part, batches.splice(0)) : encodeJson(part, batches.splice(0)),
        );
    }
  }
}

function timesIn(file: Uint8Array, rows: number): BigInt64Array {
  const times = new BigInt64Array(rows);
  let done = 0;
  for (const batch of decode(file)) {
    times.set(batch.getChildAt(0).toArray() as BigInt64Array, done);
    done += batch.numRows;
  }
  return times;
}

function encodeTyped(fields: Field[], { times }: Cut, batches: readonly Table[]): Uint8Array {
  let done = 0;
  return writeInMemory(new Map(), (writer) => {
    for (const { children, numRows } of batches)
      writer.add(
        new Table({ fields }, [...timeColumns(times.subarray(done, (done += numRows))).children, ...children]),
      );
  });
}

/** The rows get the columns that recording them would give. Each was checked when it was read. */
function encodeJson({ times }: Cut, batches: readonly Table[]): Uint8Array {
  const objects = batches.flatMap((batch) => [...(batch.getChildAt(0) as Iterable<string>)]);
  const rows = objects.map((object, row) => ({ ts: times[row] ?? 0n, wallOffset: 0n, bytes: Buffer.from(object) }));
  return encodeObjects({ skipRow: () => undefined }, rows, ({ bytes }) => asBuffer(bytes))?.bytes ?? new Uint8Array();
}

/** DuckDB keeps values, but not names, metadata or time zones. */
function restored(sorted: Field, { name = '', field, unit }: Partial<Column> = {}): Field {
  const [{ type }, given] = [sorted, field?.type];
  const isSameLayout =
    (given?.typeId === Type.Timestamp && type.typeId === Type.Timestamp && given.unit === type.unit) ||
    (given?.typeId === Type.Duration && type.typeId === Type.Int);
  const metadata = new Map(field && metadataOf(field));
  if (unit !== undefined) metadata.set(UNIT, unit);
  return { name, nullable: true, metadata, type: isSameLayout ? given : type };
}
