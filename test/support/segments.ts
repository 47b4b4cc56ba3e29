// Parquet segments of any shape, made without Cambium's encoders.

import { field, int64 } from '@uwdata/flechette';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import { createEditor } from '../../src-main/index.ts';
import { encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { readParquet } from './parquet.ts';
import { column } from './sql.ts';

/** Rows at `first` and each nanosecond after. Every value column repeats the time. */
export function parquetSegment(first, rows, { columns = ['v'], metadata = {}, keys = {}, repeat = 1, index } = {}) {
  const times = Array.from({ length: rows * repeat }, (_, row) => BigInt(first + Math.floor(row / repeat)));
  const fields = [
    field('_ts', int64(), false),
    ...columns.map((name) => field(name, int64(), false, new Map(Object.entries(metadata)))),
  ];
  const table = tableOf(
    fields.map((each) => ({ field: each, values: times })),
    times.length,
  );
  return { first: times[0], last: times.at(-1), rows, bytes: encode(table, new Map(Object.entries(keys))), index };
}

/** Two-row segments, one after another from time 1, one for each set of options. */
export const pairs = (shapes) => shapes.map((shape, index) => parquetSegment(1 + 2 * index, 2, shape));

export async function archiveOf(scratch, streams, { name = 'a.dendro', schema = 5, encoder = 'json/1' } = {}) {
  const editor = await createEditor(scratch.path(name), { schema });
  const id = await editor.addSource({ metadata: { encoder } });
  await editor.transaction(async () => {
    for (const [stream, segments] of Object.entries(streams))
      for (const segment of segments) await editor.addSegment(id, stream, segment);
  });
  await editor.close();
  return scratch.path(name);
}

export const decodedSegments = (file, stream = 's') =>
  Promise.all(column(file, 'SELECT bytes FROM segments WHERE stream = ? ORDER BY seq', stream).map(readParquet));

export const segmentRows = (file, stream = 's') =>
  column(file, 'SELECT rows FROM segments WHERE stream = ? ORDER BY seq', stream).map(Number);

export const thrift = (struct) => {
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, struct);
  return Buffer.from(writer.getBytes());
};

/** `change` gets the footer's fields by number, and the bytes before it. */
export function withFooter(bytes, change) {
  const start = bytes.length - 8 - Buffer.from(bytes).readUInt32LE(bytes.length - 8);
  const footer = deserializeTCompactProtocol({ view: new DataView(Uint8Array.from(bytes).buffer), offset: start });
  const body = Buffer.from(bytes.subarray(0, start));
  change(footer, body);
  const ending = Buffer.from('sizePAR1');
  ending.writeUInt32LE(thrift(footer).length);
  return Buffer.concat([body, thrift(footer), ending]);
}
