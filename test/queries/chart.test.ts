import { field, int64, uint64 } from '@uwdata/flechette';
import { call } from '../../src-main/api/engine.ts';
import { seal } from '../../src-main/index.ts';
import { encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { SECOND } from '../support/files.ts';
import { archiveOf } from '../support/segments.ts';
import { append, emptyArchive } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

/** The one line of all of a metric's series, as `[second, value]`. */
async function lineOf(file, metric, more = {}) {
  const place = { file, sourceId: 1, stream: 's' };
  const series = (await call('series', place)).series.filter((each) => each.metric === metric).map(({ id }) => id);
  const { lines } = await call('chart', { ...place, lines: [{ name: '', series }], points: 100, ...more });
  return Array.from(lines[0].times, (time, index) => [Number(time / SECOND), lines[0].values[index]]);
}

/** A Rezolus segment with a row each second, and a counter `c` for each list of totals. */
function counters(first, ...totals) {
  const times = totals[0].map((_, index) => BigInt(first + index) * SECOND);
  const metadataOf = (id) => new Map(Object.entries({ metric: 'c', metric_type: 'counter', id: String(id) }));
  const columns = [
    { field: field('timestamp', uint64(), false), values: times },
    { field: field(':wall_offset', int64(), false), values: times.map(() => 0n) },
    ...totals.map((values, id) => ({ field: field(`1x${id}`, uint64(), true, metadataOf(id)), values })),
  ];
  const bytes = encode(tableOf(columns, times.length), new Map());
  return { first: times[0], last: times.at(-1), rows: times.length, bytes };
}

test('a rate is exact near 2^64, and carries on across segments, resets and missing samples', async ({ scratch }) => {
  const top = 2n ** 64n - 1n;
  const segments = [counters(1, [top - 3n, top - 2n], [0n, 10n]), counters(3, [top, 5n, 6n], [null, 50n, 60n])];
  const file = await archiveOf(scratch, { s: segments }, { encoder: 'metriken-archive/1' });
  const rates = [
    [2, 1 + 10],
    [3, 2],
    [4, 5 + 20],
    [5, 1 + 10],
  ];
  expect(await lineOf(file, 'c')).toEqual(rates);
  expect(await lineOf(file, 'c', { from: 3n * SECOND })).toEqual(rates.slice(1));
});

test('a spike of one row survives thinning, and the line breaks at a gap', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const valueAt = (second) => ({ 1234: 900, 4321: -900 })[second] ?? second % 7;
  for (const first of [0, 1000, 2000, 4000, 5000]) {
    await seal({ file });
    const seconds = Array.from({ length: 1000 }, (_, index) => first + index);
    append(
      file,
      's',
      seconds.map((second) => [BigInt(second) * SECOND, `{"v":${valueAt(second)}}`]),
    );
  }
  const line = await lineOf(file, 'v');
  expect(line.length).toBeLessThan(200);
  expect(line.filter(([, value]) => !(Math.abs(value) < 7))).toEqual([
    [1234, 900],
    [2999, NaN],
    [4321, -900],
  ]);
});

test('of too many lines, those with the highest peaks are kept', async ({ scratch }) => {
  const segment = counters(1, [0n, 1n, 2n], [0n, 0n, 9n], [0n, 5n, 10n], [null, null, null]);
  const place = {
    file: await archiveOf(scratch, { s: [segment] }, { encoder: 'metriken-archive/1' }),
    sourceId: 1,
    stream: 's',
  };
  const all = (await call('series', place)).series.map(({ id, name }) => ({ name, series: [id] }));
  const { lines } = await call('chart', { ...place, lines: all, points: 100, most: 2 });
  expect(lines.map(({ name, values }) => [name, ...values])).toEqual([
    ['1x1', 0, 9],
    ['1x2', 5, 5],
  ]);
});
