import { query, seal, sql } from '../../src-main/index.ts';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { append, column, emptyArchive, execute, run } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const at = (seconds) => JSON_START + BigInt(seconds) * SECOND;
const answer = async (file, query, more) => (await sql({ file, query, ...more })).rows;

test('samples has sealed and live values, of the selected sources and range', async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  const types = await answer(file, 'SELECT column_name, column_type FROM (DESCRIBE samples)');
  expect(types.join(' ')).toBe(
    'time,TIMESTAMP_NS source,VARCHAR metric,VARCHAR labels,MAP(VARCHAR, VARCHAR) value,DOUBLE',
  );
  const totals = `SELECT source, labels['host'], count(*), min(epoch_ns(time)), max(value) FROM samples
    WHERE metric = 'n' AND labels['stream'] = 'sensor/00' GROUP BY ALL ORDER BY 1`;
  expect(await answer(file, totals)).toEqual(['web-01', 'web-02'].map((host) => [host, host, 100n, at(0), 99]));
  expect(await answer(file, totals, { sources: ['web-02'], from: at(10), to: at(20) })).toEqual([
    ['web-02', 'web-02', 10n, at(10), 19],
  ]);
  expect(await answer(file, "FROM samples WHERE metric = 'none'")).toEqual([]);
});

test("it has a Rezolus recording's counters and gauges, as an expression gives them", async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  const kinds = "SELECT DISTINCT metric FROM columns WHERE kind IN ('counter', 'gauge')";
  expect(await answer(file, `SELECT metric FROM samples EXCEPT ${kinds}`)).toEqual([]);
  const counts = await answer(file, 'SELECT metric, count(*), max(value) FROM samples GROUP BY ALL');
  expect(counts.length).toBeGreaterThan(2);
  for (const [metric, count, most] of counts) {
    const { series } = await query({ files: [file], expression: `{"${metric}"}` });
    const values = series.flatMap(({ points }) => points.map(([, value]) => value));
    expect([metric, count, most]).toEqual([metric, BigInt(values.length), Math.max(...values)]);
  }
});

/** `good` is 0 to 3. `bad` has a sound footer and ruined pages, so only a query that decodes it reports a loss. */
async function withRuinedMetric(scratch) {
  const file = emptyArchive(scratch);
  for (const name of ['good', 'bad']) {
    const rows = [0, 1, 2, 3].map((second) => [at(second), `{"${name}":${second}}`]);
    append(file, `of_${name}`, rows);
  }
  await seal({ file });
  const [bytes] = column(file, "SELECT bytes FROM segments WHERE stream = 'of_bad'");
  run(file, "UPDATE segments SET bytes = ? WHERE stream = 'of_bad'", bytes.fill(0xff, 4, 40));
  return file;
}

test.for([
  ["samples WHERE metric = 'good'", 4, false],
  ["cambium.SAMPLES WHERE value > 0 AND Metric IN ('good', 'other')", 3, false],
  ["samples s WHERE s.metric LIKE 'g%'", 4, false],
  ["samples WHERE metric NOT ILIKE 'B%' AND regexp_matches(metric, 'o|a')", 4, false],
  ["samples WHERE (metric = 'good' AND value = 1) OR metric = 'other'", 1, false],
  ["samples a JOIN samples b ON a.time = b.time AND b.metric = 'good' WHERE a.metric = 'good'", 4, false],
  ["samples, sources WHERE metric = 'good'", 4, false],
  ["sources LEFT JOIN samples ON metric = 'good'", 4, false],
  ['of_good', 4, false],
  ['samples', 4, true],
  ["samples WHERE metric = 'good' OR value = 1", 4, true],
  ["samples WHERE NOT (metric = 'good' AND value = 1)", 3, true],
  ["samples WHERE metric = 'good' || if(random() < 2, '', 'x')", 4, true],
  ["samples WHERE metric = (SELECT 'good')", 4, true],
  ["samples a JOIN samples b USING (time) WHERE a.metric = 'good'", 4, true],
  ["samples s LEFT JOIN sources ON s.metric = 'none'", 4, true],
  ['sources LEFT JOIN samples ON true WHERE metric IS NULL', 0, true],
  ["samples s ANTI JOIN sources ON s.metric = 'none'", 4, true],
  ["samples s FULL JOIN sources ON s.metric = 'none'", 5, true],
  ["samples POSITIONAL JOIN range(4) WHERE metric = 'good'", 4, true],
  ["samples s(time, metric, name) WHERE metric <> 'good'", 4, true],
  ["(FROM samples LIMIT 9) WHERE metric = 'good'", 4, true],
  ["samples WHERE metric = 'good' USING SAMPLE 9 ROWS", 4, true],
  ["samples o WHERE metric = 'good' AND EXISTS (FROM samples WHERE o.metric = 'good')", 4, true],
  ["query_table('samples') WHERE metric = 'good'", 4, true],
])('only the metrics that a query can see are read: %s', async ([rest, count, isRead], { scratch }) => {
  const { rows, leftOut } = await sql({ file: await withRuinedMetric(scratch), query: `SELECT count(*) FROM ${rest}` });
  expect([rows, leftOut.map(({ stream }) => stream)]).toEqual([[[BigInt(count)]], isRead ? ['of_bad'] : []]);
});

test('a condition on time narrows the range', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  execute(file, "UPDATE segments SET bytes = x'00' WHERE seq = 0");
  const ask = async (condition) => {
    const query = `SELECT count(*) FROM samples WHERE metric = 'n' AND labels['stream'] = 'sensor/00' AND ${condition}`;
    const { rows, leftOut } = await sql({ file, query });
    return [rows[0][0], leftOut.length > 0];
  };
  expect(await ask("time >= '2026-09-21 14:14:30'")).toEqual([30n, false]);
  expect(await ask("time < '2026-09-21 14:14:30'")).toEqual([40n, true]);
  expect(await ask("time > '2030-01-01' AND time < '2020-01-01'")).toEqual([0n, false]);
});

test('a stream called samples keeps its name', async ({ scratch }) => {
  const file = await withRuinedMetric(scratch);
  append(file, 'samples', [[at(0), '{"own":7}']]);
  expect(await sql({ file, query: 'SELECT own FROM samples' })).toMatchObject({ rows: [[7n]], leftOut: [] });
  expect(await answer(file, "SELECT value FROM cambium.samples WHERE metric = 'own'")).toEqual([[7]]);
});

test("a TIMESTAMPTZ is printed in UTC or the zone asked for, never in the machine's", async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const times = "SELECT min(time)::TIMESTAMPTZ, TIMESTAMPTZ '2026-01-01 12:00', 'infinity'::TIMESTAMPTZ FROM samples";
  const printed = (...flags) =>
    runProgram([...CAMBIUM, 'sql', file, times, '--format', 'csv', ...flags], {
      env: { ...process.env, TZ: 'Asia/Tokyo' },
    }).stdout.split(/\r?\n/)[1];
  expect(printed()).toBe('2026-09-21 14:13:20+00,2026-01-01 12:00:00+00,infinity');
  expect(printed('--tz', 'Europe/Berlin')).toBe('2026-09-21 16:13:20+02,2026-01-01 13:00:00+01,infinity');
  expect(await answer(file, "SELECT [TIMESTAMPTZ '2026-01-01']", { tz: '+05:30' })).toEqual([
    [{ json: '["2026-01-01 05:30:00+05:30"]' }],
  ]);
  await expectFailure(sql({ file, query: times, tz: 'Mars' }), 'usage', /not a time zone/);
});
