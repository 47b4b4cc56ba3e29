import { linkSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { copy, info, planCopy } from '../../src-main/index.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { column, contents, execute } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

test('a copy of a live archive is one file with every row, and the recorder carries on', async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v5'), scratch.path('copy')];
  execute(file, "CREATE TABLE later (x); INSERT INTO later VALUES ('kept')");
  const recorder = await startRecorder(file);
  await recorder.append(20);
  expect(await copy({ file, output })).toMatchObject({ rows: 420, outcome: 'done' });
  expect(scratch.names().filter((name) => name.startsWith('copy'))).toEqual(['copy']);
  await recorder.append(0);
  await recorder.kill();
  expect(contents(output)).toEqual(contents(file));
});

test('a copy is in WAL mode, whatever its original is in', async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), scratch.path('copy')];
  execute(file, 'PRAGMA journal_mode = DELETE');
  await copy({ file, output });
  expect([file, output].flatMap((each) => column(each, 'PRAGMA journal_mode'))).toEqual(['delete', 'wal']);
});

test('a damaged archive is still copied, and the receipt says that it is damaged', async ({ scratch }) => {
  const bytes = readFileSync(scratch.fixture('json-v4'));
  const [root] = column(
    scratch.path('json-v4.dendro'),
    "SELECT rootpage FROM sqlite_schema WHERE name = 'clock_offsets'",
  );
  const file = scratch.write('damaged', bytes.fill(0xff, (Number(root) - 1) * 4096, Number(root) * 4096));
  expect(await copy({ file, output: scratch.path('copy') })).toMatchObject({
    outcome: 'incomplete',
    notes: [{ title: 'damaged is damaged.' }],
  });
});

test('an output that is an input under any name is refused, even by force', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  symlinkSync(file, scratch.path('symbolic'));
  linkSync(file, scratch.path('hard'));
  symlinkSync(scratch.folder, scratch.path('here'));
  const before = readFileSync(file);
  for (const output of [
    file,
    `${file}-wal`,
    `${file}-WAL`,
    ...['symbolic', 'hard', 'hard-shm', 'here/json-v4.dendro', 'here/json-v4.dendro-journal'].map((name) =>
      scratch.path(name),
    ),
  ]) {
    await expectFailure(
      copy({ file, output, force: true }),
      'output-is-input',
      /would overwrite the input json-v4.dendro/,
    );
  }
  expect(readFileSync(file)).toEqual(before);
  expect(scratch.names()).toEqual(['hard', 'here', 'json-v4.dendro', 'symbolic']);
});

test('an existing output is replaced only by force, and its -wal goes with it', async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), await crash(scratch.fixture('json-v5', 'old'), 3)];
  expect((await planCopy({ file, output })).blocked.kind).toBe('output-exists');
  await expectFailure(copy({ file, output }), 'output-exists', /already exists/);
  await copy({ file, output, force: true });
  expect(scratch.names()).toEqual(['json-v4.dendro', 'old']);
  expect((await info({ file: output })).sources).toMatchObject([{ name: 'db-01' }]);
});

test('an output that a recorder is writing is not replaced', async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), scratch.fixture('json-v5')];
  const recorder = await startRecorder(output);
  await expectFailure(copy({ file, output, force: true }), 'in-use', /json-v5.dendro is in use/);
  await recorder.kill();
});

test('an output must be a file in a folder that exists', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  mkdirSync(scratch.path('folder'));
  await expectFailure(
    copy({ file, output: scratch.path('nowhere/copy') }),
    'not-found',
    /folder .*nowhere does not exist/,
  );
  await expectFailure(copy({ file, output: scratch.path('folder'), force: true }), 'usage', /is a folder/);
});
