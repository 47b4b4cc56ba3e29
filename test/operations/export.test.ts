import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import * as arrow from '@uwdata/flechette';
import { exportArchives, planExport, seal } from '../../src-main/index.ts';
import { decode, encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { readFooter } from '../../src-main/parquet/footer.ts';
import { JSON_START, SECOND, SYNTH_START } from '../support/files.ts';
import { readExported, readManifest } from '../support/parquet.ts';
import { archiveOf, pairs } from '../support/segments.ts';
import { addSegment, append, column, emptyArchive, execute, numbered, run } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';

async function exported(scratch, file, selection = {}) {
  const request = { files: [file], output: scratch.path('out'), ...selection };
  const plan = await planExport(request);
  const receipt = await exportArchives(request);
  expect(receipt.files).toEqual(plan.files);
  return { ...receipt, read: (stream) => readExported(request.output, stream) };
}

/** One segment for each row, so that each row's values choose their own types. */
async function oneRowPerSegment(scratch, texts) {
  const file = emptyArchive(scratch);
  for (const [ts, text] of texts.entries()) {
    append(file, 's', [[ts, text]]);
    await seal({ file });
  }
  return (await exported(scratch, file)).read('s');
}

const segmentOf = (times, field, values, keys) =>
  encode(
    tableOf(
      [
        { field: arrow.field('_ts', arrow.int64(), false), values: times },
        { field, values },
      ],
      times.length,
    ),
    keys,
  );

test('each stream becomes one file, with its sealed and live rows exact', async ({ scratch }) => {
  const { read } = await exported(scratch, scratch.fixture('json-v5'));
  const manifest = readManifest(scratch.path('out'));
  expect(manifest.files.map(({ path, rows }) => `${path} ${rows}`)).toEqual(
    ['web-01/sensor_00', 'web-01/sensor_01', 'web-02/sensor_00', 'web-02/sensor_01'].map(
      (name) => `${name}.parquet 100`,
    ),
  );
  expect(manifest).toMatchObject({
    complete: true,
    sources: [{ uuid: manifest.files[0].source, labels: { host: 'web-01' } }, {}],
  });

  const { rows } = await read('sensor/00');
  expect(rows.map(({ n }) => Number(n))).toEqual([...Array(100).keys()]);
  expect(rows[98]).toMatchObject({ _ts: JSON_START + 188n * SECOND, _wall_offset: 23n, ok: false, state: 'wärm' });
  expect(rows.map(({ count0 }) => (count0 - 2n ** 53n) / 1000n)).toEqual(rows.map(({ n }) => n));
});

test.for([
  [29n, 31n],
  [0n, 30n],
  [85n, 95n],
  [93n, 94n],
])('the range from row %s up to row %s is cut to the nanosecond', async ([from, to], { scratch }) => {
  const range = { from: JSON_START + from * SECOND, to: JSON_START + to * SECOND };
  const { rows } = await (await exported(scratch, scratch.fixture('json-v4'), range)).read('sensor/01');
  expect([rows[0].n, rows.at(-1).n, rows.length]).toEqual([from, to - 1n, Number(to - from)]);
});

test('rows that are out of order within a segment are cut too', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  addSegment(file, 's', 1, 9, segmentOf([5n, 1n, 6n, 9n, 4n], arrow.field('v', arrow.utf8()), [...'abcde']), 5);
  const { rows } = await (await exported(scratch, file, { from: 4n, to: 7n })).read('s');
  expect(rows.map(({ v }) => v)).toEqual([...'ace']);
});

test('columns that come and go are united, and types are widened only where no value suffers', async ({ scratch }) => {
  const { rows, types } = await oneRowPerSegment(scratch, [
    '{"early":1,"float":1,"unsigned":1,"signs":-1,"precise":9007199254740993,"late":null,"kinds":1}',
    '{"float":2.5,"unsigned":18446744073709551615,"signs":18446744073709551615,"precise":0.5,"late":[1],"kinds":"x","new":true}',
  ]);
  expect(types).toMatchObject({ float: 'DOUBLE', unsigned: 'UINT_64', late: 'UTF8' });
  const nulls = Object.fromEntries(Object.keys(rows[0]).map((name) => [name, null]));
  expect(rows).toEqual([
    {
      ...nulls,
      _ts: 0n,
      _wall_offset: 0n,
      early: 1n,
      float: 1,
      unsigned: 1n,
      signs: '-1',
      precise: '9007199254740993',
      kinds: '1',
    },
    {
      ...nulls,
      _ts: 1n,
      _wall_offset: 0n,
      float: 2.5,
      unsigned: 2n ** 64n - 1n,
      signs: '18446744073709551615',
      precise: '0.5',
      late: '[1]',
      kinds: '"x"',
      new: true,
    },
  ]);
});

test('a name reused for another metric is another column, and metadata and agreed file keys survive', async ({
  scratch,
}) => {
  const file = emptyArchive(scratch);
  for (const [index, metric] of ['cycles', 'misses', 'cycles'].entries()) {
    const field = arrow.field('5', arrow.uint64(), false, new Map([['metric', metric]]));
    addSegment(
      file,
      's',
      index,
      index,
      segmentOf(
        [BigInt(index)],
        field,
        [7n],
        new Map([
          ['same', 'x'],
          ['differs', metric],
        ]),
      ),
    );
  }
  const { rows, fieldMetadata, keys } = await (await exported(scratch, file)).read('s');
  expect(rows.map((row) => [row[5], row['5#2']])).toEqual([
    [7n, null],
    [null, 7n],
    [7n, null],
  ]);
  expect([fieldMetadata[5], fieldMetadata['5#2']]).toEqual([{ metric: 'cycles' }, { metric: 'misses' }]);
  expect(keys).toEqual({ same: 'x' });
});

test('each segment’s dictionary decodes its own rows', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const field = () => arrow.field('v', arrow.dictionary(arrow.utf8()));
  addSegment(file, 's', 0, 1, segmentOf([0n, 1n], field(), ['a', 'b']));
  addSegment(file, 's', 2, 2, segmentOf([2n], arrow.field('other', arrow.bool()), [true]));
  addSegment(file, 's', 3, 4, segmentOf([3n, 4n], field(), ['c', 'a']));
  expect((await (await exported(scratch, file)).read('s')).rows.map(({ v }) => v)).toEqual(['a', 'b', null, 'c', 'a']);
});

test('a stream larger than a batch becomes several row groups with every row in order', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const times = Array.from({ length: 3000 }, (_, ts) => BigInt(ts));
  addSegment(
    file,
    's',
    0,
    2999,
    segmentOf(
      times,
      arrow.field('v', arrow.utf8()),
      times.map((ts) => `${ts}`.padEnd(20_000, '.')),
    ),
  );
  const { rows, rowGroups } = await (await exported(scratch, file, { from: 1n })).read('s');
  expect(rowGroups).toBeGreaterThan(1);
  expect(rows.map(({ v }) => BigInt(parseInt(v)))).toEqual(times.slice(1));
});

test('columns are chosen by name or metric, and keep their time and windows', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  const { read, files } = await exported(scratch, file, {
    sources: ['case=cells', 'case=groups'],
    columns: ['changes_k*'],
    to: 'start+20s',
  });
  expect(files.map(({ stream }) => stream)).toEqual(['edge', 'edge/wide']);
  expect((await read('edge')).names).toEqual(['timestamp', ':wall_offset', '13', '13:window_begin', '13:window_width']);
  await expectFailure(
    planExport({ files: [file], output: 'x', columns: ['nope'] }),
    'no-match',
    /No column matches "nope".*changes_kind/,
  );
});

test('a long table brings all its labels, whatever the range', async ({ scratch }) => {
  const selection = { sources: ['case=groups'], streams: ['edge/tasks'], from: SYNTH_START + 26n * SECOND };
  const { read, notes, summary } = await exported(scratch, scratch.fixture('rezolus-synth'), selection);
  const [{ rows }, labels] = [await read('edge/tasks'), await read('edge/tasks/occupants')];
  expect(rows[0].timestamp).toBe(selection.from);
  expect(summary).toContain('08:00:26 to 08:00:27');
  expect(labels.rows.map(({ occupant }) => occupant)).toEqual(
    expect.arrayContaining(rows.map(({ occupant }) => occupant)),
  );
  expect(notes.map(({ title }) => title)).toContain('Labels are exported whole.');
});

test('without an encoder, segments are exported whole and live rows are reported', async ({ scratch }) => {
  const receipt = await exported(scratch, scratch.fixture('foreign-encoder'), { from: 'start+25s' });
  expect(receipt).toMatchObject({ outcome: 'incomplete', rows: 20, leftOut: [{ reason: 'no-encoder', rows: 10 }] });
  expect(receipt.notes.map(({ title }) => title)).toContain('Some rows lie outside the range.');
  expect(readManifest(scratch.path('out'))).toMatchObject({ complete: false, leftOut: [{ rows: 10 }] });
});

test.for([
  ['footer', 'substr(bytes, 1, 500)'],
  ['pages', 'CAST(zeroblob(200) || substr(bytes, 201) AS BLOB)'],
])('a segment with damaged %s is named, and the others are exported', async ([, damaged], { scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), scratch.path('out')];
  execute(file, `UPDATE segments SET bytes = ${damaged} WHERE seq = 1 AND stream = 'sensor/00'`);
  const receipt = await exportArchives({ files: [file], output });
  expect(receipt).toMatchObject({
    outcome: 'incomplete',
    rows: 170,
    leftOut: [{ rows: 30, first: JSON_START + 30n * SECOND }],
  });
  expect((await readExported(output, 'sensor/00')).rows).toHaveLength(70);
});

test('no name in an archive steers a path, or overwrites another stream', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  execute(file, `UPDATE sources SET labels = '{"host":"../.."}'`);
  for (const name of ['../../up', 'a/b', 'a_b', 'A_B', 'con', '', 'é'.repeat(400)]) append(file, name, numbered(0, 1));
  await exported(scratch, file);
  expect(scratch.names()).toEqual(['made.dendro', 'out']);
  const names = ['A_B', 'a_b-2', 'a_b-3', 'con_', 'unnamed', 'up', 'é'.repeat(56)];
  expect(readdirSync(scratch.path('out/unnamed')).sort()).toEqual(names.map((name) => `${name}.parquet`));
});

test('force replaces an earlier export, and spares everything else in its folder', async ({ scratch }) => {
  const [files, output] = [[scratch.fixture('json-v5')], scratch.path('out')];
  mkdirSync(output);
  scratch.write('out/.DS_Store', '');
  await exportArchives({ files, output });
  scratch.write('out/web-01/mine.parquet', 'mine');
  await expectFailure(exportArchives({ files, output }), 'output-exists', /not empty/);
  const { notes } = await exportArchives({ files, output, force: true, streams: ['web-01::*00'] });
  expect(notes).toMatchObject([{ title: 'This replaces an earlier export of 6 files.' }]);
  expect(
    readdirSync(output, { recursive: true })
      .map((path) => path.replaceAll('\\', '/'))
      .sort(),
  ).toEqual([
    '.DS_Store',
    'manifest.json',
    'web-01',
    'web-01/_caller_store.parquet',
    'web-01/mine.parquet',
    'web-01/sensor_00.parquet',
  ]);
});

test("another program's manifest is not replaced, even by force", async ({ scratch }) => {
  mkdirSync(scratch.path('out'));
  scratch.write('out/manifest.json', '{"name":"my app"}');
  const request = { files: [scratch.fixture('json-v4')], output: scratch.path('out'), force: true };
  await expectFailure(exportArchives(request), 'conflict', /manifest.json that is not an export's/);
});

test('two copies of one source get a folder each, and a warning', async ({ scratch }) => {
  const { files, notes } = await planExport({
    files: [scratch.fixture('json-v4', 'a'), scratch.fixture('json-v4', 'b')],
    output: scratch.path('out'),
  });
  expect(files.map(({ path }) => path.split('/')[0])).toEqual(['db-01', 'db-01', 'db-01-2', 'db-01-2']);
  expect(notes).toMatchObject([{ code: 'copies' }]);
});

test('an empty range, the archive as output, and a cancel each leave nothing behind', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', numbered(0, 100_000));
  const request = { files: [file], output: scratch.path('out') };
  await expectFailure(exportArchives({ ...request, from: 'end+1s' }), 'no-match', /No selected row lies in this range/);
  await expectFailure(exportArchives({ ...request, from: 'end', to: 'start' }), 'usage', /range is empty/);
  await expectFailure(
    exportArchives({ ...request, output: file, force: true }),
    'output-is-input',
    /overwrite the input/,
  );
  await expectFailure(exportArchives(request, cancellingAt(/Reading/)), 'cancelled', /Cancelled/);
  expect(scratch.names()).toEqual(['made.dendro']);
});

test('damage inside a page is noticed, though whole chunks are copied', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  for (const first of [1, 20_001]) {
    append(
      file,
      's',
      Array.from({ length: 5000 }, (_, row) => [first + row, `{"n":${(row * 7919) % 10_007}}`]),
    );
    await seal({ file });
  }
  const [bytes] = column(file, 'SELECT bytes FROM segments WHERE seq = 0');
  const { start } = readFooter(bytes).groups[0].chunks[2];
  const frame = bytes.indexOf(Buffer.from('28b52ffd', 'hex'), start);
  run(file, 'UPDATE segments SET bytes = ? WHERE seq = 0', bytes.fill(0xff, frame + 12, frame + 200));

  const output = scratch.path('out');
  expect(await exportArchives({ files: [file], output })).toMatchObject({
    rows: 5000,
    leftOut: [{ rows: 5000, reason: 'damaged-segment' }],
  });
  expect((await readExported(output, 's')).rows[0]).toMatchObject({ _ts: 20_001n });
});

test('a column or a file key that only one segment in the middle has is not lost', async ({ scratch }) => {
  const shapes = Array.from({ length: 40 }, () => ({ keys: { kept: '1', changing: '1' } }));
  const file = await archiveOf(scratch, {
    columns: pairs(shapes.with(13, { ...shapes[0], columns: ['v', 'rare'] })),
    keys: pairs(shapes.with(13, { keys: { kept: '1', changing: '2' } })),
  });
  const { files } = await exportArchives({ files: [file], output: scratch.path('out') });
  const [columns, keys] = files.map(({ path }) => readFileSync(scratch.path(`out/${path}`)));
  expect(files.map(({ rows }) => rows)).toEqual([80, 80]);
  const rare = [...decode(columns)].flatMap((table) => [...table.getChild('rare')]);
  expect(rare.filter((value) => value !== null)).toEqual([27n, 28n]);
  expect([...readFooter(keys).keys]).toEqual([['kept', '1']]);
});
