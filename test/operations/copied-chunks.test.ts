// Jobs that copy column chunks must still notice what decoding would have.

import { readFileSync } from 'node:fs';
import { zstdDecompressSync } from 'node:zlib';
import * as arrow from '@uwdata/flechette';
import { compact, exportArchives, trim, verify } from '../../src-main/index.ts';
import { decode, encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { readFooter } from '../../src-main/parquet/footer.ts';
import { ParquetWriter } from '../../src-main/parquet/writer.ts';
import { archiveOf, segmentRows } from '../support/segments.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const ROWS = 1000;

function segment(place, type, valueOf) {
  const times = Array.from({ length: ROWS }, (_, row) => BigInt(1 + place * ROWS + row));
  const columns = [
    { field: arrow.field('_ts', arrow.int64(), false), values: times },
    { field: arrow.field('noise', arrow.float64()), values: times.map((time) => Math.sin(Number(time))) },
    { field: arrow.field('v', type), values: times.map((time) => valueOf(Number(time))) },
  ];
  return { first: times[0], last: times.at(-1), rows: ROWS, bytes: encode(tableOf(columns, ROWS)) };
}

function fails(work) {
  try {
    work();
    return false;
  } catch {
    return true;
  }
}

/** One flipped bit in the last column, after which it unpacks but does not decode. */
function subtlyDamaged(sound) {
  const chunk = readFooter(sound.bytes).groups[0].chunks.at(-1);
  const end = chunk.start + chunk.length;
  const frame = Buffer.from(sound.bytes).lastIndexOf(Buffer.from('28b52ffd', 'hex'), end - 4);
  const unpack = (bytes) => zstdDecompressSync(bytes.subarray(frame, end));
  for (let at = frame + 12; at < end; at++) {
    const bytes = sound.bytes.with(at, sound.bytes[at] ^ 4);
    if (!fails(() => unpack(bytes)) && fails(() => [...decode(bytes)])) return { ...sound, bytes };
  }
  throw new Error('No such bit');
}

const withDamage = (scratch, type, valueOf) => {
  const [first, second, third] = [0, 1, 2].map((place) => segment(place, type, valueOf));
  return archiveOf(scratch, { s: [first, subtlyDamaged(second), third] });
};

const text = (time) => String(Math.sin(time));
const list = (time) => Array.from({ length: Math.abs(Math.round(5 * Math.sin(time ** 2))) }, () => time);

test.for([
  ['text', arrow.utf8(), text],
  ['a list', arrow.list(arrow.field('item', arrow.int32())), list],
])('damage in %s that still unpacks is never copied', async ([, type, valueOf], { scratch }) => {
  const file = await withDamage(scratch, type, valueOf);
  await expectFailure(compact({ files: [file] }), 'damaged', /segment of s .* is damaged/);
  expect(segmentRows(file)).toEqual([ROWS, ROWS, ROWS]);
  await expectFailure(trim({ file, output: scratch.path('trimmed'), columns: ['v'] }), 'damaged', /is damaged/);
  expect(await exportArchives({ files: [file], output: scratch.path('out') })).toMatchObject({
    rows: 2 * ROWS,
    leftOut: [{ first: 1001n, reason: 'damaged-segment' }],
  });
});

test('dictionaries that would outgrow their keys are not merged', async ({ scratch }) => {
  const type = () => arrow.dictionary(arrow.utf8(), arrow.int8());
  const segments = [0, 1].map((place) => segment(place, type(), (time) => `${place}-${time % 100}`));
  const file = await archiveOf(scratch, { s: segments });
  expect(await compact({ files: [file] })).toMatchObject({
    merges: 0,
    stops: [{ reason: expect.stringMatching(/dictionary/) }],
  });
  expect(await verify({ file, deep: true })).toMatchObject({ sound: true });
});

test('copying ends long before a file has more row groups than arrow-rs reads', () => {
  const fields = [arrow.field('n', arrow.int32())];
  const file = encode(tableOf([{ field: fields[0], values: [7] }], 1));
  const [opened, writer] = [{ file, footer: readFooter(file) }, new ParquetWriter(() => undefined, new Map())];
  const copied = Array.from({ length: 16_001 }, () => writer.copy(opened, { fields, places: [0] }));
  expect(copied.indexOf(false)).toBe(16_000);
});

test('damage that the pool finds after its segment was written is not in the export either', async ({ scratch }) => {
  const segments = Array.from({ length: 1200 }, (_, place) => segment(place, arrow.utf8(), text));
  const file = await archiveOf(scratch, { s: segments.with(1190, subtlyDamaged(segments[1190])) });
  const { rows, leftOut, files } = await exportArchives({ files: [file], output: scratch.path('out') });
  expect([rows, leftOut]).toMatchObject([1199 * ROWS, [{ first: 1_190_001n, reason: 'damaged-segment' }]]);
  const tables = decode(readFileSync(scratch.path(`out/${files[0].path}`)));
  expect(tables.reduce((total, { numRows }) => total + numRows, 0)).toBe(rows);
});
