import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as arrow from '@uwdata/flechette';
import * as fc from 'fast-check';
import { cellJson } from '../../src-main/common/cell-text.ts';
import { importFiles, info, sql, verify } from '../../src-main/index.ts';
import { decode, encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { ROOT, SECOND } from '../support/files.ts';
import { imported } from '../support/importing.ts';
import { column, execute } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';

const parquet = (columns) =>
  encode(
    tableOf(
      Object.entries(columns).map(([name, [type, values]]) => ({ field: arrow.field(name, type), values })),
      Object.values(columns)[0][1].length,
    ),
  );

const WRITERS = {
  csv: (rows) => `t,e,n\n${rows.map(([t, e], n) => `${t},${e},${n}\n`).join('')}`,
  jsonl: (rows) => rows.map(([t, e], n) => `${JSON.stringify({ t, e, n })}\n`).join(''),
  parquet: (rows) =>
    parquet({
      t: [arrow.int64(), rows.map(([t]) => BigInt(t))],
      e: [arrow.utf8(), rows.map(([, e]) => e)],
      n: [arrow.int64(), rows.map((_, n) => BigInt(n))],
    }),
};

test.for(Object.keys(WRITERS))(
  'rows of %s in any order are sorted by entity, and those that share a time keep their order',
  async (format, { scratch }) => {
    const row = fc.tuple(fc.integer({ min: -4, max: 4 }), fc.constantFrom('a', 'b/c', "it's"));
    const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 30 }), async (rows) => {
      const { held } = await imported(scratch, scratch.write('input', WRITERS[format](rows)), {
        time: 't',
        timeUnit: 'ns',
        by: ['e'],
      });
      const expected = {};
      for (const [n, [t, e]] of [...rows.entries()].sort(([, [a]], [, [b]]) => a - b)) {
        const next = (expected[e]?.at(-1)._ts ?? -9n) + 1n;
        (expected[e] ??= []).push({ _ts: BigInt(Math.max(t, Number(next))), t: BigInt(t), e, n: BigInt(n) });
      }
      expect(held).toEqual(expected);
    });
    await fc.assert(property, { seed: 8, numRuns: 6 });
  },
);

test.for(Object.keys(WRITERS))(
  'an unsorted %s file of several segments gives a sound, sealed archive',
  async (format, { scratch }) => {
    const rows = Array.from({ length: 70_000 }, (_, n) => [(n * 7919) % 30_000, n % 3 ? 'a' : 'b']);
    const request = {
      inputs: [scratch.write('input', WRITERS[format](rows))],
      output: scratch.path('out'),
      time: 't',
      timeUnit: 's',
      by: ['e'],
      stream: 'x',
    };
    await expectFailure(importFiles(request, cancellingAt(/Sorting/)), 'cancelled', /Nothing was changed/);
    expect(scratch.names()).toEqual(['input']);

    await importFiles(request);
    expect(scratch.names()).toEqual(['input', 'out']);
    expect((await info({ file: request.output })).sources).toMatchObject([
      {
        complete: true,
        encoder: 'json/1',
        streams: [
          { name: 'x/a', segments: 36, sealedRows: 46_666, liveRows: 0 },
          { name: 'x/b', segments: 35, sealedRows: 23_334 },
        ],
      },
    ]);
    expect((await verify({ file: request.output, deep: true })).findings).toEqual([]);
  },
);

test("a file that several threads read keeps its rows' order and their lines", async ({ scratch }) => {
  const timeOf = (n) => (n === 250_000 ? '' : 1_776_444_600 + Math.floor(n / 100_000));
  const lines = Array.from({ length: 300_000 }, (_, n) => `${timeOf(n)},${n},${n % 2 === 0},${'x'.repeat(30)}\n`);
  const [input, file] = [scratch.write('log.csv', `time,n,ok,text\n${lines.join('')}`), scratch.path('out')];
  const { refused } = await importFiles({ inputs: [input], output: file });
  expect(refused).toMatchObject([{ line: 250_002, reason: 'it has no time' }]);
  const query = 'SELECT count(*) FROM (FROM log QUALIFY n < lag(n) OVER (ORDER BY _ts))';
  expect((await sql({ file, query })).rows).toEqual([[0n]]);
});

test("a Parquet file's values are shown exactly, and a row without a time is reported", async ({ scratch }) => {
  const file = parquet({
    at: [arrow.timestamp(arrow.TimeUnit.MILLISECOND, 'UTC'), [1500, null]],
    price: [arrow.decimal(12, 3), [-0.05, 1]],
    Price: [arrow.uint64(), [2n ** 64n - 1n, 1n]],
    _ts: [arrow.utf8(), ['mine', '']],
    raw: [arrow.binary(), [Uint8Array.of(0, 255), null]],
  });
  const { held, refused } = await imported(scratch, scratch.write('odd [1].parquet', file), { time: 'at' });
  expect(held).toEqual({
    'odd [1]': [
      {
        _ts: 1_500_000_000n,
        at: '1970-01-01T00:00:01.5Z',
        price: { json: '-0.050' },
        Price: 2n ** 64n - 1n,
        '_ts#2': 'mine',
        raw: '0x00ff',
      },
    ],
  });
  expect(refused).toMatchObject([{ line: 2, reason: 'it has no at' }]);
});

test('a folder is one table, whatever its formats, with the partitions in its paths', async ({ scratch }) => {
  mkdirSync(scratch.path('load/host=a%2F1'), { recursive: true });
  scratch.write('load/host=a%2F1/part.csv', 'time,v\n1970-01-01 00:00:03,3\n');
  scratch.write('load/one.jsonl', '{"when":"1970-01-01 00:00:01","v":1}\n');
  scratch.write(
    'load/two.parquet',
    parquet({ time: [arrow.utf8(), ['1970-01-01 00:00:02']], v: [arrow.int64(), [2n]] }),
  );
  for (const name of ['_SUCCESS', '.DS_Store', 'old.dendro-lock', 'README.txt', 'book.xlsx'])
    scratch.write(`load/${name}`, 'PK\x03\x04');

  const { held, notes, outcome } = await imported(scratch, scratch.path('load'));
  expect(held.load.map(({ _ts, v, host }) => [_ts / SECOND, v, host])).toEqual([
    [1n, 1n, undefined],
    [2n, 2n, undefined],
    [3n, 3n, 'a/1'],
  ]);
  expect({ outcome, notes }).toMatchObject({
    outcome: 'incomplete',
    notes: [
      { title: 'README.txt in load is not taken for data.' },
      { code: 'files-skipped', detail: expect.stringMatching(/^book.xlsx is a workbook[^;]*$/) },
    ],
  });
  expect(Object.keys((await imported(scratch, scratch.path('load'), { by: ['_file'] })).held)).toEqual([
    'one',
    'part',
    'two',
  ]);
});

test('values that would give one name to two streams are refused, and others may hold a slash', async ({ scratch }) => {
  const inputs = [scratch.write('in.csv', 'time,x,y\n2026-01-01,a/b,c\n2026-01-02,a,b/c\n')];
  await expectFailure(
    importFiles({ inputs, output: scratch.path('out'), by: ['x', 'y'] }),
    'usage',
    /\["a","b\/c"\] and \["a\/b","c"\] would both be the stream a\/b\/c.*--by/,
  );
  expect(scratch.names()).toEqual(['in.csv']);
  expect(Object.keys((await imported(scratch, inputs, { by: ['y', 'x'] })).held)).toEqual(['b/c/a', 'c/a/b']);
});

test("Parquet files that disagree on a column's type lose no digit", async ({ scratch }) => {
  const part = (name, type, value) =>
    scratch.write(name, parquet({ time: [arrow.utf8(), [`1970-01-0${name}`]], v: [type, [value]] }));
  const inputs = [part('1', arrow.int64(), 2n ** 60n + 1n), part('2', arrow.float64(), 0.5)];
  const { held } = await imported(scratch, inputs, { stream: 's' });
  expect(held.s.map(({ v }) => v)).toEqual([2n ** 60n + 1n, 0.5]);
});

test('only the folders within an input are partitions, and narrow numbers are widened', async ({ scratch }) => {
  for (const [host, type] of [
    ['a', arrow.int8()],
    ['b', arrow.int32()],
  ]) {
    mkdirSync(scratch.path(`v=9/t/host=${host}`), { recursive: true });
    scratch.write(
      `v=9/t/host=${host}/p`,
      parquet({ time: [arrow.utf8(), ['1970-01-01']], v: [type, [1]], raw: [arrow.binary(), [Uint8Array.of(7)]] }),
    );
  }
  const { held } = await imported(scratch, scratch.path('v=9/t'));
  expect(held.t).toMatchObject([
    { v: 1, host: 'a', raw: '0x07' },
    { v: 1, host: 'b' },
  ]);
});

test('an event log keeps its order, topics and payloads, and is left as it was', async ({ scratch }) => {
  const log = scratch.copy(join(ROOT, 'test/fixtures/events.sqlite'));
  execute(log, 'ALTER TABLE events RENAME TO "order log"');
  const before = readFileSync(log);
  const { held, notes } = await imported(scratch, log);
  const events = held['order log'];

  expect(
    events.map(({ sequence, _ts, topic, payload, content_type: type }) => [
      sequence,
      _ts % (60n * SECOND),
      topic,
      type,
      cellJson(payload),
    ]),
  ).toEqual([
    [1n, 1n, 'order.placed', 'application/json', '{"items":["é",null],"total":18446744073709551615}'],
    [2n, 5n * SECOND, 'order.noted', 'text/plain', '"=1+1\\n\\"quoted\\""'],
    [3n, 5n * SECOND + 1n, 'order.scanned', 'application/octet-stream', '"AP8H"'],
    [4n, 5n * SECOND + 2n, 'order.placed', 'application/json', '2.5'],
    [5n, 9_500_000_000n, 'order.shipped', 'application/json', '{}'],
  ]);
  expect(events[2]).toMatchObject({
    organization: 'acme',
    namespace: '/shop/eu',
    event_key: 'order-2',
    metadata: { json: '{"region":"eu"}' },
    timestamp: '2026-04-17T16:50:02+00:00',
    version: 1n,
  });
  expect(notes).toMatchObject([{ code: 'times-moved' }]);
  expect(readFileSync(log).equals(before)).toBe(true);
  expect(scratch.names().filter((name) => name.startsWith('events'))).toEqual(['events.sqlite']);
});

const META = {
  kind: { TimeSeries: { column: 't', entity_columns: [], kind: { type: 'int64', bucket_width: 1 } } },
  format_version: 6,
};
const add = (path) => ({ AddSegment: { path } });

test.for([
  ['an older format', [{ UpdateTableMeta: { ...META, format_version: 4 } }], 'unsupported', /format 4/],
  [
    'an unknown feature',
    [{ UpdateTableMeta: { ...META, protocol_version: 7, required_reader_features: ['deletes'] } }],
    'unsupported',
    /deletes/,
  ],
  ['a file outside it', [{ UpdateTableMeta: META }, add('../outside.parquet')], 'bad-input', /lies outside/],
  ['a missing file', [{ UpdateTableMeta: META }, add('data/gone.parquet')], 'bad-input', /gone.parquet is missing/],
  ['a file added twice', [{ UpdateTableMeta: META }, add('a'), add('a')], 'bad-input', /added twice/],
  ['no description', [], 'bad-input', /which column is time/],
])('a timeseries table with %s is refused', async ([, actions, kind, message], { scratch }) => {
  mkdirSync(scratch.path('table/_timeseries_log'), { recursive: true });
  scratch.write('outside.parquet', WRITERS.parquet([[1, 'a']]));
  scratch.write('table/_timeseries_log/CURRENT', '1\n');
  scratch.write('table/_timeseries_log/0000000001.json', JSON.stringify({ version: 1, actions }));
  await expectFailure(imported(scratch, scratch.path('table')), kind, message);
});

test('files that differ only in the unit of a time or a duration are brought to the finest', async ({ scratch }) => {
  const { SECOND: S, MILLISECOND: MS, NANOSECOND: NS } = arrow.TimeUnit;
  const part = (name, [timeUnit, time], [tookUnit, took]) => {
    const at = new arrow.Column([
      new arrow.Batch({
        type: arrow.timestamp(timeUnit),
        length: 1,
        nullCount: 0,
        validity: new Uint8Array(),
        values: BigInt64Array.of(time),
      }),
    ]);
    const columns = [
      { field: arrow.field('time', at.type), values: at },
      { field: arrow.field('took', arrow.duration(tookUnit)), values: [took] },
    ];
    return scratch.write(name, encode(tableOf(columns, 1)));
  };
  const inputs = [part('a', [MS, 1000n], [S, 2n]), part('b', [NS, 2_000_000_001n], [MS, 2000n])];
  const { held, output } = await imported(scratch, inputs, { stream: 's' });
  expect(held.s.map(({ _ts, time }) => [_ts, time])).toEqual([
    [SECOND, '1970-01-01T00:00:01'],
    [2n * SECOND + 1n, '1970-01-01T00:00:02.000000001'],
  ]);
  const [segment] = decode(column(output, 'SELECT bytes FROM segments')[0]);
  expect([segment.getChild('took').type.unit, ...segment.getChild('took')]).toEqual([MS, 2000n, 2000n]);
});

test('a Parquet duration is no time, and a time inside a struct is one', async ({ scratch }) => {
  const time = [arrow.duration(arrow.TimeUnit.NANOSECOND), [2_001_450_210n, 2_001_450_310n]];
  await expectFailure(imported(scratch, scratch.write('a', parquet({ time }))), 'usage', /No column/);
  const data = [arrow.struct({ time: arrow.int64() }), [{ time: 1_776_420_000n }, { time: 1_776_420_001n }]];
  const file = scratch.write('b', parquet({ time, data }));
  expect((await imported(scratch, file, { time: 'data.time', text: ['time'] })).held.b).toMatchObject([
    { _ts: 1_776_420_000n * SECOND, time: '2001450210 ns' },
    {},
  ]);
  await expectFailure(imported(scratch, file, { text: ['data.time'] }), 'usage', /only a whole one/);
});

test('decimals of different scales get a type that holds both', async ({ scratch }) => {
  const part = (name, type, value) =>
    scratch.write(name, parquet({ ts: [arrow.int64(), [1_776_420_000n]], price: [type, [value]] }));
  const inputs = [part('a', arrow.decimal(5, 2), 1.5), part('b', arrow.decimal(4, 3), 1.125)];
  const { held } = await imported(scratch, inputs, { stream: 's' });
  expect(held.s.map(({ price }) => cellJson(price))).toEqual(['1.500', '1.125']);
});

test('a sparse import is cut by time, and a dense one copied in whole row groups', async ({ scratch }) => {
  const segmentsOf = async (rows, step) => {
    const lines = Array.from({ length: rows }, (_, n) => `${1_776_384_000_000 + n * step},${n}\n`);
    const { output } = await imported(scratch, scratch.write('in.csv', `time,n\n${lines.join('')}`));
    expect((await verify({ file: output, deep: true })).findings).toEqual([]);
    expect((await sql({ file: output, query: 'SELECT sum(n), max(_ts - time * 1000000) FROM "in"' })).rows).toEqual([
      [BigInt((rows * (rows - 1)) / 2), 0n],
    ]);
    return column(output, 'SELECT rows FROM segments ORDER BY seq');
  };
  expect(await segmentsOf(240, 3_600_000)).toEqual(Array(10).fill(24n));
  expect(await segmentsOf(50_000, 1)).toEqual([20_480n, 20_480n, 9040n]);
});

test('a source without labels is named after its file, which chooses no source to add to', async ({ scratch }) => {
  const { output } = await imported(scratch, scratch.write('prices.csv', 'time,v\n2026-01-01,1\n'));
  await importFiles({ inputs: [scratch.write('late.csv', 'time,v\n2026-01-02,1\n')], into: output });
  expect((await info({ file: output })).sources).toMatchObject([{ name: 'prices', streams: { length: 2 } }]);
});
