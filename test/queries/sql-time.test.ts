import { field, int64, timestamp, TimeUnit } from '@uwdata/flechette';
import { seal, sql } from '../../src-main/index.ts';
import { encode } from '../../src-main/parquet/codec.ts';
import { BUCKETS, tableOf } from '../../src-main/parquet/columns.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { archiveOf } from '../support/segments.ts';
import { append, emptyArchive, execute } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const at = (seconds) => JSON_START + BigInt(seconds) * SECOND;
const S = '"sensor/00"';

// The first segment, of 14:13:20 to 14:13:49, is damaged. A query that reads it says so.
test.for([
  [`${S} WHERE _time >= '2026-09-21 14:14:30'`, 30, false],
  [`${S} s WHERE n > 0 AND TIMESTAMP '2026-09-21 14:14:00' + INTERVAL 30 SECOND < s._time`, 30, false],
  [`${S} WHERE _ts BETWEEN ${at(40)} AND ${at(49)}`, 10, false],
  [`${S} WHERE _ts = ${at(95)}`, 1, false],
  [`(FROM ${S} WHERE _ts > ${at(97)} UNION ALL FROM ${S} WHERE _ts = ${at(31)})`, 3, false],
  [`${S} WHERE _ts < ${at(40)}`, 10, true],
  [`${S} WHERE _ts >= ${at(90)} OR n = 31`, 11, true],
  [`${S} WHERE NOT _ts >= ${at(40)}`, 10, true],
  [`${S} WHERE _ts >= ${at(90)} AND n - 60 IN (SELECT n FROM ${S})`, 10, true],
  [`${S} o WHERE _ts = ${at(95)} AND EXISTS (FROM ${S} WHERE o._ts > ${at(90)} AND n = 31)`, 1, true],
  [`${S} WHERE _ts = ${at(95)} AND (SELECT count(*) FROM ${S} a WHERE ${S}._ts > ${at(90)}) = 70`, 1, true],
  [`${S} WHERE _ts = ${at(95)} AND (SELECT count(*) FROM query_table('${S}')) = 70`, 1, true],
  [`${S} WHERE _ts >= ${at(0)}::FLOAT AND _ts <= ${at(99)}::FLOAT`, 70, true],
])('a condition on time narrows what is read, where it can: %s', async ([rest, count, isRead], { scratch }) => {
  const file = scratch.fixture('json-v4');
  execute(file, "UPDATE segments SET bytes = x'00' WHERE seq = 0");
  const { rows, leftOut } = await sql({ file, query: `SELECT count(*) FROM ${rest}` });
  expect([rows, leftOut.length > 0]).toEqual([[[BigInt(count)]], isRead]);
});

const segmentOf = (columns) => {
  const times = columns[0].values;
  return { first: times[0], last: times.at(-1), rows: times.length, bytes: encode(tableOf(columns, times.length)) };
};

test("such a condition changes none of a table's columns or types", async ({ scratch }) => {
  const file = emptyArchive(scratch);
  for (const [second, row] of ['{"user":"ann","code":"E1"}', '{"code":200}'].entries()) {
    append(file, 's', [[at(9 * second), row]]);
    await seal({ file });
  }
  const { rows } = await sql({ file, query: `SELECT user, code FROM s WHERE _ts > ${at(5)} AND code <> 'E1'` });
  expect(rows).toEqual([[null, '200']]);
});

test.for([undefined, 'UTC'])('a time column of timestamps is exact, in the zone %s', async (zone, { scratch }) => {
  const type = timestamp(TimeUnit.NANOSECOND, zone);
  const times = [at(0), at(0) + 1n, at(0) + 2n];

  const plain = tableOf([{ field: field('_ts', int64()), values: times }], 3);
  const typed = encode(tableOf([{ field: field('_ts', type), values: plain.getChildAt(0) }], 3));

  const file = await archiveOf(scratch, { s: [{ first: times[0], last: times[2], rows: 3, bytes: typed }] });
  const { rows } = await sql({ file, from: times[1], query: 'SELECT epoch_ns(_time) FROM s' });
  expect(rows).toEqual([[times[1]], [times[2]]]);
});

test("a percentile uses its histogram's own powers, though another's have as many buckets", async ({ scratch }) => {
  const histogram = (name, power, greatest) => {
    const facts = { metric: name, metric_type: 'histogram', grouping_power: power, max_value_power: greatest };
    const values = [0n, 10n].map((count) => new BigUint64Array(1920).fill(count, 506, 507));
    return { field: field(name, BUCKETS, true, new Map(Object.entries(facts))), values };
  };
  const time = { field: field('timestamp', int64()), values: [1n, 2n] };
  const segment = segmentOf([time, histogram('fine', '7', '21'), histogram('coarse', '5', '64')]);
  const file = await archiveOf(scratch, { s: [segment] }, { encoder: 'metriken-archive/1' });
  const p99 = (name) => `percentile_between(arg_min(${name}, _time), arg_max(${name}, _time), 0.99)`;
  const ask = (...names) => sql({ file, query: `SELECT ${names.map(p99)} FROM s` });
  expect([(await ask('fine')).rows, (await ask('coarse')).rows]).toEqual([[[1003n]], [[59n * 2n ** 14n - 1n]]]);
  await expectFailure(ask('fine', 'coarse'), 'query', /different powers/);
});
