import { hash, randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { call } from '../../src-main/api/engine.ts';
import { home } from '../../src-main/archive/user-folders.ts';
import { pastJobs, remembering } from '../../src-main/desktop/past-jobs.ts';
import { execute } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

const run = (name, request) => remembering(name, request, () => call(name, request));
const callsOf = async (file) => (await pastJobs(file)).map((job) => job.call);

/** Tests share a home, so each needs a source that no other has had. */
function recording(scratch, name) {
  const file = scratch.fixture('json-v4', name);
  execute(file, `UPDATE sources SET uuid = '${randomUUID()}'`);
  return file;
}

async function retained(scratch, folder = '') {
  const [file, cold] = [recording(scratch, join(folder, 'a')), scratch.path(folder, 'cold')];
  await run('evict', { files: [file], keep: '50s', cold });
  return { file, cold };
}

test('receipts follow a renamed archive, and name it and its cold archive where they now are', async ({ scratch }) => {
  mkdirSync(scratch.path('old'));
  await retained(scratch, 'old');
  renameSync(scratch.path('old'), scratch.path('new'));
  const file = scratch.path('new/b');
  renameSync(scratch.path('new/a'), file);
  await call('seal', { file });

  const [{ receipt }] = await pastJobs(file);
  expect(receipt).toMatchObject({ cold: scratch.path('new/cold'), streams: [{ file }, { file }] });
  expect((await call('restore', { file, cold: receipt.cold })).rows).toBe(receipt.rows);
});

test('they follow a move to another disk, even if a job there comes first', async ({ scratch }) => {
  const { file, cold } = await retained(scratch);
  mkdirSync(scratch.path('disk'));
  const moved = scratch.copy(file, 'disk/a');
  rmSync(file);
  await run('seal', { file: moved });
  expect(await pastJobs(moved)).toMatchObject([{ call: 'seal' }, { call: 'evict', receipt: { cold } }]);
});

test('a copy, a trim and a cold archive have none of them, even under its name', async ({ scratch }) => {
  const { file, cold } = await retained(scratch);
  const [copy, trimmed] = [scratch.copy(file, 'copy'), scratch.path('trimmed')];
  await run('trim', { file, output: trimmed, from: 'end-5s' });
  expect(await Promise.all([file, copy, trimmed, cold].map(callsOf))).toEqual([['trim', 'evict'], [], ['trim'], []]);
  renameSync(trimmed, file);
  expect(await callsOf(file)).toEqual(['trim']);
  renameSync(cold, file);
  expect(await callsOf(file)).toEqual([]);
});

test('an archive keeps them when it is damaged, but another copied over it does not get them', async ({ scratch }) => {
  const { file } = await retained(scratch);
  writeFileSync(file, 'garbled');
  expect(await callsOf(file)).toEqual(['evict']);
  scratch.copy(recording(scratch, 'other'), 'a');
  expect(await callsOf(file)).toEqual([]);
});

test('those kept by path go to the archive that they are about, and then follow it', async ({ scratch }) => {
  const [file, other, moved] = [recording(scratch, 'a'), recording(scratch, 'other'), scratch.path('b')];
  const folder = join(home, 'receipts', hash('sha256', file).slice(0, 32));
  mkdirSync(folder, { recursive: true });
  for (const [finished, sealed] of [file, other].entries()) {
    const job = { call: 'seal', finished: BigInt(finished), receipt: await call('seal', { file: sealed }) };
    writeFileSync(join(folder, `${finished}-job`), serialize(job));
  }
  expect(await callsOf(file)).toEqual(['seal']);
  renameSync(file, moved);
  expect(await pastJobs(moved)).toMatchObject([{ receipt: { streams: [{ file: moved }, { file: moved }] } }]);
});
