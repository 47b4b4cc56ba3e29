import { pack } from 'msgpackr';
import { info, seal } from '../../src-main/index.ts';
import { readingOf } from '../../src-main/queries/readings.ts';
import { SECOND, SYNTH_START } from '../support/files.ts';
import { readParquet } from '../support/parquet.ts';
import { append, column, emptyArchive, execute } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

const newest = (file, what, source, stream) =>
  column(file, `SELECT bytes FROM ${what} WHERE source_id = ? AND stream = ? ORDER BY seq DESC`, source, stream)[0];

function rezolusArchive(scratch) {
  const file = emptyArchive(scratch);
  execute(file, `UPDATE sources SET metadata = '{"encoder":"metriken-archive/1"}'`);
  return file;
}

const named = (metric) => new Map([['metric', metric]]);

test('cell rows keep their extreme values, metadata and windows', async ({ scratch }) => {
  const file = rezolusArchive(scratch);
  const cell = (name, metadata, kind, value, window = null) => [name, metadata, new Map([[kind, value]]), window];
  append(file, 'cpu', [
    [100, pack([cell('20', named('cycles'), 'Counter', 2n ** 64n - 1n, [90, 95])])],
    [200, pack([cell('20', null, 'Counter', 21), cell('3', named('level'), 'Gauge', -(2n ** 63n))])],
    [300, pack([cell('h', named('wait'), 'Histogram', [0, 2, [1, 0, 2n ** 40n]])])],
  ]);
  await seal({ file });

  const { names, rows, fieldMetadata, keys } = await readParquet(newest(file, 'segments', 1, 'cpu'));
  expect(names.slice(0, 6)).toEqual(['timestamp', ':wall_offset', '20', '20:window_begin', '20:window_width', '3']);
  expect(rows).toMatchObject([
    { timestamp: 100n, 20: 2n ** 64n - 1n, '20:window_begin': -10n, '20:window_width': 5n, 3: null },
    { timestamp: 200n, 20: 21n, '20:window_begin': null, 3: -(2n ** 63n) },
    { timestamp: 300n, 'h:buckets': [1n, 0n, 2n ** 40n] },
  ]);
  expect(fieldMetadata['20']).toEqual({ metric: 'cycles', metric_type: 'counter' });
  expect(keys).toEqual({ 'metriken.format': '1' });
});

test('a long table gets its occupant lists and a names index', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  await seal({ file, sources: ['case=groups'] });

  const { keys, rows } = await readParquet(newest(file, 'segments', 2, 'edge/tasks'));
  const listed = keys['metriken.occupants'].split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
  expect(listed).toEqual([...new Set(rows.map(({ occupant }) => Number(occupant)))].sort((a, b) => a - b));
  expect(rows[0].timestamp).toBe(SYNTH_START + 20n * SECOND);
  expect(readingOf(newest(file, 'segment_indexes', 2, 'edge/tasks')).text).toMatch(
    /"layout": "long"[^]*"__occupant__"/,
  );
});

test.for([
  ['group', 'cpu/totals', (n) => [[1, 2], n === 0 ? [[['7', named('cycles')]], [], []] : null, null, [n], [], []]],
  ['cell', 'cpu', (n) => [['7', n === 0 ? named('cycles') : null, new Map([['Counter', n]]), null]]],
])('a %s tail sealed in parts keeps what only its first row stated', async ([, stream, rowAt], { scratch }) => {
  const file = rezolusArchive(scratch);
  append(
    file,
    stream,
    Array.from({ length: 40_002 }, (_, n) => [n, Buffer.from(pack(rowAt(n)))]),
  );
  expect(await seal({ file })).toMatchObject({ rows: 40_002, segments: 3, leftOut: [] });

  const { rows, fieldMetadata } = await readParquet(newest(file, 'segments', 1, stream));
  expect(rows.map((row) => row[7])).toEqual([40_000n, 40_001n]);
  expect(fieldMetadata[7].metric).toBe('cycles');
});

test('a source that names no encoder is recognised by its segments, or else its rows', async ({ scratch }) => {
  const encoders = async (file) => (await info({ file })).sources.map(({ encoder }) => encoder);
  const [rezolus, json] = [scratch.fixture('rezolus-synth'), scratch.fixture('json-v4')];
  for (const file of [rezolus, json]) execute(file, "UPDATE sources SET metadata = '{}'");
  execute(rezolus, 'DELETE FROM segments WHERE source_id > 2');

  expect(await encoders(rezolus)).toEqual(Array(4).fill('metriken-archive/1'));
  expect(await encoders(json)).toEqual([null]);
});
