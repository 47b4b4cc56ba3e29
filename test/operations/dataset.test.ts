import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { field, int64 } from '@uwdata/flechette';
import { exportArchives, planExport, seal } from '../../src-main/index.ts';
import { encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { CAMBIUM } from '../support/cli.ts';
import { SECOND } from '../support/files.ts';
import { readManifest, readParquet } from '../support/parquet.ts';
import { archiveOf } from '../support/segments.ts';
import { append, column, emptyArchive, execute, run } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';

const DAY = 86_400n * SECOND;

function host(scratch, number, rows, stream = 's') {
  const file = emptyArchive(scratch, `host-${number}`);
  run(file, 'UPDATE sources SET uuid = ?', `00000000-0000-4000-8000-00000000000${number}`);
  append(file, stream, rows);
  return file;
}

const add = (scratch, files, more, options) =>
  exportArchives({ files, output: scratch.path('set'), dataset: true, ...more }, options);

/** Checks that the files on disk are the manifest's and have one schema, and returns their rows in time order. */
async function tableIn(scratch, table = 's') {
  const paths = readManifest(scratch.path('set')).files.flatMap((file) =>
    file.table === table ? `set/${file.path}` : [],
  );
  expect(
    Object.keys(scratch.state())
      .filter((name) => name.startsWith(`set/tables/${table}/`) && name.includes('.'))
      .sort(),
  ).toEqual(paths.sort());
  const files = await Promise.all(paths.map((path) => readParquet(readFileSync(scratch.path(path)))));
  for (const { types, names } of files)
    expect({ types, names }).toEqual({ types: files[0].types, names: files[0].names });
  return files.flatMap(({ rows }) => rows).sort((a, b) => Number(a.ts_ns - b.ts_ns));
}

test('rows are partitioned by source and day, under names that every reader takes', async ({ scratch }) => {
  const row = '{"Source":1,"CPU %":2,"cpu_":3,"12":4}';
  await add(scratch, [
    host(
      scratch,
      1,
      [
        [-1n, row],
        [0n, row],
        [DAY - 1n, row],
      ],
      'Sensor/00',
    ),
  ]);
  const folder = 'tables/sensor_00/source=00000000-0000-4000-8000-000000000001';
  expect(readManifest(scratch.path('set')).files).toMatchObject([
    { path: `${folder}/day=1969-12-31/part-00000.parquet`, stream: 'Sensor/00', rows: 1 },
    { path: `${folder}/day=1970-01-01/part-00000.parquet`, rows: 2 },
  ]);
  expect((await tableIn(scratch, 'sensor_00'))[0]).toEqual({
    ts_ns: -1n,
    ts_utc: expect.any(Date),
    c__wall_offset: 0n,
    source_2: 1n,
    cpu_: 2n,
    cpu__2: 3n,
    c_12: 4n,
  });
  const { rows } = await readParquet(readFileSync(scratch.path('set/columns.parquet')));
  expect(rows[2]).toMatchObject({ table: 'sensor_00', column: 'cpu_', original_name: 'CPU %', metadata: '{}' });
});

test('a later run adds only what is new, however the archive was sealed or the range was cut', async ({ scratch }) => {
  const file = host(
    scratch,
    1,
    [1, 2, 3, 4, 5].map((ts) => [ts, `{"v":${ts}}`]),
  );
  await add(scratch, [file], { to: 2n });
  await add(scratch, [file], { from: 4n });
  await seal({ file });
  append(file, 's', [[6, '{"v":6}']]);
  expect(await planExport({ files: [file], output: scratch.path('set'), dataset: true })).toMatchObject({
    rows: 3,
    notes: [{ code: 'already-exported' }],
  });
  expect(await add(scratch, [file, scratch.copy(file, 'copy')])).toMatchObject({ rows: 3, outcome: 'done' });
  expect(await add(scratch, [file])).toMatchObject({ rows: 0, files: [], outcome: 'done' });
  expect((await tableIn(scratch)).map(({ v }) => Number(v))).toEqual([1, 2, 3, 4, 5, 6]);

  rmSync(dirname(scratch.path('set', readManifest(scratch.path('set')).files[0].path)), { recursive: true });
  expect((await add(scratch, [file])).rows).toBe(6);
});

test('a new column reaches the earlier files, and another type gets a column of its own', async ({ scratch }) => {
  await add(scratch, [host(scratch, 1, [[1, '{"a":1,"v":7}']])]);
  const { notes } = await add(scratch, [host(scratch, 2, [[2, '{"v":2.5,"b":"x"}']])]);
  expect(notes.map(({ code }) => code)).toEqual(['files-rewritten', 'columns-renamed']);
  expect(await tableIn(scratch)).toMatchObject([
    { a: 1n, v: 7n, v_2: null, b: null },
    { a: null, v: null, v_2: 2.5, b: 'x' },
  ]);
});

test('hosts export side by side into one folder, and one of them twice', async ({ scratch }) => {
  const files = [1, 2, 3].map((number) => host(scratch, number, [[number, `{"own${number}":${number}}`]]));
  const runs = [...files, files[0]].map((file) =>
    once(spawn(CAMBIUM[0], [CAMBIUM[1], 'export', file, '-o', scratch.path('set'), '--dataset']), 'exit'),
  );
  expect((await Promise.all(runs)).map(([status]) => status)).toEqual([0, 0, 0, 0]);
  expect((await tableIn(scratch)).map(({ own1, own2, own3 }) => [own1, own2, own3])).toEqual([
    [1n, null, null],
    [null, 2n, null],
    [null, null, 3n],
  ]);
});

test('a cancelled run leaves the dataset as it was, and one that crashed while saving is finished', async ({
  scratch,
}) => {
  const file = scratch.fixture('json-v4');
  await add(scratch, [file], { to: 'start+40s' });
  const before = scratch.state();
  await expectFailure(add(scratch, [file], {}, cancellingAt(/Reading|Writing/)), 'cancelled', /Nothing was changed/);
  expect(scratch.state()).toEqual(before);

  const { path } = readManifest(scratch.path('set')).files[0];
  for (const name of ['manifest.json', path]) {
    mkdirSync(dirname(scratch.path('set/.cambium-pending', name)), { recursive: true });
    renameSync(scratch.path('set', name), scratch.path('set/.cambium-pending', name));
  }
  expect((await add(scratch, [file])).rows).toBe(120);
  expect(await tableIn(scratch, 'sensor_00')).toHaveLength(100);
  expect(readManifest(scratch.path('set')).callerStore.reduce((total, { rows }) => total + rows, 0)).toBe(
    Number(column(file, 'SELECT count(*) FROM caller_rows')[0]),
  );
});

test('files that the manifest does not list are not added to', async ({ scratch }) => {
  const files = [host(scratch, 1, [[1, '{}']])];
  await add(scratch, files);
  rmSync(scratch.path('set/manifest.json'));
  await expectFailure(add(scratch, files), 'conflict', /part-00000.parquet is not in the dataset's manifest/);
});

test('a uuid cannot steer a path, and what a dataset lacks is in its manifest', async ({ scratch }) => {
  const file = host(scratch, 1, [[1, '{}']]);
  execute(file, "UPDATE sources SET uuid = '../../x'");
  const { outcome } = await add(scratch, [file, scratch.fixture('foreign-encoder')]);
  const { files, complete, lacking } = readManifest(scratch.path('set'));
  expect({ outcome, complete }).toEqual({ outcome: 'incomplete', complete: false });
  expect(files).toMatchObject([{ path: expect.stringMatching(/^tables\/s\/source=[0-9a-f-]{36}\//) }]);
  expect(lacking.map(({ detail }) => detail).join()).toMatch(/20 rows.*which column is time/);
  expect((await add(scratch, [file])).rows).toBe(0);
});

test('a dataset and a plain export do not share a folder, and runs select the same columns', async ({ scratch }) => {
  const files = [host(scratch, 1, [[1, '{"a":1}']])];
  await add(scratch, files);
  await expectFailure(add(scratch, files, { columns: ['a'] }), 'conflict', /made with every column/);
  await expectFailure(exportArchives({ files, output: scratch.path('set'), force: true }), 'conflict', /dataset/);
  await exportArchives({ files, output: scratch.path('plain') });
  await expectFailure(add(scratch, files, { output: scratch.path('plain') }), 'conflict', /not a dataset's/);
  await expectFailure(add(scratch, files, { output: scratch.folder }), 'conflict', /holds no dataset/);
});

test('a row without a time is refused by name', async ({ scratch }) => {
  const bytes = encode(tableOf([{ field: field('_ts', int64()), values: [1n, null] }], 2));
  const file = await archiveOf(scratch, { s: [{ first: 1n, last: 2n, rows: 2, bytes }] });
  await expectFailure(add(scratch, [file]), 'unsupported', /the column _ts of s has nulls.*Nothing was changed/);
});

test('copies that disagree are refused, in one run or in two, and copies that agree count once', async ({
  scratch,
}) => {
  const [first, same, other] = ['first', 'same', 'other'].map((name) => scratch.fixture('json-v4', name));
  await seal({ file: same });
  execute(other, `UPDATE wal SET row = CAST('{"other":1}' AS BLOB) WHERE stream = 'sensor/00'`);
  await expectFailure(
    add(scratch, [first, other]),
    'conflict',
    /first and .*other disagree about 10 rows of sensor\/00/,
  );
  expect((await add(scratch, [first, same])).rows).toBe(200);
  const before = scratch.state();
  await expectFailure(add(scratch, [other]), 'conflict', /disagree/);
  expect(scratch.state()).toEqual(before);
});
