import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonEncoder } from '../../src-main/encoders/json/encoder.ts';
import { readParquet } from '../support/parquet.ts';

async function encoded(texts) {
  const skipped = [];
  const rows = texts.map((text, index) => ({ ts: BigInt(index), wallOffset: -7n, bytes: Buffer.from(text) }));
  const segment = jsonEncoder.encode({ stream: 's', skipRow: ({ ts }) => skipped.push(ts) }, rows);
  return { skipped, segment, ...(segment && (await readParquet(segment.bytes))) };
}

const ofValues = (numerals) => encoded(numerals.map((numeral) => `{"v":${numeral}}`));

test.each([
  [['true', 'null', 'false'], 'BOOLEAN', [true, null, false]],
  [['-9223372036854775808', '9007199254740993'], 'INT64', [-(2n ** 63n), 2n ** 53n + 1n]],
  [['0', '18446744073709551615'], 'UINT_64', [0n, 2n ** 64n - 1n]],
  [['1', '2.5', '1e300', '-0'], 'DOUBLE', [1, 2.5, 1e300, -0]],
  [['1.0'], 'DOUBLE', [1]],
  [['0.10000000000000001', '5e-324', '0.30000000000000004', '0e0'], 'DOUBLE', [0.1, 5e-324, 0.1 + 0.2, 0]],
  [['"wärm"', '""', '"\\ufeff"'], 'UTF8', ['wärm', '', expect.any(String)]],
])('stores %j as %s', async (numerals, type, values) => {
  const { types, rows, fieldMetadata } = await ofValues(numerals);
  expect({ type: types.v, values: rows.map(({ v }) => v), metadata: fieldMetadata.v }).toEqual({
    type,
    values,
    metadata: {},
  });
});

test.each([
  [['-1', '18446744073709551615']],
  [['9007199254740993', '0.5']],
  [['0.12345678901234567890123']],
  [['1e999']],
  [['1e-999']],
  [['1', '"1"', 'true']],
  [['{"a":[18446744073709551617,1.50]}', '[]']],
  [['"\\ud800"']],
  [['{"__proto__":{"isLosslessNumber":true}}']],
  [['['.repeat(100_000) + ']'.repeat(100_000)]],
])('keeps values (%#) as JSON text, since no type holds it exactly', async (numerals) => {
  const { rows, fieldMetadata } = await ofValues(numerals);
  expect(rows.map(({ v }) => v)).toEqual(numerals);
  expect(fieldMetadata.v).toEqual({ 'cambium.encoding': 'json' });
});

test('every double is stored as itself', async () => {
  const nonZero = fc.double({ noNaN: true, noDefaultInfinity: true }).filter(Boolean);
  const doubles = await fc.sample(nonZero, { seed: 1, numRuns: 2000 });
  const { rows } = await ofValues(doubles.map((double) => double.toExponential()));
  expect(rows.map(({ v }) => v)).toEqual(doubles);
});

test('keys come and go, and none is lost to a reserved or special name', async () => {
  const { names, rows, fieldMetadata } = await encoded(['{"a":1,"a":2,"_ts":"mine"}', '{"__proto__":3,"":4}', '{}']);
  expect(names).toEqual(['_ts', '_wall_offset', 'a', '_ts#2', '__proto__', '']);
  expect(rows.map((row) => [row._ts, row._wall_offset, row.a, row['_ts#2'], row['']])).toEqual([
    [0n, -7n, 2n, 'mine', null],
    [1n, -7n, null, null, 4n],
    [2n, -7n, null, null, null],
  ]);
  expect(fieldMetadata['_ts#2']).toEqual({ 'cambium.key': '_ts' });
});

test('a row that is not a UTF-8 JSON object is reported, and still counted in its segment', async () => {
  const { skipped, segment, rows } = await encoded([
    '{"a":1}',
    '[1]',
    '7',
    '{"a":',
    [0x7b, 0x22, 0xff, 0x22, 0x3a, 0x31, 0x7d],
    '{"a":2}',
  ]);
  expect(skipped).toEqual([1n, 2n, 3n, 4n]);
  expect(segment).toMatchObject({ rows: 6, first: 0n, last: 5n });
  expect(rows.map(({ a }) => a)).toEqual([1n, 2n]);
});

test('short numerals are read exactly as JavaScript reads them', async () => {
  const digits = (most) => fc.bigInt(-(10n ** most) + 1n, 10n ** most - 1n);
  const integers = await fc.sample(digits(18n), { seed: 2, numRuns: 2000 });
  expect((await ofValues(integers)).rows.map(({ v }) => v)).toEqual(integers);
  const decimal = fc.tuple(digits(7n), fc.stringMatching(/^\d{1,8}$/)).map((parts) => parts.join('.'));
  const decimals = [...(await fc.sample(decimal, { seed: 3, numRuns: 2000 })), '-0', '-0.0', '7'];
  expect((await ofValues(decimals)).rows.map(({ v }) => v)).toEqual(decimals.map(Number));
});

test('spaces, escapes and the order of keys change nothing', async () => {
  const value = fc.oneof(fc.integer(), fc.string({ unit: 'binary' }), fc.jsonValue({ maxDepth: 2 }));
  const object = fc.dictionary(fc.constantFrom('a', 'b"}', 'c, :', 'ü', '\\'), value, { noNullPrototype: true });
  for (const objects of await fc.sample(fc.array(object, { minLength: 1, maxLength: 4 }), { seed: 4, numRuns: 100 })) {
    const { rows, fieldMetadata } = await encoded(objects.map((each, row) => JSON.stringify(each, null, row)));
    const valueOf = (key, cell) =>
      fieldMetadata[key]['cambium.encoding'] ? JSON.parse(cell) : typeof cell === 'bigint' ? Number(cell) : cell;
    const read = objects.map((each, row) => Object.keys(each).map((key) => valueOf(key, rows[row][key])));
    expect(read).toEqual(JSON.parse(JSON.stringify(objects.map(Object.values))));
  }
});

test('keys past the limit share one column', async () => {
  const keyed = (count) =>
    JSON.stringify(Object.fromEntries(Array.from({ length: count }, (_, key) => [`k${key}`, key])));
  const { names, rows } = await encoded(['{}', keyed(5002)]);
  expect([names.length, rows.map(({ _more }) => _more)]).toEqual([5003, [null, '{"k5000":5000,"k5001":5001}']]);
});
