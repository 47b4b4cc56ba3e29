import { readFileSync, writeFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { call } from '../../src-main/api/engine.ts';
import { readArchive } from '../../src-main/archive/read.ts';
import { CambiumError } from '../../src-main/common/errors.ts';
import { ALL_TIME } from '../../src-main/common/span.ts';
import { Encoders } from '../../src-main/encoders/choose.ts';
import { saveSql, sql } from '../../src-main/index.ts';
import { saveQuery } from '../../src-main/operations/save-query/save-query.ts';
import { unwatchedJob } from '../../src-main/operations/support/job.ts';
import { ArchiveReader } from '../../src-main/queries/archive-reader.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const QUERY = { query: 'SELECT 1', format: 'csv' };

function savingWhile(file, output, meanwhile) {
  const job = { ...unwatchedJob(new Encoders()), step: (step) => step === 'Running the query' && meanwhile() };
  return readArchive(file, (snapshot) =>
    saveQuery(new ArchiveReader(snapshot, job), { ...QUERY, file, output }, ALL_TIME, job),
  );
}

test('a file that takes the name while the query runs is not replaced', async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), scratch.path('out.csv')];
  await expectFailure(
    savingWhile(file, output, () => writeFileSync(output, 'mine')),
    'output-exists',
    /out\.csv/,
  );
  expect(readFileSync(output, 'utf8')).toBe('mine');
});

test('nothing is saved of an archive that changed while it was read without a lock', async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), scratch.path('out.csv')];
  const job = unwatchedJob(new Encoders());
  const confirm = () => {
    throw new CambiumError('changed', 'It changed.');
  };
  const saving = readArchive(file, (snapshot) =>
    saveQuery(new ArchiveReader(Object.assign(snapshot, { confirm }), job), { ...QUERY, file, output }, ALL_TIME, job),
  );
  await expectFailure(saving, 'changed', /It changed/);
  expect(scratch.names()).not.toContain('out.csv');
});

test('not even force makes a folder the output', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  await expectFailure(saveSql({ ...QUERY, file, output: scratch.folder, force: true }), 'usage', /is a folder/);
});

test("files that are named like SQLite's companions of the output are left alone", async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), scratch.path('notes')];
  scratch.write('notes-journal', 'mine');
  await saveSql({ ...QUERY, file, output });
  expect(readFileSync(`${output}-journal`, 'utf8')).toBe('mine');
});

const TYPED = `SELECT 18446744073709551615::UBIGINT AS most, (sum(n) + 1)::DOUBLE AS ratio, sum(n) * 100000000000000000 + 1 AS total,
  'nan'::DOUBLE AS nan, 0.1::FLOAT AS single, 1.50 AS price, '=a	b' AS text, '' AS empty, NULL AS nothing, true AS yes, '\\x00\\xFF'::BLOB AS bytes,
  min(_time) AS "at", min(_time)::TIMESTAMPTZ AS zoned, DATE '2026-04-17' AS day, [1, NULL, 18446744073709551615]::UBIGINT[] AS list,
  {'a "b"': 'nan'::DOUBLE, sum: sum(n) * 100000000000000000 + 1} AS nested, MAP {'k': 'v'} AS labels, INTERVAL 1 MICROSECOND AS step FROM "sensor/00"`;

/** As DuckDB reads it, apart from the code under test. */
async function readBack(path) {
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run("SET TimeZone = 'UTC'");
  const types = await connection.runAndReadAll(`SELECT column_type FROM (DESCRIBE FROM '${path}')`);
  const texts = await connection.runAndReadAll(`SELECT COLUMNS(*)::VARCHAR FROM '${path}'`);
  connection.closeSync();
  return { types: types.getRows().flat(), rows: texts.getRows() };
}

test('Parquet keeps the types and values of a result, whether it is run or was shown', async ({ scratch }) => {
  const request = { file: scratch.fixture('json-v4'), query: TYPED, tz: 'Asia/Tokyo' };
  const [ran, shown] = [scratch.path('ran.parquet'), scratch.path('shown.parquet')];
  const { columns, rows } = await sql(request);
  await saveSql({ ...request, output: ran, format: 'parquet' });
  await call('saveResult', { file: request.file, columns, rows, output: shown, format: 'parquet' });

  const saved = await readBack(ran);
  expect(await readBack(shown)).toEqual(saved);
  expect(columns.map(({ name }, index) => `${name} ${saved.types[index]} ${saved.rows[0][index]}`)).toEqual([
    'most UBIGINT 18446744073709551615',
    'ratio DOUBLE 4951.0',
    'total DECIMAL(38,0) 495000000000000000001',
    'nan DOUBLE nan',
    'single FLOAT 0.1',
    'price DECIMAL(3,2) 1.50',
    'text VARCHAR =a\tb',
    'empty VARCHAR ',
    'nothing "NULL" null',
    'yes BOOLEAN true',
    'bytes BLOB \\x00\\xFF',
    'at TIMESTAMP_NS 2026-09-21 14:13:20.000000001',
    'zoned TIMESTAMP WITH TIME ZONE 2026-09-21 14:13:20+00',
    'day DATE 2026-04-17',
    'list UBIGINT[] [1, NULL, 18446744073709551615]',
    `nested STRUCT("a ""b""" DOUBLE, sum DECIMAL(38,0)) {'a "b"': nan, 'sum': 495000000000000000001}`,
    'labels MAP(VARCHAR, VARCHAR) {k=v}',
    'step VARCHAR 00:00:00.000001',
  ]);
  expect(scratch.names()).toEqual(['json-v4.dendro', 'ran.parquet', 'shown.parquet']);
});

test('a result without rows keeps its columns', async ({ scratch }) => {
  const request = { file: scratch.fixture('json-v4'), query: 'SELECT 1 AS a, true AS b WHERE false' };
  await saveSql({ ...request, output: scratch.path('none.parquet'), format: 'parquet' });
  await saveSql({ ...request, output: scratch.path('none.tsv'), format: 'tsv' });
  expect(await readBack(scratch.path('none.parquet'))).toEqual({ types: ['INTEGER', 'BOOLEAN'], rows: [] });
  expect(readFileSync(scratch.path('none.tsv'), 'utf8')).toBe('a\tb\n');
});

test('a shown result never replaces its archive', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const result = { columns: [{ name: 'a', type: 'INTEGER' }], rows: [[1]], format: 'csv', force: true };
  await expectFailure(call('saveResult', { ...result, file, output: file }), 'output-is-input', /json-v4/);
});
