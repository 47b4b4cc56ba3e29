import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { saveSql, seal, sql } from '../../src-main/index.ts';
import { placeOfError } from '../../src-renderer/sql/errors.ts';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { cambium } from '../support/command.ts';
import { BEFORE_1970, extremesArchive, GREATEST, LEAST } from '../support/extremes.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { append, column, emptyArchive, execute, run } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';

const answer = async (file, query, more) => (await sql({ file, query, ...more })).rows;

test('a stream is a table of every source, with its live rows, and looking changes nothing', async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  const before = scratch.state();
  expect(await answer(file, 'SELECT _source, count(*), max(n) FROM "sensor/00" GROUP BY 1 ORDER BY 1')).toEqual([
    ['web-01', 100n, 99n],
    ['web-02', 100n, 99n],
  ]);
  expect(await answer(file, "SELECT labels['host'] FROM sources ORDER BY 1")).toEqual([['web-01'], ['web-02']]);
  expect(await answer(file, "SELECT type FROM columns WHERE stream = 'sensor/01' AND name = 'ok'")).toEqual([['bool']]);
  expect(scratch.state()).toEqual(before);
});

test('extreme values and times before 1970 are exact', async ({ scratch }) => {
  const file = await extremesArchive(scratch);
  expect(await answer(file, 'SELECT _ts, most, least, _time FROM s ORDER BY 1')).toEqual([
    [BEFORE_1970[0], GREATEST, LEAST, '1969-12-31 23:59:58.999999999'],
    [BEFORE_1970[1], GREATEST, LEAST, '1969-12-31 23:59:59.999999999'],
  ]);
  expect((await cambium(scratch, 'sql', file, 'SELECT sum(most) AS total FROM s', '--format', 'jsonl')).stdout).toBe(
    `{"total":${2n * GREATEST}}\n`,
  );
});

test.for([
  [
    [LEAST, GREATEST],
    [[String(LEAST)], [String(GREATEST)]],
  ],
  [
    [1, 'null', 2.5],
    [[1], [null], [2.5]],
  ],
  [
    [GREATEST, 2.5],
    [[String(GREATEST)], ['2.5']],
  ],
  [
    [9, '"n/a"', true],
    [['9'], ['n/a'], ['true']],
  ],
])('a key whose segments hold %s is one exact column, of text if it must', async ([values, expected], { scratch }) => {
  const file = emptyArchive(scratch);
  for (const [index, value] of values.entries()) {
    await seal({ file });
    append(file, 's', [[index, `{"v":${value}}`]]);
  }
  expect(await answer(file, "SELECT COLUMNS('^v') FROM s ORDER BY _ts")).toEqual(expected);
});

test('a stored key does not displace _time, and a table that is named in text gives no wrong count', async ({
  scratch,
}) => {
  const file = emptyArchive(scratch);
  append(file, 's', [[0, '{"_time":"mine"}']]);
  expect(await answer(file, 'SELECT _time, "_time#2" FROM s')).toEqual([['1970-01-01 00:00:00', 'mine']]);
  expect(await answer(file, "SELECT count(*) FROM query_table('s')")).toEqual([[1n]]);
  await expect(answer(file, 'FROM query_table(chr(115))')).rejects.toThrow('Name s as a table');
});

test("a long table has its occupants' labels", async ({ scratch }) => {
  const query = 'SELECT count(DISTINCT timestamp), count(*) - count(comm) FROM "edge/tasks"';
  expect(await answer(scratch.fixture('rezolus-synth'), query, { sources: ['case=groups'] })).toEqual([[28n, 0n]]);
});

test('names that look like SQL, or differ only by case, are just names', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, `a"; DROP 'x'`, [[1, '{"v":1,"V":2,"\\"":3}']]);
  const result = await sql({
    file,
    query: `SELECT * EXCLUDE (_ts, _wall_offset, _time, _source) FROM "a""; DROP 'x'"`,
  });
  expect(result.columns.map(({ name }) => name)).toEqual(['v', 'V#2', '"']);
  expect(result.rows).toEqual([[1n, 2n, 3n]]);
});

test.for([
  ['whose footer is damaged', (bytes) => bytes.subarray(0, 99)],
  ['whose pages are damaged', (bytes) => bytes.fill(0xff, 4, 400)],
])('a segment %s is left out and named, and is not unpacked outside the range', async ([, spoil], { scratch }) => {
  const file = scratch.fixture('json-v5');
  const which = "source_id = 1 AND stream = 'sensor/00' AND seq = 0";
  const [bytes] = column(file, `SELECT bytes FROM segments WHERE ${which}`);
  run(file, `UPDATE segments SET bytes = ? WHERE ${which}`, spoil(bytes));
  const query = 'SELECT count(_ts), max(_ts) > 0 FROM (SELECT * FROM "sensor/00" WHERE _ts % 2 = 1)';

  expect(await sql({ file, query })).toMatchObject({
    rows: [[170n, true]],
    leftOut: [{ reason: 'damaged-segment', rows: 30 }],
  });
  expect((await cambium(scratch, 'sql', file, query)).status).toBe(3);
  expect(await sql({ file, query, from: JSON_START + 31n * SECOND })).toMatchObject({
    rows: [[138n, true]],
    leftOut: [],
  });
});

test('a query cannot read or write other files, load extensions or change settings', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const [secret, target] = [scratch.write('secret.csv', 'a\n1\n'), scratch.path('written.csv')];
  for (const query of [
    `SELECT * FROM read_csv('${secret}')`,
    `SELECT * FROM '${secret}'`,
    `SELECT * FROM read_blob('${file}')`,
    `SELECT * FROM glob('${scratch.folder}/*')`,
    `SELECT * FROM read_text(current_setting('allowed_directories')[1] || '${'../'.repeat(20)}${secret}')`,
    `COPY (SELECT 1) TO '${target}'`,
    `SELECT 1; COPY (SELECT 1) TO '${target}'`,
    `EXPLAIN ANALYZE COPY (SELECT 1) TO '${target}'`,
    `ATTACH '${target}'`,
    'LOAD json',
    'SET enable_external_access = true',
  ])
    await expectFailure(sql({ file, query }), 'query', /Permission|only reads/);
  expect(existsSync(target)).toBe(false);
});

test.for([
  ['SELECT n,\n  nope FROM "sensor/00"', 'nope'],
  ['SELECT n FROM WHERE n > 1', 'WHERE'],
  [`SELECT ${'n, '.repeat(80)}nope, ${'n, '.repeat(80)}n FROM "sensor/00"`, 'nope'],
])("a wrong query gets DuckDB's message, which points at its place", async ([query, word], { scratch }) => {
  const failure = await sql({ file: scratch.fixture('json-v4'), query }).catch((error) => error);
  expect(failure).toMatchObject({ kind: 'query', message: expect.stringContaining(word) });
  expect(placeOfError(query, failure.message).from).toBe(query.indexOf(word));
});

test('an endless query can be cancelled', async ({ scratch }) => {
  const request = { file: scratch.fixture('json-v4'), query: 'SELECT sum(hash(range)) FROM range(1000000000000000)' };
  await expectFailure(sql(request, cancellingAt(/Running/)), 'cancelled', /ancelled/);
});

test('a result is cut at its limit, and saved or printed whole', async ({ scratch }) => {
  const request = { file: scratch.fixture('json-v4'), query: 'SELECT range AS n FROM range(25000)' };
  expect(await sql(request)).toMatchObject({ count: 10_000, truncated: true });
  const output = scratch.path('all.csv');
  await saveSql({ ...request, output, format: 'csv' });
  expect(readFileSync(output, 'utf8').split('\n')).toHaveLength(25_002);
  expect((await cambium(scratch, 'sql', request.file, request.query, '--format', 'csv')).stdout).toBe(
    readFileSync(output, 'utf8'),
  );
  await expectFailure(saveSql({ ...request, output, format: 'csv' }), 'output-exists', /all\.csv/);
});

test('a query leaves no data in the cache, even when it fails', ({ scratch }) => {
  const [file, home] = [scratch.fixture('json-v4'), scratch.path('home')];
  execute(file, 'DELETE FROM wal');
  const statuses = ['count(*)', "error('no')"].map(
    (what) =>
      runProgram([...CAMBIUM, 'sql', file, `SELECT ${what} FROM "sensor/00"`], { env: { CAMBIUM_HOME: home } }).status,
  );
  expect(statuses).toEqual([0, 1]);
  expect(readdirSync(join(home, 'cache'))).toEqual(['code']);
});

test("a percentile between two samples of a histogram is its bucket's upper bound", async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  // With 496 buckets, groups are 8 wide: bucket 3 holds 3, bucket 16 holds 16 and 17, and the last ends at 2^64 - 1.
  const histogram = (counts) => `[${Array.from({ length: 496 }, (_, bucket) => counts[bucket] ?? 0)}]`;
  const [earlier, later] = [histogram({ 3: 100, 9: 7 }), histogram({ 3: 150, 9: 7, 16: 49, 495: 1 })];
  const percentiles = (from, to) =>
    answer(file, `SELECT percentile_between(${from}, ${to}, q) FROM unnest([0, 0.5, 0.99, 1]) AS t(q)`);
  expect((await percentiles(earlier, later)).flat()).toEqual([3n, 3n, 17n, 2n ** 64n - 1n]);
  expect((await percentiles(later, later)).flat()).toEqual([null, null, null, null]);
  await expectFailure(percentiles(later, earlier), 'query', /was reset/);
});
