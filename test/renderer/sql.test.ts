import { field, int64, uint64 } from '@uwdata/flechette';
import { call } from '../../src-main/api/engine.ts';
import { sql } from '../../src-main/index.ts';
import { encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { queryFor } from '../../src-renderer/sql/queries.ts';
import { linesOf } from '../../src-renderer/sql/result-lines.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { archiveOf } from '../support/segments.ts';
import { append, emptyArchive } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

/** One row of gauges, each `[stored name, metric, value]`. */
function gauges(time, columns) {
  const values = columns.map(([name, metric, value]) => ({
    field: field(name, int64(), true, new Map(Object.entries({ metric, metric_type: 'gauge' }))),
    values: [value],
  }));
  const table = tableOf([{ field: field('timestamp', uint64(), false), values: [time] }, ...values], 1);
  return { first: time, last: time, rows: 1, bytes: encode(table, new Map()) };
}

async function valuesOf(file, metric, range) {
  const { series } = await call('series', { file, sourceId: 1, stream: 's' });
  const ids = new Set(series.filter((each) => each.metric === metric).map(({ id }) => id));
  const { columns, rows } = await sql({ file, query: queryFor('s', series, ids), ...range });
  expect(columns.map(({ name }) => name)).toEqual(['_time', '_source', metric]);
  return rows.map((row) => row[2]);
}

test('a series opens in SQL with its own values, whatever it is stored as and whatever the range', async ({
  scratch,
}) => {
  const segments = [
    gauges(1n, [['7', 'free', 10n]]),
    gauges(2n, [
      ['7', 'used', 21n],
      ['8', 'free', 11n],
    ]),
  ];
  const file = await archiveOf(scratch, { s: segments }, { encoder: 'metriken-archive/1' });
  expect(await valuesOf(file, 'used')).toEqual([null, 21n]);
  expect(await valuesOf(file, 'free')).toEqual([10n, 11n]);
  expect(await valuesOf(file, 'used', { from: 2n })).toEqual([21n]);
  expect(await valuesOf(file, 'used', { to: 2n })).toEqual([null]);
});

test('so does a key that differs from another only by case', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', [[1, '{"Temp":1,"temp":2,"other":3}']]);
  for (const [key, value] of Object.entries({ Temp: 1n, temp: 2n, other: 3n }))
    expect(await valuesOf(file, key)).toEqual([value]);
});

test('a chart of a result counts the lines that it does not draw', async ({ scratch }) => {
  const query = `SELECT make_timestamp(t * 1000000) AS "at", 'n' || lpad(n::TEXT, 2, '0') AS name, n * 10 + t AS v
                 FROM range(20) a(n), range(3) b(t) ORDER BY n, t DESC`;
  const { lines, total } = linesOf(await sql({ file: scratch.fixture('json-v4'), query }));
  expect([lines.length, total]).toEqual([8, 20]);
  expect(lines[1]).toMatchObject({ name: 'v n01', values: Float64Array.of(10, 11, 12), mean: 11, maxAt: 2n * SECOND });
});

test.for(['UTC', 'Asia/Tokyo', 'Asia/Kolkata', 'America/St_Johns'])(
  'a zoned time that is printed in %s is charted at its moment',
  async (tz, { scratch }) => {
    const query = 'SELECT _time::TIMESTAMPTZ, n FROM "sensor/00" ORDER BY 1 LIMIT 2';
    const { lines } = linesOf(await sql({ file: scratch.fixture('json-v4'), query, tz }));
    expect([...lines[0].times]).toEqual([JSON_START - 1n, JSON_START - 1n + SECOND]);
  },
);
