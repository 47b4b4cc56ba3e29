import { readFileSync, writeFileSync } from 'node:fs';
import { readArchive } from '../../src-main/archive/read.ts';
import { CambiumError } from '../../src-main/common/errors.ts';
import { ALL_TIME } from '../../src-main/common/span.ts';
import { Encoders } from '../../src-main/encoders/choose.ts';
import { saveSql } from '../../src-main/index.ts';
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
