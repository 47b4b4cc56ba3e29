import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { combine, exportArchives, importFiles, info, seal } from '../../src-main/index.ts';
import { ROOT } from '../support/files.ts';
import { rows } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { dendro, generate, python, rezolus, samples, series } from './oracles.ts';

const RECORDINGS = [...samples('.parquet'), ...samples('.rez')].map((path) => [basename(path), path]);

function expectSameAsUpstream(scratch, input, output) {
  const theirs = scratch.path('theirs');
  rezolus('import', input, theirs);
  expect(series(output, {}, '--details')).toEqual(series(theirs, {}, '--details'));
  for (const sql of [
    'SELECT source_id, stream, seq, rows, first_ts, last_ts FROM segments ORDER BY 1, 2, 3',
    'SELECT complete, clock_anchor_wall_ns FROM sources ORDER BY id',
    // Only Cambium names a recording after its file.
    "SELECT sources.id, key, value FROM sources, json_each(metadata) WHERE key != 'cambium.name' ORDER BY 1, 2",
    'SELECT * FROM wal ORDER BY 1, 2, 3',
    'SELECT * FROM clock_offsets ORDER BY 1, 2',
    'SELECT source_id, stream, ts, blob FROM caller_rows ORDER BY 1, 2, 3',
  ])
    expect(rows(output, sql)).toEqual(rows(theirs, sql));
}

test.for(RECORDINGS)("%s imports as Rezolus's own conversion does", async ([, path], { scratch }) => {
  const [input, output] = [scratch.copy(path, 'recording'), scratch.path('ours')];
  const before = scratch.state();
  expect((await importFiles({ inputs: [input], output })).outcome).toBe('done');
  expect(scratch.state()).toEqual({ ...before, ours: expect.any(String) });
  expectSameAsUpstream(scratch, input, output);
});

const TARS = RECORDINGS.filter(([name]) => name === 'v2.rez');

test.for(TARS.flatMap(([, path]) => [110_000, 200_000, 330_000].map((size) => [size, path])))(
  'a tar that is cut at %i bytes imports as of its last manifest',
  async ([size, path], { scratch }) => {
    const [input, output] = [scratch.write('cut.rez', readFileSync(path).subarray(0, size)), scratch.path('ours')];
    expect(await importFiles({ inputs: [input], output })).toMatchObject({
      outcome: 'incomplete',
      notes: [{ code: 'input-cut' }],
    });
    expectSameAsUpstream(scratch, input, output);
    expect((await info({ file: input })).holes).toMatchObject([
      { detail: expect.stringMatching(/cut.rez is not whole/) },
    ]);
    expect((await exportArchives({ files: [input], output: scratch.path('out') })).outcome).toBe('incomplete');
    expect((await combine({ files: [input], output: scratch.path('combined') })).outcome).toBe('incomplete');
  },
);

test.for(RECORDINGS.filter(([name]) => !name.startsWith('cache')))(
  'info, combine and export take %s directly',
  async ([, path], { scratch }) => {
    const [input, twin, theirs, output] = [
      scratch.copy(path, 'a'),
      scratch.copy(path, 'b'),
      scratch.path('theirs'),
      scratch.path('out'),
    ];
    rezolus('import', input, theirs);
    const counts = async (file) =>
      (await info({ file })).sources.map(({ streams }) =>
        streams.map(({ name, sealedRows, liveRows }) => [name, sealedRows, liveRows]),
      );
    expect(await counts(input)).toEqual(await counts(theirs));

    await combine({ files: [input, twin], output });
    expect(series(output)).toEqual(series(theirs));
    await expectFailure(combine({ files: [input, twin], output: input, force: true }), 'output-is-input', /overwrite/);

    const request = { files: [input], output: scratch.path('set'), dataset: true };
    expect((await exportArchives(request)).rows).toBe(
      (await counts(theirs)).flat().reduce((total, [, sealed, live]) => total + sealed + live, 0),
    );
    expect((await exportArchives(request)).rows).toBe(0);
  },
);

test.for([
  ['protocol 7', []],
  ['format 6', [join(ROOT, '.toolchain/timeseries-format-6')]],
])('a timeseries table of %s imports with every row and value', async ([, packages], { scratch }) => {
  const [table, output] = [scratch.path('prices'), scratch.path('out')];
  python('make_tables.py', 'timeseries', table, ...packages);
  const { streams } = await importFiles({ inputs: [table], output });
  expect(streams.map(({ stream }) => stream).sort()).toEqual(['NVDA', 'a/b c']);
  expect(python('same_rows.py', output, `${table}.parquet`)).toEqual({ rows: 12, problems: [] });
  expect(dendro('verify', output)).toMatchObject({ streams: 2 });
  await expectFailure(importFiles({ inputs: [table], into: output }), 'conflict', /6 buckets of 1 h in NVDA/);
});

test("a Parquet file's columns keep their types, names and metadata", async ({ scratch }) => {
  const [input, output] = [scratch.path('typed'), scratch.path('out')];
  python('make_tables.py', 'typed', input);
  await importFiles({ inputs: [input], output, time: 'ts' });
  expect(python('same_rows.py', output, input)).toEqual({ rows: 3, problems: [] });
});

test('Spark, DuckDB, pandas and Polars read every value of a dataset of several archives', async ({ scratch }) => {
  python('make_tables.py', 'typed', scratch.path('typed'));
  await importFiles({ inputs: [scratch.path('typed')], output: scratch.path('imported'), time: 'ts' });
  const archives = [
    generate(scratch.path('narrow'), [], '--streams', 2, '--columns', 1, '--leave-tail'),
    generate(scratch.path('wider'), ['--v4'], '--streams', 1, '--columns', 3),
    scratch.path('imported'),
    ...samples('demo-long.dendro').map((path) => scratch.copy(path)),
  ];
  const output = scratch.path('set');
  await exportArchives({ files: archives.slice(0, 1), output, dataset: true, to: 'start+100s' });
  for (const file of archives) {
    expect((await exportArchives({ files: [file], output, dataset: true })).outcome).toBe('done');
    await seal({ file });
  }
  const { tables, values, problems } = python('read_dataset.py', output, ...archives);
  expect(problems).toEqual([]);
  expect(tables).toBeGreaterThanOrEqual(3);
  expect(values).toBeGreaterThan(10_000);
});
