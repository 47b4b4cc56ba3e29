// What Rezolus's engine cannot check: the functions beyond it, other data than its own, and errors.

import { metrics, query, sample } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { SECOND } from '../support/files.ts';
import { counter, gauge, histogram, metricSegment, recordingOf } from '../support/rezolus.ts';
import { append, emptyArchive } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

/** Each series' points as `[second, value]`, by its labels' values. */
async function answer(file, expression, more = {}) {
  const { series } = await query({ files: [file], expression, ...more });
  return Object.fromEntries(
    series.map(({ labels, points }) => [
      [...labels.values()].join(),
      points.map(([time, value]) => [Number(time / SECOND), value]),
    ]),
  );
}

const buckets = (counts) => Array.from({ length: 8 }, (_, value) => BigInt(counts[value] ?? 0));

const small = (scratch) =>
  recordingOf(scratch, [
    metricSegment(1, [
      counter('bytes', { op: 'read' }, [0n, 10n, 30n, 60n]),
      counter('bytes', { op: 'write' }, [0n, 100n, 100n, 100n]),
      gauge('free', {}, [5n, -7n, 9n, 1n]),
      histogram('wait', { op: 'read' }, [{}, { 1: 4 }, { 1: 4, 6: 1 }, { 1: 4, 6: 1, 7: 1 }].map(buckets)),
      histogram('wait', { op: 'write' }, [{}, { 3: 1 }, { 3: 1 }, { 2: 5, 3: 1 }].map(buckets)),
    ]),
  ]);

test('a rate is exact near 2^64, and carries on across segments, resets and missing samples', async ({ scratch }) => {
  const top = 2n ** 64n - 1n;
  const segment = (first, ...totals) =>
    metricSegment(
      first,
      totals.map((own, id) => counter('c', { id: String(id) }, own)),
    );
  const file = await recordingOf(scratch, [
    segment(1, [top - 3n, top - 2n], [0n, 10n]),
    segment(3, [top, 5n, 6n], [null, 50n, 60n]),
  ]);
  expect(await answer(file, 'irate(c[5s])')).toEqual({
    0: [
      [2, 1],
      [3, 2],
      [4, 5],
      [5, 1],
    ],
    1: [
      [2, 10],
      [4, 20],
      [5, 10],
    ],
  });
  expect(await answer(file, 'irate(c{id="1"}[5s])', { from: 4n * SECOND })).toEqual({
    1: [
      [4, 20],
      [5, 10],
    ],
  });
});

test.for([
  [
    'free > 4',
    {},
    {
      '': [
        [1, 5],
        [3, 9],
      ],
    },
  ],
  [
    'bytes{op=~"r.*"}',
    {},
    {
      read: [
        [1, 0],
        [2, 10],
        [3, 30],
        [4, 60],
      ],
    },
  ],
  [
    'increase(bytes{op="read"}[2s])',
    {},
    {
      read: [
        [2, 10],
        [3, 30],
        [4, 50],
      ],
    },
  ],
  [
    'min_over_time(free[1500ms])',
    {},
    {
      '': [
        [1, 5],
        [2, -7],
        [3, -7],
        [4, 1],
      ],
    },
  ],
  [
    'max_over_time(free[1500ms])',
    {},
    {
      '': [
        [1, 5],
        [2, 5],
        [3, 9],
        [4, 9],
      ],
    },
  ],
  [
    'topk(1, irate(bytes[5s]))',
    {},
    {
      write: [
        [2, 100],
        [3, 0],
        [4, 0],
      ],
    },
  ],
  [
    'topk(1, irate(bytes[5s]))',
    { from: 3n * SECOND },
    {
      read: [
        [3, 20],
        [4, 30],
      ],
    },
  ],
  [
    'bottomk(1, irate(bytes[5s]))',
    {},
    {
      read: [
        [2, 10],
        [3, 20],
        [4, 30],
      ],
    },
  ],
  [
    'histogram_quantile by (op) (1, wait)',
    {},
    {
      'read,1': [
        [2, 1],
        [3, 6],
        [4, 7],
      ],
      'write,1': [
        [2, 3],
        [4, 2],
      ],
    },
  ],
  [
    'histogram_count(wait)',
    { step: '2s' },
    {
      '': [
        [2, 5],
        [4, 7],
      ],
    },
  ],
])('%s', async ([expression, more, expected], { scratch }) => {
  expect(await answer(await small(scratch), expression, more)).toEqual(expected);
});

test.for([
  ['irate(byte[5s])', /no metric byte\. Did you mean bytes\?\nirate\(byte\[5s\]\)\n {6}\^{4}$/],
  ['bytes{opp="read"}', /no label opp\. Did you mean op\?/],
  ['rate(free[5s])', /free is a gauge/],
  ['wait', /wait is a histogram/],
  ['abs(free)', /does not evaluate the function abs/],
  ['free offset 5m', /does not evaluate offset/],
  ['free and free', /the operator and/],
  ['sum(free', /ends too soon/],
  ['bytes{op=~"("}', /pattern for op cannot be read/],
  ['histogram_quantile(99, wait)', /from 0 to 1/],
  [`${'('.repeat(300)}free${')'.repeat(300)}`, /over 200 levels/],
])('%s is refused', async ([expression, message], { scratch }) => {
  await expectFailure(query({ files: [await small(scratch)], expression }), 'query', message);
});

test('each number or boolean of unsealed JSON rows is a gauge, which may be read as a counter', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const rows = [
    { 'load avg': 0.5, sent: 10, ok: true, path: '/' },
    { sent: 'timeout', ok: false },
    { 'load avg': 1.5, sent: 50 },
  ];
  append(
    file,
    'app',
    rows.map((row, index) => [BigInt(1 + index) * SECOND, JSON.stringify(row)]),
  );
  expect(await answer(file, '{"load avg"}')).toEqual({
    'app,db-01': [
      [1, 0.5],
      [3, 1.5],
    ],
  });
  expect(await answer(file, 'ok')).toEqual({
    'app,db-01': [
      [1, 1],
      [2, 0],
    ],
  });
  expect(await answer(file, 'irate(sent[5s])')).toEqual({ 'app,db-01': [[3, 20]] });
});

test('sources are added up only when that is asked for, and units survive', async ({ scratch }) => {
  const file = scratch.path('sample.dendro');
  await sample({ output: file });
  const request = {
    files: [file],
    expression: 'sum(irate(cpu_usage[5s]))',
    step: '1m',
    from: 'start+40m',
    to: 'start+41m',
  };
  const [apart, together] = [(await query(request)).series, (await query({ ...request, together: true })).series];
  expect(apart.map(({ source, unit }) => `${source} ${unit}`)).toEqual(
    ['loadgen', 'cache-01', 'cache-02'].map((name) => `${name} nanoseconds/second`),
  );
  expect(together[0].points[0][1]).toBeCloseTo(
    apart.reduce((total, { points }) => total + points[0][1], 0),
    3,
  );

  const { metrics: found } = await metrics({ files: [file], match: ['cpu_u*'] });
  expect(found).toMatchObject([
    { name: 'cpu_usage', kind: 'counter', unit: 'nanoseconds', series: 48, varying: ['id', 'state'] },
  ]);
});

test('the command prints a summary with the highest peak first, and times in the zone asked for', async ({
  scratch,
}) => {
  const file = await small(scratch);
  const { series } = JSON.parse(
    (await cambium(scratch, 'query', file, 'irate(bytes[5s])', '--summary', '--json')).stdout,
  );
  expect(series.map(({ labels, count, min, max, maxAt }) => [labels.op, count, min, max, maxAt])).toEqual([
    ['write', 3, 0, 100, '2000000000'],
    ['read', 3, 10, 30, '4000000000'],
  ]);
  const { stdout } = await cambium(
    scratch,
    'query',
    file,
    'free',
    '--tz',
    'Asia/Tokyo',
    '--from',
    '1970-01-01 09:00:04',
  );
  expect(stdout).toMatch(/^ *Time \(Asia\/Tokyo\) +Value\n *1970-01-01 09:00:04 +1\n$/);
});
