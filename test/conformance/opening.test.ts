// Detection and set-up. In these files, C and H numbers name dendro's pinned behaviours and its known hazards:
// docs/contributing.md says where Cambium differs on purpose.

import { readFileSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';
import { createToAppend, openToAppend } from '../../src-main/archive/append.ts';
import { explain, isRetryable } from '../../src-main/archive/failures.ts';
import * as cambium from '../../src-main/index.ts';
import { runProgram } from '../support/cli.ts';
import { column, execute, rows } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { at, built, editing, reading, reopening, stored, writing } from '../support/writing.ts';

const UUID_4 = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
const stampsOf = (bytes) => [Buffer.from(bytes).toString('latin1', 68, 72), Buffer.from(bytes).readUInt32BE(60)];
/** In another process, since reading the file here would drop this one's locks. */
const headerOf = (file) => runProgram(['head', '-c', '100', file], { encoding: 'buffer' }).stdout;
const pragma = (file, name) => column(file, `PRAGMA ${name}`)[0];

test('C1, H3, H9: an archive is stamped and in WAL mode from its first moment, and so are its copies', async ({
  scratch,
}) => {
  const { file } = await writing(scratch);
  await cambium.copy({ file, output: scratch.path('copy') });
  const image = scratch.write('image', await (await reading(file)).toBytes());
  const editor = await cambium.createEditor(undefined, { schema: 5 });
  const made = scratch.write('made', await editor.toBytes());
  await editor.close();

  for (const [path, schema] of [
    [file, 4],
    [scratch.path('copy'), 4],
    [image, 4],
    [made, 5],
  ]) {
    expect(stampsOf(headerOf(path))).toEqual(['dend', schema]);
    expect(['page_size', 'auto_vacuum', 'journal_mode'].map((name) => pragma(path, name))).toEqual([4096n, 2n, 'wal']);
  }
  await expectFailure(cambium.createWriter(image), 'output-exists', /image already exists/);
});

test('H9: the empty file that a kill can leave is created over, but a lone -wal is not', async ({ scratch }) => {
  scratch.write('a.dendro', '');
  expect((await writing(scratch)).source.id).toBe(1);
  scratch.write('b-wal', 'rows');
  await expectFailure(cambium.createWriter(scratch.path('b')), 'output-exists', /b-wal holds rows/);
});

test('C2, H4, H10: a writer is durable and bounds its -wal, whatever the page size', async ({ scratch }) => {
  const file = scratch.path('a');
  (await createToAppend(file, 4, 0)).close();
  const settingsOf = async (...names) => {
    const editor = await openToAppend(file, 0);
    const values = names.map((name) => Number(editor.db.pragma(name)));
    editor.close();
    return values;
  };
  expect(await settingsOf('synchronous', 'wal_autocheckpoint', 'cache_size')).toEqual([2, 1024, -16384]);
  expect(await settingsOf('journal_size_limit', 'fullfsync', 'checkpoint_fullfsync')).toEqual([4194304, 1, 1]);
  execute(file, 'PRAGMA journal_mode = DELETE; PRAGMA page_size = 8192; VACUUM');
  expect(await settingsOf('page_size', 'wal_autocheckpoint')).toEqual([8192, 512]);
  expect(pragma(file, 'journal_mode')).toBe('wal');
});

test('H4: the -wal shrinks again after a large commit', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  await source.append([{ stream: 's', ts: 1n, data: new Uint8Array(20e6) }]);
  expect(statSync(`${file}-wal`).size).toBeGreaterThan(20e6);
  await source.append(at('s', 2));
  expect(statSync(`${file}-wal`).size).toBeLessThanOrEqual(4 * 2 ** 20);
});

const OPENERS = [
  (file) => cambium.openReader(file),
  (file) => cambium.openReader(readFileSync(file)),
  (file) => cambium.openEditor(file),
  (file) => cambium.openWriter(file),
];

test('C3: schemas 4 and 5 open in every way, and others in none', async ({ scratch }) => {
  for (const open of OPENERS) {
    for (const fixture of ['json-v4', 'json-v5']) await (await open(scratch.fixture(fixture))).close();
    for (const version of [3, 6]) {
      const file = scratch.fixture('json-v5', `v${version}`);
      execute(file, `PRAGMA user_version = ${version}`);
      await expectFailure(open(file), 'unsupported', `has schema ${version}, but Cambium reads 4 and 5`);
    }
  }
});

test('C4: other files are refused, and left exactly as they were', async ({ scratch }) => {
  const files = [scratch.write('text', 'some text '.repeat(50)), scratch.write('short', 'hello')];
  for (const [name, id] of [
    ['unstamped', 0],
    ['foreign', 7],
  ]) {
    files.push(scratch.fixture('json-v4', name));
    execute(files.at(-1), `PRAGMA journal_mode = DELETE; PRAGMA application_id = ${id}`);
  }
  execute(scratch.path('bare'), 'PRAGMA user_version = 4');
  const before = scratch.state();
  for (const file of [...files, scratch.path('bare')]) {
    for (const open of OPENERS) await expectFailure(open(file), 'not-an-archive', /not a dendro archive/);
  }
  expect(scratch.state()).toEqual(before);
});

test("H18: refusing another program's crashed database does not checkpoint it", async ({ scratch }) => {
  const db = new Database(scratch.path('live'));
  db.exec('PRAGMA journal_mode = WAL; CREATE TABLE theirs (x)');
  for (const suffix of ['', '-wal', '-shm'])
    runProgram(['cp', scratch.path(`live${suffix}`), scratch.path(`a${suffix}`)]);
  db.close();
  const before = scratch.state();
  for (const open of [cambium.openEditor, cambium.openWriter])
    await expectFailure(open(scratch.path('a')), 'not-an-archive', /SQLite file/);
  expect(scratch.state()).toEqual(before);
});

test('H19: the bundled SQLite is 3.54 or later', ({ scratch }) => {
  const [major, minor] = column(scratch.path('any'), 'SELECT sqlite_version()')[0].split('.').map(Number);
  expect(major * 1000 + minor).toBeGreaterThanOrEqual(3054);
});

test('C5: each source has a uuid of its own, and one without gets one in a copy', async ({ scratch }) => {
  const { file, writer, source } = await writing(scratch);
  const [second, named] = [await writer.addSource(), await writer.addSource({ uuid: 'mine' })];
  expect([source.uuid, second.uuid, named.uuid]).toEqual([
    expect.stringMatching(UUID_4),
    expect.stringMatching(UUID_4),
    'mine',
  ]);
  expect(second.uuid).not.toBe(source.uuid);
  await expectFailure(writer.addSource({ uuid: 'mine' }), 'conflict', /already has a source with the uuid mine/);
  await writer.close();

  execute(file, 'ALTER TABLE sources DROP COLUMN uuid');
  expect((await cambium.info({ file })).sources.map(({ uuid }) => uuid)).toEqual([null, null, null]);
  await cambium.combine({ files: [file, scratch.copy(file, 'twin')], output: scratch.path('both') });
  expect(new Set(column(scratch.path('both'), 'SELECT uuid FROM sources')).size).toBe(6);
});

test('C6: only failures that may pass are tried again', () => {
  const failure = (code) => explain(Object.assign(new Error('x'), { code: `SQLITE_${code}` }), 'a');
  const passing = ['BUSY', 'BUSY_SNAPSHOT', 'LOCKED', 'FULL', 'IOERR_FSYNC', 'NOMEM', 'INTERRUPT', 'SCHEMA'];
  const lasting = ['CORRUPT', 'READONLY', 'MISUSE', 'NOTADB', 'CONSTRAINT_PRIMARYKEY'];
  expect([...passing, ...lasting].filter((code) => isRetryable(failure(code)))).toEqual(passing);
  expect(failure('CONSTRAINT_PRIMARYKEY')).toMatchObject({
    kind: 'conflict',
    cause: { code: 'SQLITE_CONSTRAINT_PRIMARYKEY' },
  });
});

test('H8: adding and resuming a source are each whole or nothing', async ({ scratch }) => {
  const file = await built(scratch, { s: [1] });
  execute(
    file,
    `UPDATE sources SET complete = 1;
     ALTER TABLE sources ADD COLUMN last_step CONSTRAINT no CHECK (heartbeat IS NULL)`,
  );
  const before = rows(file, 'SELECT * FROM sources');
  const writer = await reopening(file);
  await expectFailure(writer.addSource(), 'conflict', /refused the change: CHECK constraint failed: no/);
  await expectFailure(writer.resumeSource(1), 'conflict', /refused the change: CHECK constraint failed: no/);
  expect(rows(file, 'SELECT * FROM sources')).toEqual(before);
});

test('H12: a seq beyond the safe integers is refused', async ({ scratch }) => {
  const file = await built(scratch, { s: [[1]] });
  const editor = await editing(file);
  const next = { bytes: Buffer.from('2'), rows: 1, first: 2n, last: 2n };
  for (const seq of [2 ** 63, -1]) await expectFailure(editor.addSegment(1, 's', next, { seq }), 'usage', /seq/);
  await editor.close();
  execute(file, 'UPDATE segments SET seq = 9223372036854775807');
  await expectFailure((await reopening(file)).resumeSource(1), 'damaged', /plausible/);
  expect(stored(file).segments).toEqual(['1']);
});
