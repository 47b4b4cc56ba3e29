import * as cambium from '../../src-main/index.ts';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { piping } from '../support/command.ts';
import { contents, execute } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { at, built, editing, reading, reopening, writing } from '../support/writing.ts';

const NAME = { kind: 'dashboard', name: 'main' };
const doc = (body, more) => ({ ...NAME, schema: 'd/1', body: JSON.stringify(body), ...more });
const bodiesOf = (revisions) => revisions.map(({ body }) => JSON.parse(body));
const historyOf = (file) => cambium.documentHistory({ file, ...NAME });

/** A schema 5 archive, or a copy of `base` under another source, with these revisions. Null deletes. */
async function revised(scratch, name, base, ...bodies) {
  const file = base ? scratch.copy(base, name) : await built(scratch, {}, { name, schema: 5 });
  execute(file, `UPDATE sources SET uuid = '${name}'`);
  for (const body of bodies)
    await (body === null ? cambium.deleteDocument({ file, ...NAME }) : cambium.putDocument({ file, ...doc(body) }));
  return file;
}

async function combined(scratch, ...files) {
  const output = scratch.path('combined');
  const plan = await cambium.planCombine({ files, output, force: true });
  const { forks } = await cambium.combine({ files, output, force: true });
  expect(plan.forks).toEqual(forks);
  const history = await historyOf(output);
  const bodyOf = (uuid) => JSON.parse(history.find((revision) => revision.uuid === uuid).body);
  return {
    bodies: bodiesOf(history),
    forks: forks.map(({ displaced, current }) => [bodyOf(displaced), bodyOf(current)]),
  };
}

test('C77: revisions pile up, and listings show each current document once', async ({ scratch }) => {
  const file = await revised(scratch, 'a', null, 1, 2);
  for (const name of ['z', 'b']) await cambium.putDocument({ file, ...doc(name, { name }) });
  await cambium.putDocument({ file, ...doc(0, { kind: 'gone' }) });
  await cambium.deleteDocument({ file, ...NAME, kind: 'gone' });

  const [first, second] = await historyOf(file);
  expect([first.supersedes, second.supersedes, second.created % 1_000_000n]).toEqual([null, first.uuid, 0n]);
  expect(bodiesOf(await cambium.documents({ file }))).toEqual(['b', 2, 'z']);
  expect(await cambium.documents({ file, kind: 'gone' })).toEqual([]);
});

test('C78: deleting nothing writes nothing, and a put rolls back with its transaction', async ({ scratch }) => {
  const editor = await editing(await revised(scratch, 'a', null, null, 1, null, null, 2));
  const undone = editor.transaction(async () => {
    await editor.putDocument(doc(3));
    expect(bodiesOf(await editor.documents())).toEqual([3]);
    throw new Error('on second thoughts');
  });
  await expect(undone).rejects.toThrow('on second thoughts');
  const history = await editor.documentHistory(NAME);
  expect([bodiesOf(history), history[2].supersedes]).toEqual([[1, null, 2], history[1].uuid]);
});

test('C79: a conditional write needs the revision that is current, in a copy too', async ({ scratch }) => {
  const original = await revised(scratch, 'a', null, 1, 2);
  const [stale, current] = await historyOf(original);
  const file = scratch.path('copy');
  await cambium.combine({ files: [original], output: file });
  for (const ifCurrent of [stale.uuid, null]) {
    await expectFailure(
      cambium.putDocument({ file, ...doc(9, { ifCurrent }) }),
      'conflict',
      `is at revision ${current.uuid}, not`,
    );
  }
  await expectFailure(cambium.deleteDocument({ file, ...NAME, ifCurrent: stale.uuid }), 'conflict', /is at revision/);
  await cambium.deleteDocument({ file, ...NAME, ifCurrent: current.uuid });
  await cambium.putDocument({ file, ...doc(3, { ifCurrent: null }) });
  expect(bodiesOf(await historyOf(file))).toEqual([1, 2, null, 3]);
});

test('C80: a body is any JSON, and is stored exactly', async ({ scratch }) => {
  const { writer } = await writing(scratch, { schema: 5 });
  for (const fault of [{ kind: '' }, { name: '' }, { schema: '' }, { body: '' }, { kind: 'dendro.x' }, { body: '{' }])
    await expectFailure(writer.putDocument(doc(1, fault)), 'usage', Object.keys(fault)[0]);
  const bodies = ['"\\ud800"', '['.repeat(5000) + ']'.repeat(5000), ' 1.5e-3 '];
  for (const body of bodies) await writer.putDocument(doc(0, { body }));
  expect((await historyOf(scratch.path('a.dendro'))).map(({ body }) => body)).toEqual(bodies);
});

test('C81: copies keep every revision once, and disagreement is refused', async ({ scratch }) => {
  const older = await revised(scratch, 'older', null, 1);
  const file = await revised(scratch, 'a', older, null, 2);
  await cambium.copy({ file, output: scratch.path('exact') });
  await combined(scratch, file, await revised(scratch, 'again', file), older);
  for (const copy of ['exact', 'combined']) expect(await historyOf(scratch.path(copy))).toEqual(await historyOf(file));

  execute(older, "UPDATE documents SET schema = 'other'");
  const request = { files: [file, older], output: scratch.path('out') };
  expect((await cambium.planCombine(request)).blocked.kind).toBe('conflict');
  await expectFailure(cambium.combine(request), 'conflict', /disagree about revision/);
});

test('C82: separate edits of one base fork, and the later input wins', async ({ scratch }) => {
  const base = await revised(scratch, 'base', null, 'base');
  const [a, b] = [await revised(scratch, 'a', base, 'a'), await revised(scratch, 'b', base, 'b')];
  expect(await combined(scratch, a, b)).toEqual({ bodies: ['base', 'a', 'b'], forks: [['a', 'b']] });
  expect((await historyOf(scratch.path('combined'))).map(({ displaced }) => displaced)).toEqual([false, true, false]);
  const deleted = await revised(scratch, 'deleted', base, null);
  expect((await combined(scratch, deleted, a)).forks).toEqual([[null, 'a']]);
  expect((await combined(scratch, a, deleted)).forks).toEqual([['a', null]]);
  expect((await combined(scratch, b, await revised(scratch, 'd', base, 'c', 'd'))).forks).toEqual([['b', 'd']]);
});

test('C83: extending a history, or taking over a deleted name, is no fork', async ({ scratch }) => {
  const base = await revised(scratch, 'base', null, 1);
  expect(await combined(scratch, base, await revised(scratch, 'more', base, 2))).toEqual({ bodies: [1, 2], forks: [] });
  const [deleted, unrelated] = [await revised(scratch, 'deleted', base, null), await revised(scratch, 'new', null, 9)];
  expect(await combined(scratch, deleted, unrelated)).toEqual({ bodies: [1, null, 9], forks: [] });
});

test('C84: schema 4 has no documents, until it is copied forward', async ({ scratch }) => {
  const file = await built(scratch, { s: [1] });
  const before = contents(file);
  expect([await cambium.documents({ file }), (await cambium.deleteDocument({ file, ...NAME })).uuid]).toEqual([
    [],
    null,
  ]);
  await expectFailure(cambium.putDocument({ file, ...doc(1) }), 'unsupported', /schema 4, and documents need schema 5/);
  const files = [file, await revised(scratch, 'five', null, 1)];
  await expectFailure(
    cambium.combine({ files, output: scratch.path('out'), schema: 4 }),
    'unsupported',
    /need schema 5/,
  );
  expect(contents(file)).toEqual(before);

  const writer = await reopening(file);
  await expectFailure(writer.putDocument(doc(1)), 'unsupported', /schema 4/);
  expect((await (await writer.resumeSource(1)).append(at('s', 2))).rows).toBe(1);
  await cambium.combine({ files: [file], output: scratch.path('forward'), schema: 5 });
  expect((await cambium.putDocument({ file: scratch.path('forward'), ...doc(1) })).previous).toBeNull();
});

test('C85: while a writer runs, only it can put, and its puts show at once', async ({ scratch }) => {
  const { file, writer } = await writing(scratch, { schema: 5 });
  await expectFailure(cambium.openEditor(file), 'in-use', /this program has it open/);
  expect(runProgram([...CAMBIUM, 'documents', file, 'put', 'k', 'n', scratch.write('body', '1')])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('another writer is recording'),
  });
  await expectFailure(writer.putDocument(doc(1, { ifCurrent: 'stale' })), 'conflict', /is absent/);
  const put = await writer.putDocument(doc(2));
  expect(await (await reading(file)).documents()).toEqual([put]);
  expect((await writer.deleteDocument(NAME)).supersedes).toBe(put.uuid);
});

test('the command lists, shows, puts and deletes', async ({ scratch }) => {
  const file = await built(scratch, {}, { schema: 5 });
  const documents = (input, ...args) => piping(input, scratch, 'documents', file, ...args);
  expect((await documents('\ufeff{"a": 1}\r\n', 'put', 'k', 'n', '--dry-run')).stdout).toContain('k/n will be added');
  const { uuid } = JSON.parse((await documents('\ufeff{"a": 1}\r\n', 'put', 'k', 'n', '--if-absent', '--json')).stdout);
  expect((await documents('2', 'put', 'k', 'n', '--if-absent')).status).toBe(1);
  expect((await documents('', 'show', 'k', 'n')).stdout).toBe('{"a": 1}\r\n');
  expect((await documents('')).stdout).toMatch(new RegExp(`k +n +json .*${uuid}`));
  expect((await documents('', 'delete', 'k', 'n')).status).toBe(0);
  expect((await documents('', 'history', 'k', 'n')).stdout).toContain('deletion, current');
  expect([
    (await documents('', 'show', 'k', 'n')).status,
    (await documents('', 'show', 'k', 'n', '--revision', uuid)).status,
  ]).toEqual([1, 0]);
  expect((await documents('', 'show', 'k')).status).toBe(2);
});
