import * as cambium from '../../src-main/index.ts';
import { call } from '../../src-main/api/engine.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { append, column, emptyArchive, execute, numbered } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const at = (seconds) => JSON_START + BigInt(seconds) * SECOND;
const streamsOf = async (file) => (await cambium.info({ file })).sources.flatMap(({ streams }) => streams);
const removedIn = async (file) => (await call('timeline', { file })).lanes.flatMap(({ removed }) => removed);

test('undoing a move brings back its rows alone, though the cold archive was merged since', async ({ scratch }) => {
  const [file, cold] = [scratch.path('sample'), scratch.path('cold')];
  await cambium.sample({ output: file });
  const whole = await streamsOf(file);
  const first = await cambium.evict({ files: [file], cold, keep: '30m' });
  const between = [await streamsOf(file), await removedIn(file)];
  const second = await cambium.evict({ files: [file], cold, keep: '15m' });
  await cambium.compact({ files: [cold], full: true });
  const counts = (streams) => streams.map(({ name, first, last, sealedRows }) => [name, first, last, sealedRows]);

  expect((await cambium.restore({ file, cold, move: second.move.id })).rows).toBe(second.rows);
  expect([counts(await streamsOf(file)), await removedIn(file)]).toEqual([counts(between[0]), between[1]]);
  expect((await cambium.restore({ file, cold, move: first.move.id })).rows).toBe(first.rows);
  expect([counts(await streamsOf(file)), await removedIn(file)]).toEqual([counts(whole), []]);
  await expectFailure(cambium.restore({ file, cold, move: 'nope' }), 'no-match', /nope/);
});

test("with a shared cold archive, it brings back none of another copy's rows", async ({ scratch }) => {
  const [whole, part, cold] = [scratch.fixture('json-v4'), scratch.path('part'), scratch.path('cold')];
  await cambium.trim({ file: whole, output: part, from: at(30), streams: ['sensor/00'], wholeSegments: true });
  const before = await streamsOf(part);
  await cambium.evict({ files: [whole], cold, before: at(90) });
  const { move, rows } = await cambium.evict({ files: [part], cold, before: at(60) });
  expect([rows, (await cambium.restore({ file: part, cold, move: move.id })).rows]).toEqual([30, 30]);
  expect(await streamsOf(part)).toEqual(before);
});

test('a move of caller store entries alone can be undone', async ({ scratch }) => {
  const [file, cold] = [emptyArchive(scratch), scratch.path('cold')];
  append(file, 's', numbered(100, 5));
  execute(file, "INSERT INTO caller_rows VALUES (1, 'notes', 1, x'01'), (1, 'notes', 200, x'02')");
  const { rows, move } = await cambium.evict({ files: [file], cold, before: 50n });
  expect([rows, column(file, 'SELECT ts FROM caller_rows')]).toEqual([0, [200n]]);
  await cambium.restore({ file, cold, move: move.id });
  expect(column(file, 'SELECT ts FROM caller_rows ORDER BY ts')).toEqual([1n, 200n]);
});

test('retention cuts the one segment of an import, and an undo makes it whole', async ({ scratch }) => {
  const [file, cold] = [scratch.path('a'), scratch.path('cold')];
  const lines = Array.from({ length: 100 }, (_, n) => `${1_790_000_000 + n},${n}\n`);
  await cambium.importFiles({ inputs: [scratch.write('s.csv', `time,n\n${lines.join('')}`)], output: file });
  const all = (await cambium.rows({ file, stream: 's' })).rows;
  const { rows, move } = await cambium.evict({ files: [file], cold, keep: '9s' });
  const [kept, moved] = await Promise.all([file, cold].map((each) => cambium.rows({ file: each, stream: 's' })));
  expect([rows, moved.rows, kept.rows]).toEqual([90, all.slice(0, 90), all.slice(90)]);
  await cambium.restore({ file, cold, move: move.id });
  expect((await cambium.rows({ file, stream: 's' })).rows).toEqual(all);
});

test("retention on a folder leaves out the folder's cold archive, unless that is named", async ({ scratch }) => {
  const [file, cold] = [scratch.fixture('json-v4'), scratch.path('older.dendro')];
  await cambium.evict({ files: [file], cold, before: at(30) });
  expect((await cambium.evict({ files: [scratch.folder], before: at(60) })).rows).toBe(60);
  expect((await cambium.evict({ files: [cold], before: at(60) })).rows).toBe(60);
});
