import { basename } from 'node:path';
import * as cambium from '../../src-main/index.ts';
import { cambium as command } from '../support/command.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { startRecorder } from '../support/recorder.ts';
import { execute, ownCopy } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

test.for([
  ['evict', '--before', 'start+70s', '--yes'],
  ['evict', '--before', 'start+70s', '--cold', 'old'],
  ['compact', '--full', '--yes'],
])('job %# passes over live and damaged archives', async ([name, ...flags], { scratch }) => {
  ownCopy(scratch, 'json-v4', 'good');
  execute(ownCopy(scratch, 'json-v4', 'orphans'), 'PRAGMA foreign_keys = OFF; UPDATE wal SET source_id = 9');
  scratch.write('junk.dendro', 'text');
  const recorder = await startRecorder(ownCopy(scratch, 'json-v4', 'live'));
  const before = scratch.state();
  const outcomes = async (...more) => {
    const { status, stdout } = await command(scratch, name, '.', ...flags, '--json', ...more);
    return [
      status,
      Object.fromEntries(JSON.parse(stdout).archives.map(({ file, outcome }) => [basename(file), outcome])),
    ];
  };
  const expected = { good: 'done', orphans: 'skipped', 'junk.dendro': 'skipped', live: 'skipped' };
  expect(await outcomes('--dry-run')).toEqual([0, expected]);
  expect(await outcomes()).toEqual([3, expected]);
  const after = scratch.state();
  expect(Object.keys(before).filter((file) => after[file] !== before[file])).toEqual(['good']);
  await recorder.kill();
});

test('the newest row may be in a live archive, and a plan holds while that grows', async ({ scratch }) => {
  const files = [ownCopy(scratch, 'json-v4', 'old'), ownCopy(scratch, 'json-v4', 'live')];
  const recorder = await startRecorder(files[1]);
  await recorder.append(500);
  const plan = await cambium.planEvict({ files, keep: '1m', passOver: true });
  expect(plan.cutoff).toBeGreaterThan(JSON_START + 500n * SECOND);
  await recorder.append(5);
  expect(await cambium.evict({ files, keep: '1m', passOver: true, expect: plan.token })).toMatchObject({
    cutoff: plan.cutoff,
    archives: [{ outcome: 'done' }, { outcome: 'skipped', reason: 'live' }],
  });
  await recorder.kill();
});

test('it fails if none can be changed', async ({ scratch }) => {
  for (const name of ['a.dendro', 'b.dendro']) scratch.write(name, 'text');
  await expectFailure(cambium.compact({ files: [scratch.folder] }), 'not-an-archive', /not a dendro archive/);
});

test('a restore of a folder goes on past a live archive', async ({ scratch }) => {
  const files = ['a', 'b'].map((name) => ownCopy(scratch, 'json-v4', name));
  await cambium.evict({ files, before: 'start+70s', cold: scratch.path('old') });
  const recorder = await startRecorder(files[0]);
  expect(await command(scratch, 'restore', '.', '--cold', 'old')).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/^Restored/),
    stderr: expect.stringMatching(/a is in use/),
  });
  await recorder.kill();
});
