import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import * as cambium from '../../src-main/index.ts';
import { cambium as command } from '../support/command.ts';
import { IS_WINDOWS, SECOND } from '../support/files.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { execute, ownCopy } from '../support/sql.ts';
import { samplesIn, steadyRecording } from '../support/thinning.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const THINNING = { thinAfter: '1d', every: '1m' };

const maintain = (scratch, policy) => cambium.maintain({ folders: [scratch.folder], ...policy });
const byName = ({ archives }) =>
  Object.fromEntries(archives.map(({ file, outcome, reason }) => [basename(file), `${outcome}: ${reason}`]));
const rowsOf = async (file) =>
  (await cambium.info({ file })).sources
    .flatMap(({ streams }) => streams)
    .reduce((rows, { sealedRows, liveRows }) => rows + sealedRows + liveRows, 0);
/** The age, now, of a recording's row at that second. */
const ageOf = (second) => BigInt(Date.now()) * 1_000_000n - BigInt(second) * SECOND;

test('does what it can of a troubled tree, names the rest, and then has nothing more to do', async ({ scratch }) => {
  mkdirSync(scratch.path('deep/er'), { recursive: true });
  await steadyRecording(scratch, 'deep/er/old');
  await cambium.sign({ file: await steadyRecording(scratch, 'signed.dendro') });
  await cambium.evict({ files: [await steadyRecording(scratch, 'moved')], cold: scratch.path('kept'), before: 'end' });
  execute(await steadyRecording(scratch, 'damaged.dendro'), "UPDATE segments SET bytes = 'x' WHERE seq = 1");
  execute(scratch.fixture('json-v5', 'finished.dendro'), 'UPDATE sources SET complete = 1');
  await crash(scratch.fixture('json-v4', 'crashed.dendro'), 5);
  const recorder = await startRecorder(scratch.fixture('json-v4', 'live.dendro'));
  await recorder.append(1);
  scratch.write('junk.dendro', 'text');
  scratch.write('notes.txt', 'text');
  const [before, crashedRows] = [scratch.state(), await rowsOf(scratch.path('crashed.dendro'))];

  const plan = await cambium.planMaintain({ folders: [scratch.folder], ...THINNING });
  expect(scratch.state()).toEqual(before);
  const receipt = await maintain(scratch, THINNING);
  expect(byName(receipt)).toMatchObject({
    old: 'done: Thinned 300 rows to 1 min.',
    'crashed.dendro': expect.stringMatching(/^done: Folded in its -wal/),
    'finished.dendro': expect.stringMatching(/^done: Sealed 40 rows/),
    'live.dendro': 'skipped: live',
    'signed.dendro': expect.stringMatching(/^skipped: It is signed/),
    'damaged.dendro': expect.stringMatching(/^skipped: Segment 1 is damaged/),
    'junk.dendro': expect.stringMatching(/^skipped: .* not a dendro archive/),
    kept: 'unchanged: It is a cold archive.',
  });
  expect(plan.archives.map(({ outcome }) => outcome)).toEqual(receipt.archives.map(({ outcome }) => outcome));
  expect(byName(plan).old).toBe('done: 300 rows will be thinned to 1 min.');
  expect(await rowsOf(scratch.path('crashed.dendro'))).toBe(crashedRows);
  const after = scratch.state();
  for (const name of [
    'signed.dendro',
    'damaged.dendro',
    'junk.dendro',
    'notes.txt',
    'kept',
    'live.dendro',
    'live.dendro-wal',
  ])
    expect(after[name], name).toBe(before[name]);
  expect(Object.keys(after)).toEqual(Object.keys(before).filter((name) => !name.startsWith('crashed.dendro-')));

  const again = await command(scratch, 'maintain', '.', '--thin-after', '1d', '--every', '1m', '--yes');
  expect(again).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/^No archive was changed[^]*signed too \(--sign\)/),
  });
  expect(scratch.state()).toEqual(after);
  await recorder.kill();
});

test('a live archive alone is no fault, and deleting needs consent', async ({ scratch }) => {
  const file = await steadyRecording(scratch);
  const recorder = await startRecorder(scratch.fixture('json-v4'));
  expect((await command(scratch, 'maintain', '.', '--keep', '1d')).status).toBe(2);
  expect(await rowsOf(file)).toBe(300);
  expect((await command(scratch, 'maintain', '.', '--keep', '1d', '--yes')).status).toBe(0);
  expect(await rowsOf(file)).toBe(0);
  await recorder.kill();
});

test('rows that have lost their anchor stay, and keep nothing else from being done', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth', 'a');
  execute(file, 'UPDATE sources SET complete = 1');
  const rows = await rowsOf(file);
  const receipt = await maintain(scratch);
  expect([receipt.outcome, byName(receipt).a, await rowsOf(file)]).toEqual([
    'done',
    expect.stringMatching(/^done: Sealed .* Some unsealed rows cannot be read, and stay as they are/),
    rows,
  ]);
});

test('pins and consumers hold rows back, and it says so', async ({ scratch }) => {
  const [pinned, followed] = [await steadyRecording(scratch, 'pinned'), await steadyRecording(scratch, 'followed')];
  await cambium.edit({ file: pinned, pin: { from: 120n * SECOND, reason: 'outage' } });
  await Array.fromAsync(await cambium.follow(followed, { name: 'c', limit: 1 }), ({ ack }) => ack());
  const policy = { keep: '1d', removeEmpty: true, ...THINNING };
  expect(byName(await maintain(scratch, policy))).toEqual({
    pinned: expect.stringMatching(/^done: Deleted 120 rows.* A pin holds back old rows/),
    followed: expect.stringMatching(/A consumer has yet to read/),
  });
  expect([await rowsOf(pinned), await rowsOf(followed)]).toEqual([180, 300]);
  await cambium.forgetConsumer({ file: followed, name: 'c' });
  expect(byName(await maintain(scratch, policy)).followed).toMatch(/^removed/);
  expect(scratch.names()).toEqual(['pinned', 'pinned-lock']);
});

test('signs its changes if asked', async ({ scratch }) => {
  const file = await steadyRecording(scratch);
  await cambium.sign({ file });
  expect(byName(await maintain(scratch, { ...THINNING, signs: true }))['a.dendro']).toMatch(/^done: Thinned/);
  expect(await cambium.verify({ file })).toMatchObject({ sound: true });
});

test('a cold folder gets every sample, is not maintained itself, and restores', async ({ scratch }) => {
  mkdirSync(scratch.path('host'));
  const file = await steadyRecording(scratch, 'host/a.dendro');
  const before = await samplesIn(file);
  const flags = ['--thin-after', '1d', '--every', '1m', '--cold', 'cold'];
  expect((await command(scratch, 'maintain', '.', ...flags)).status).toBe(0);
  expect(byName(await maintain(scratch, { keep: '1d', cold: scratch.path('cold') }))).toEqual({
    'a.dendro': expect.stringMatching(/^done: Moved/),
  });
  expect(byName(await maintain(scratch, { keep: '1d', maxSize: '1kB' }))['a.cold.dendro']).toMatch(/^unchanged/);
  expect(readdirSync(scratch.path('cold/host'))).toEqual(['a.cold.dendro']);
  expect((await command(scratch, 'restore', '.', '--cold', 'cold')).stderr).toMatch(/subfolders.*--recursive/);
  expect((await command(scratch, 'restore', '.', '--recursive', '--cold', 'cold')).status).toBe(0);
  expect(await samplesIn(file)).toEqual(before);

  await maintain(scratch, { keep: '1d', cold: scratch.path('cold'), removeEmpty: true });
  await steadyRecording(scratch, 'other.dendro');
  expect(await command(scratch, 'restore', '.', '--recursive', '--cold', 'cold')).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/a\.cold\.dendro came from/),
  });
});

test('a size takes the oldest rows of all first, and emptied files go only when asked', async ({ scratch }) => {
  const minutesFrom = (start) => Array.from({ length: 20 }, (_, minute) => start + 60 * minute);
  const newer = await steadyRecording(scratch, 'a', minutesFrom(10_000));
  const older = await steadyRecording(scratch, 'b', minutesFrom(0));
  await maintain(scratch);
  const maxSize = statSync(newer).size + 1000;
  const { archives } = await cambium.planMaintain({ folders: [scratch.folder], maxSize, removeEmpty: true });
  expect(archives.map(({ outcome }) => outcome)).toEqual(['unchanged', 'removed']);
  await maintain(scratch, { keep: ageOf(5000) });
  expect([existsSync(older), await rowsOf(older)]).toEqual([true, 0]);
  await steadyRecording(scratch, 'c', minutesFrom(0));
  expect((await maintain(scratch, { maxSize, removeEmpty: true })).outcome).toBe('done');
  expect([scratch.names(), await rowsOf(newer)]).toEqual([['a', 'a-lock'], 1200]);
});

test('a dry run gives no figures that an earlier step would make untrue', async ({ scratch }) => {
  await steadyRecording(scratch, 'a', [0, 60, 1e9, 1e9 + 60]);
  const planned = async (policy) => byName(await cambium.planMaintain({ folders: [scratch.folder], ...policy })).a;
  expect(await planned({ keep: '1d', ...THINNING })).toBe('done: 240 rows will be deleted for good.');
  expect(await planned({ keep: ageOf(5e8), ...THINNING })).toBe(
    'done: 120 rows will be deleted for good. The old rows that remain will be thinned.',
  );
});

test.skipIf(IS_WINDOWS)('follows no link', async ({ scratch }) => {
  mkdirSync(scratch.path('tree'));
  symlinkSync(ownCopy(scratch, 'json-v4'), scratch.path('tree/link.dendro'));
  symlinkSync(scratch.folder, scratch.path('tree/up'));
  expect((await cambium.maintain({ folders: [scratch.path('tree')], keep: '1s' })).archives).toEqual([]);
});

test("a policy file's keys may be spelled as flags, its cold folder lies beside it, and the request counts over it", async ({
  scratch,
}) => {
  const file = await steadyRecording(scratch);
  const policy = scratch.write(
    'policy.json',
    '\ufeff{"thin-after": "1d",\r\n"every": "10s", "cold": "old", "keep": null}',
  );
  await maintain(scratch, { policy, every: '1m' });
  expect((await cambium.info({ file })).sources[0].thinned).toMatchObject([{ every: 60n * SECOND }]);
  expect(await rowsOf(scratch.path('old/a.cold.dendro'))).toBe(300);
});

test.for([
  ['{"keep": "1d",}', /must be JSON/],
  ['{"kept": "1d"}', /has the key "kept"/],
  ['{"keep": 90}', /keep cannot be read/],
  ['{"maxSize": 50}', /Give it a unit/],
  ['{"keep": "90"}', /90|keep/],
  ['{"keep": "1d", "keep": "90d"}', /keep/],
  ['{"every": "1m"}', /needs both/],
])('the policy %s is refused', async ([text, message], { scratch }) => {
  const file = await steadyRecording(scratch);
  await expectFailure(maintain(scratch, { policy: scratch.write('policy.json', text) }), 'usage', message);
  expect(await rowsOf(file)).toBe(300);
});
