import { mkdirSync } from 'node:fs';
import * as cambium from '../../src-main/index.ts';
import { cambium as run } from '../support/command.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { contents } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const sourcesOf = async (file) => (await cambium.info({ file })).sources;

test('labels, metadata and events change, once, and no row does', async ({ scratch }) => {
  const file = scratch.fixture('json-v5', 'a');
  const before = { ...contents(file), sources: null };
  const flags = [
    '--source',
    'host=web-02',
    '--label',
    'arm=b',
    '--metadata',
    'note=x=y',
    '--event',
    'deploy',
    '--at',
    'start+5s',
  ];
  expect((await run(scratch, 'edit', 'a', ...flags, '--remove-metadata', 'producer_version')).stdout).toContain(
    'Set the label arm.',
  );
  expect((await run(scratch, 'edit', 'a', ...flags)).stdout).toContain('Nothing was changed');

  const [first, second] = await sourcesOf(file);
  expect([
    first.labels.has('arm'),
    second.labels.get('arm'),
    second.metadata.get('note'),
    second.metadata.has('producer_version'),
  ]).toEqual([false, 'b', 'x=y', false]);
  expect(second.events).toMatchObject([{ time: JSON_START + 5n * SECOND, description: 'deploy' }]);
  expect({ ...contents(file), sources: null }).toEqual(before);
});

test.for([
  [{ labels: { a: 'b' } }, 'usage', /several sources/],
  [{ metadata: { encoder: 'x' } }, 'usage', /set by the writer/],
  [{ removeMetadata: ['encoder'] }, 'usage', /set by the writer/],
  [{ sources: ['web-01'], removeLabels: ['typo'] }, 'no-match', /No label matches "typo". There is host/],
])('the edit %j is refused', ([change, kind, message], { scratch }) =>
  expectFailure(cambium.edit({ file: scratch.fixture('json-v5'), ...change }), kind, message),
);

test('a stream or a source is dropped with all that belongs to it, and only on agreement', async ({ scratch }) => {
  const file = scratch.fixture('json-v5', 'a');
  expect([
    (await run(scratch, 'drop', 'a', '--stream', 'sensor/00')).status,
    (await run(scratch, 'drop', 'a', '--yes')).status,
  ]).toEqual([2, 2]);
  expect((await run(scratch, 'drop', 'a', '--stream', 'web-01::sensor/00', '--yes')).stdout).toContain(
    'Deleted 100 rows',
  );
  expect(await cambium.drop({ file, sources: ['web-02'] })).toMatchObject({ rows: 200, sources: 1 });
  expect(await sourcesOf(file)).toMatchObject([{ name: 'web-01', streams: [{ name: 'sensor/01' }] }]);
  expect([
    (await cambium.callerNames({ file })).map(({ name }) => name),
    (await cambium.verify({ file })).findings,
  ]).toEqual([['notes'], []]);
});

test("a long table's labels go with it, and never without it", async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  const { name, supports } = (await sourcesOf(file))
    .flatMap(({ streams }) => streams)
    .find((stream) => stream.supports);
  await expectFailure(cambium.drop({ file, streams: [name] }), 'conflict', /Drop both, or neither/);
  expect((await cambium.drop({ file, streams: [supports] })).streams.map(({ stream }) => stream)).toContain(name);
});

test('a folder stands for the archives in it, by their content, but not for the output', async ({ scratch }) => {
  mkdirSync(scratch.path('runs/deeper'), { recursive: true });
  for (const [fixture, name] of [
    ['json-v4', 'runs/a.db'],
    ['json-v5', 'runs/b.dendro'],
    ['json-v5', 'runs/deeper/c.dendro'],
  ])
    scratch.fixture(fixture, name);
  scratch.write('runs/notes.txt', 'some text '.repeat(50));
  const before = scratch.state();
  expect(JSON.parse((await run(scratch, 'info', 'runs', '--json')).stdout).map(({ file }) => file)).toEqual([
    'runs/a.db',
    'runs/b.dendro',
  ]);
  expect(scratch.state()).toEqual(before);
  for (let round = 0; round < 2; round++)
    expect((await run(scratch, 'combine', 'runs', '-o', 'runs/all.dendro', '--force')).stdout).toContain(
      'Combined 2 recordings',
    );
  mkdirSync(scratch.path('empty'));
  expect(await run(scratch, 'compact', 'empty')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('holds no archive'),
  });
});

test('the command for a document whose name looks like a flag names that very document', async ({ scratch }) => {
  const document = { file: scratch.fixture('json-v5'), kind: 'k', name: '-draft' };
  const { uuid } = await cambium.putDocument({ ...document, schema: 'json', body: '{}' });
  const { command } = await cambium.planDeleteDocument({ ...document, ifCurrent: uuid });
  expect(command.replaceAll("'", '')).toContain(`--if-current ${uuid} -- delete k -draft`);
  expect(
    (await run(scratch, 'documents', document.file, '--if-current', uuid, '--', 'delete', 'k', '-draft')).status,
  ).toBe(0);
  expect((await cambium.documentHistory(document)).at(-1).body).toBeNull();
});
