import { field, int64, utf8 } from '@uwdata/flechette';
import * as fc from 'fast-check';
import { call } from '../../src-main/api/engine.ts';
import { rows, seal } from '../../src-main/index.ts';
import { encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { cambium } from '../support/command.ts';
import { BEFORE_1970, extremesArchive, GREATEST, LEAST } from '../support/extremes.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { archiveOf, parquetSegment } from '../support/segments.ts';
import { addSegment, append, emptyArchive, execute, numbered } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const objectsOf = (page) =>
  page.rows.map((row) => Object.fromEntries(page.columns.map(({ name }, index) => [name, row[index]])));

test('extreme values and times before 1970 are exact in every format', async ({ scratch }) => {
  const file = await extremesArchive(scratch);
  const printed = async (...flags) => (await cambium(scratch, 'rows', file, '--stream', 's', ...flags)).stdout;

  expect(objectsOf(await rows({ file, stream: 's' }))).toEqual(
    BEFORE_1970.map((_ts) => ({ _ts, _wall_offset: 0n, least: LEAST, most: GREATEST })),
  );
  expect(await printed('--format', 'jsonl')).toBe(
    BEFORE_1970.map((time) => `{"_ts":${time},"_wall_offset":0,"most":${GREATEST},"least":${LEAST}}\n`).join(''),
  );
  expect(await printed('--format', 'csv')).toContain(`${BEFORE_1970[0]},0,${GREATEST},${LEAST}`);
  expect(await printed()).toMatch(new RegExp(`${GREATEST} +${LEAST}`));
  expect(await printed('--json')).toContain(`"${GREATEST}"`);
});

test('CSV keeps a formula as text, and a table cannot steer the terminal', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', [[1, JSON.stringify({ a: '=1+1', b: '\u001b[2J' })]]);
  expect((await cambium(scratch, 'rows', file, '--stream', 's', '--format', 'csv')).stdout).toContain("'=1+1");
  expect((await cambium(scratch, 'rows', file, '--stream', 's')).stdout).not.toContain('\u001b');
});

test('pages give each row once, even with a seal between two of them', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const text = 'x'.repeat(500_000);
  append(
    file,
    's',
    numbered(1, 40).map(([time]) => [time, JSON.stringify({ text })]),
  );
  const pages = [await rows({ file, stream: 's' })];
  await seal({ file });
  while (pages.at(-1).next) pages.push(await rows({ file, stream: 's', page: pages.at(-1).next }));

  expect(pages.length).toBeGreaterThan(2);
  expect(pages.flatMap(objectsOf).map(({ _ts }) => Number(_ts))).toEqual(numbered(1, 40).map(([time]) => time));
  await expectFailure(rows({ file, stream: 's', page: 'two' }), 'usage', /not the next/);
});

test('a range, a source, columns and a limit each narrow the rows', async ({ scratch }) => {
  const request = { file: scratch.fixture('json-v5'), stream: 'sensor/00', columns: ['n'] };
  const both = objectsOf(await rows({ ...request, from: JSON_START + 29n * SECOND, to: JSON_START + 31n * SECOND }));
  expect(both.map(({ _source, n }) => `${_source} ${n}`)).toEqual(['web-01 29', 'web-01 30', 'web-02 29', 'web-02 30']);
  expect(objectsOf(await rows({ ...request, sources: ['host=web-02'], limit: 1 }))).toEqual([
    { _ts: JSON_START, _wall_offset: expect.any(BigInt), n: 0n },
  ]);
});

test("a long table's rows have their occupants' labels", async ({ scratch }) => {
  const request = { file: scratch.fixture('rezolus-synth'), sources: ['case=groups'] };
  const page = objectsOf(await rows({ ...request, stream: 'edge/tasks' }));
  expect(new Set(page.map(({ timestamp }) => timestamp)).size).toBe(28);
  expect(page.filter(({ comm }) => typeof comm !== 'string')).toEqual([]);
});

test('a damaged segment and rows without an encoder are left out, and named', async ({ scratch }) => {
  const file = scratch.fixture('foreign-encoder');
  execute(file, 'UPDATE segments SET bytes = substr(bytes, 1, 99) WHERE seq = 0');
  const page = await rows({ file, stream: 'sensor/00' });
  expect(page.rows).toHaveLength(20);
  expect(page.leftOut.map(({ reason, rows }) => [reason, rows])).toEqual([
    ['damaged-segment', 20],
    ['no-encoder', 10],
  ]);
  expect(await cambium(scratch, 'rows', file, '--stream', 'sensor/00')).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/20 rows[^]*10 rows/),
  });
});

test('any block of the grid is that slice of the range', async ({ scratch }) => {
  const segments = [parquetSegment(1, 7), parquetSegment(8, 1), parquetSegment(20, 9)];
  const file = await archiveOf(scratch, { s: segments });
  append(
    file,
    's',
    numbered(40, 5).map(([time]) => [time, `{"v":${time}}`]),
  );
  const place = { file, sourceId: 1, stream: 's' };
  const times = objectsOf(await rows({ file, stream: 's' })).map(({ _ts }) => _ts);
  const series = (await call('series', place)).series.map(({ id }) => id);

  const small = fc.integer({ min: 1, max: 45 });
  await fc.assert(
    fc.asyncProperty(small, small, small, small, async (from, length, at, count) => {
      const range = { from: BigInt(from), to: BigInt(from + length) };
      const within = times.filter((time) => time >= range.from && time < range.to);
      const start = Math.max(0, Math.min(at, within.length - 1));
      const wanted = within.slice(start, start + count);
      const block = await call('grid', { ...place, ...range, series, at, count });
      expect(block).toMatchObject({ total: within.length, start, times: wanted });
      expect(block.rows.map((cells) => cells.at(-1))).toEqual(wanted);
    }),
    { seed: 7, numRuns: 150 },
  );
});

test('the grid finds a row among 100 million by its number or its time', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: [parquetSegment(1, 1), parquetSegment(200_000_000, 10)] });
  // Only the catalog has the first rows, which shows that they are not read.
  execute(file, 'UPDATE segments SET rows = 100000000, last_ts = 100000000 WHERE seq = 0');
  const request = { file, sourceId: 1, stream: 's', series: [], count: 1 };
  const found = { total: 100_000_010, start: 100_000_003, times: [200_000_003n] };
  expect(await call('grid', { ...request, at: 100_000_003 })).toMatchObject(found);
  expect(await call('grid', { ...request, at: 200_000_003n })).toMatchObject(found);
});

test('schema history tells what appeared, vanished and changed type', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  for (const [time, row] of ['{"a":1,"b":1}', '{"a":2,"b":2}', '{"a":"two","c":true}'].entries()) {
    await seal({ file });
    append(file, 's', [[time, row]]);
  }
  expect((await call('schemaHistory', { file, sourceId: 1, stream: 's' })).changes).toMatchObject([
    { time: 0n, removed: [], changed: [] },
    {
      time: 2n,
      added: [{ name: 'c' }],
      removed: [{ name: 'b' }],
      changed: [{ before: { name: 'a', type: 'i64' }, after: { type: 'text' } }],
    },
  ]);
});

test("a stream's columns and footers add up to its segments", async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: [parquetSegment(1, 5000, { columns: ['v', 'w'] })] });
  const { columns, otherBytes } = await call('columnSizes', { file, sourceId: 1, stream: 's' });
  const [{ sealed }] = (await call('sizes', { file })).streams;
  expect(columns.map(({ name }) => name)).toEqual(['_ts', 'v', 'w']);
  expect(otherBytes).toBeGreaterThan(0);
  expect(otherBytes).toBeLessThan(sealed / 4);
});

test("a limit does not count rows past the range's end against the next source", async ({ scratch }) => {
  const request = { file: scratch.fixture('json-v5'), stream: 'sensor/00', to: JSON_START + 2n * SECOND, limit: 3 };
  const found = objectsOf(await rows(request)).map(({ _source, n }) => `${_source} ${n}`);
  expect(found).toEqual(['web-01 0', 'web-01 1', 'web-02 0']);
});

test('pages of a segment whose rows are out of order have each row once', async ({ scratch }) => {
  const [file, times] = [emptyArchive(scratch), [3n, 4n, 1n, 2n]];
  const columns = [
    { field: field('_ts', int64()), values: times },
    { field: field('text', utf8()), values: times.map(() => 'x'.repeat(5e6)) },
  ];
  addSegment(file, 's', 1, 4, encode(tableOf(columns, 4)));
  const seen = [];
  for (let page; page !== null;) {
    const answer = await rows({ file, stream: 's', page });
    seen.push(...answer.rows.map(([ts]) => ts));
    page = answer.next;
  }
  expect(seen).toEqual([1n, 2n, 3n, 4n]);
});
