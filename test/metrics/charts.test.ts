import { call } from '../../src-main/api/engine.ts';
import { regrouped } from '../../src-main/common/promql/regroup.ts';
import { namedLines } from '../../src-main/contract/labels.ts';
import { edit, seal } from '../../src-main/index.ts';
import { SECOND } from '../support/files.ts';
import { counter, gauge, histogram, metricSegment, recordingOf } from '../support/rezolus.ts';
import { append, emptyArchive } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

async function draw(file, seconds, ...charts) {
  const asked = charts.map((chart) => ({ most: 8, ...chart }));
  return (
    await call('charts', {
      file,
      from: 0n,
      to: BigInt(seconds) * SECOND,
      shifts: new Map([[1, 0n]]),
      charts: asked,
      slots: 100,
    })
  ).charts;
}

const cores = (scratch) =>
  recordingOf(scratch, [
    metricSegment(
      1,
      [
        [0n, 1n, 2n],
        [0n, 0n, 9n],
        [0n, 5n, 10n],
        [null, null, null],
      ].map((totals, id) => counter('c', { id: String(id) }, totals)),
    ),
  ]);

test('a spike of one row survives thinning, and the line breaks at a gap', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const valueAt = (second) => ({ 1234: 900, 4321: -900 })[second] ?? second % 7;
  for (const first of [0, 1000, 2000, 4000, 5000]) {
    await seal({ file });
    append(
      file,
      's',
      Array.from({ length: 1000 }, (_, index) => [BigInt(first + index) * SECOND, `{"v":${valueAt(first + index)}}`]),
    );
  }
  const [
    {
      lines: [{ times, values, count, max }],
    },
  ] = await draw(file, 6000, { expression: 'v' });
  expect([times.length < 200, count, max]).toEqual([true, 5000, 900]);
  const outstanding = Array.from(times, (time, place) => [Number(time / SECOND), values[place]]).filter(
    ([, value]) => !(Math.abs(value) < 7),
  );
  expect(outstanding).toEqual([
    [1234, 900],
    [3499, NaN],
    [4321, -900],
  ]);
});

test('of too many lines the highest peaks are kept, and a faulty expression spoils no other chart', async ({
  scratch,
}) => {
  const [faulty, { lines, total }] = await draw(
    await cores(scratch),
    4,
    { expression: 'rate(d[5s])' },
    { expression: 'irate(c[5s])', most: 2 },
  );
  expect(faulty.failure.message).toMatch(/no metric d/);
  expect([total, ...lines.map(({ labels, values }) => [labels.get('id'), ...values])]).toEqual([
    3,
    ['1', 0, 9],
    ['2', 5, 5],
  ]);
});

test('a heat map has a row for each series, and a point leads to the series that made it', async ({ scratch }) => {
  const file = await cores(scratch);
  const [
    {
      heatMaps: [{ rows, slots, cells }],
    },
  ] = await draw(file, 4, { expression: 'irate(c[5s])', isHeatMap: true });
  expect(rows.map((labels, row) => [labels.get('id'), cells[(row + 1) * slots - 1]])).toEqual([
    ['0', 1],
    ['1', 9],
    ['2', 5],
  ]);

  const request = { file, expression: 'sum(irate(c[5s])) * 2', sourceId: 1, labels: {}, time: 3n * SECOND, most: 2 };
  const { series, total } = await call('contributors', request);
  expect([total, ...series.map(({ labels, value }) => [labels.get('id'), value])]).toEqual([3, ['1', 18], ['2', 10]]);
});

test('heat maps keep a spike, and keep the groups of histograms apart', async ({ scratch }) => {
  const waits = ['a', 'b'].map((node) =>
    histogram(
      'wait',
      { node },
      [0n, 1n].map((count) => Array(8).fill(count)),
    ),
  );
  const spike = gauge(
    'level',
    {},
    Array.from({ length: 1000 }, (_, row) => (row === 500 ? 900n : 1n)),
  );
  const file = await recordingOf(scratch, [metricSegment(1, waits), metricSegment(10, [spike])]);
  const [level, wait] = await draw(
    file,
    1010,
    { expression: 'level', isHeatMap: true },
    { expression: 'histogram_quantile by (node) (0.5, wait)', isHeatMap: true },
  );
  expect(level.heatMaps[0].cells).toContain(900);
  expect(wait.heatMaps.map(({ labels }) => labels.get('node'))).toEqual(['a', 'b']);
});

test('a line is named by what tells it from those that are not drawn too', async ({ scratch }) => {
  const levels = [
    ['a', '0', 9n],
    ['a', '1', 8n],
    ['b', '0', 1n],
  ].map(([node, id, value]) => gauge('level', { node, id }, [value]));
  const [chart] = await draw(await recordingOf(scratch, [metricSegment(1, levels)]), 4, {
    expression: 'level',
    most: 2,
  });
  expect(namedLines(chart, [], '').map(({ name }) => name)).toEqual(['a id=0', 'a id=1']);
});

test('the overview keeps hosts apart, and ends with the KPIs that the recording has', async ({ scratch }) => {
  const columns = ['a', 'b'].flatMap((node) =>
    ['user', 'system'].map((state) => counter('cpu_usage', { node, state }, [0n, 1n])),
  );
  const file = await recordingOf(scratch, [metricSegment(1, [...columns, gauge('latency', {}, [1n, 2n])])]);
  const kpis = [
    { title: 'Latency', query: 'latency', type: 'histogram', percentiles: [0.9], unit_system: 'time' },
    { title: 'Absent', query: 'absent', available: false },
    { title: 'Trimmed away', query: 'sum(irate(requests[5s]))' },
  ];
  await edit({ file, metadata: { service_queries: JSON.stringify({ kpis }) } });
  expect((await call('overview', { file })).charts).toEqual([
    { title: 'CPU', expression: 'sum by (node, state) (irate(cpu_usage[5s]))' },
    { title: 'Latency', expression: 'histogram_quantiles([0.9], latency)', unit: 'nanoseconds' },
  ]);
});

test.for([
  ['sum(irate(c[5s])) / 1e9', ['id'], 'sum by (id) (irate(c[5s])) / 1e9'],
  ['sum(rate(a[1m])) by (x) / max without (y) (b)', ['id'], 'sum by (id) (rate(a[1m])) / max by (id) (b)'],
  ['topk(3, sum by (id) (c))', [], 'topk(3, sum(c))'],
  ['histogram_quantiles([0.5], h)', ['a b'], 'histogram_quantiles by ("a b") ([0.5], h)'],
  ['irate(c[5s])', ['id'], 'sum by (id) (irate(c[5s]))'],
  ['temperature', ['id'], 'avg by (id) (temperature)'],
])('%s is regrouped by %j', ([text, labels, expected]) => expect(regrouped(text, labels)).toBe(expected));
