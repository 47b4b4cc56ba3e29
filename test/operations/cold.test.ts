import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import * as cambium from '../../src-main/index.ts';
import { CAMBIUM, canMount, OWN_MOUNTS, runProgram } from '../support/cli.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { archiveOf, pairs, parquetSegment } from '../support/segments.ts';
import { append, column, contents, emptyArchive, execute, numbered, rows } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';
import { built, stored } from '../support/writing.ts';

const at = (seconds) => JSON_START + BigInt(seconds) * SECOND;
const sorted = (file) =>
  Object.fromEntries(Object.entries(contents(file)).map(([table, held]) => [table, held.map(String).sort()]));
const rowsIn = async (file) =>
  (await cambium.info({ file })).sources
    .flatMap(({ streams }) => streams)
    .reduce((total, each) => total + each.sealedRows + each.liveRows, 0);

async function run(name, request) {
  const plan = await cambium[`plan${name[0].toUpperCase()}${name.slice(1)}`](request);
  const receipt = await cambium[name]({ ...request, expect: plan.token });
  expect(receipt.streams).toEqual(plan.streams);
  return { ...receipt, permanent: plan.permanent };
}

test.for(['json-v4', 'json-v5', 'foreign-encoder', 'rezolus-synth'])(
  '%s is exactly as it was after two moves and a restore',
  async (fixture, { scratch }) => {
    const [file, cold] = [scratch.fixture(fixture), scratch.path('cold')];
    const before = sorted(file);
    const moves = [
      await run('evict', { files: [file], cold, before: fixture.startsWith('json') ? at(45) : 'start+25s' }),
      await run('evict', { files: [file], cold, keep: '0s' }),
    ];
    expect(moves[0]).toMatchObject({ permanent: false, headline: expect.stringContaining('to cold') });
    expect(
      (await cambium.verify({ file: cold, deep: true })).findings.filter(({ level }) => level === 'error'),
    ).toEqual([]);
    const coldBefore = contents(cold);

    expect((await run('restore', { file, cold })).rows).toBe(moves[0].rows + moves[1].rows);
    expect(sorted(file)).toEqual(before);
    expect((await run('restore', { file, cold })).rows).toBe(0);
    expect([sorted(file), contents(cold)]).toEqual([before, coldBefore]);
  },
);

test('unsealed rows stay, are sealed first, or go along, and come back though more were sealed meanwhile', async ({
  scratch,
}) => {
  const original = emptyArchive(scratch);
  append(original, 's', numbered(0, 10));
  append(original, 'old', numbered(0, 3));
  for (const [unsealed, moved, live] of [
    ['keep', 0, 13],
    ['seal', 8, 0],
    ['drop', 8, 5],
  ]) {
    const [file, cold] = [scratch.copy(original, unsealed), scratch.path(`${unsealed}.cold`)];
    expect(await run('evict', { files: [file], cold, before: 5n, unsealed })).toMatchObject({
      rows: moved,
      unsealedRows: moved,
    });
    expect(column(file, 'SELECT count(*) FROM wal')).toEqual([BigInt(live)]);
    if (moved === 0) continue;
    await cambium.seal({ file });
    await run('restore', { file, cold });
    expect([await rowsIn(file), (await cambium.verify({ file, deep: true })).findings]).toEqual([13, []]);
  }
});

test('a restore renumbers segments into time order, with their indexes', async ({ scratch }) => {
  const indexed = (first) => parquetSegment(first, 2, { index: Buffer.from(String(first)) });
  const [file, cold] = [await archiveOf(scratch, { s: [1, 3, 5, 7].map(indexed) }), scratch.path('cold')];
  await cambium.evict({ files: [file], cold, before: 5n });
  execute(
    file,
    'PRAGMA foreign_keys = OFF; UPDATE segments SET seq = seq - 2; UPDATE segment_indexes SET seq = seq - 2',
  );
  expect((await run('restore', { file, cold, from: 3n })).rows).toBe(2);
  await run('restore', { file, cold });
  const sql =
    'SELECT first_ts, CAST(segment_indexes.bytes AS TEXT) FROM segments JOIN segment_indexes USING (seq) ORDER BY seq';
  expect(rows(file, sql)).toEqual([1n, 3n, 5n, 7n].map((first) => [first, String(first)]));
});

test('rows that disagree stop a move, and a restore until one side is preferred', async ({ scratch }) => {
  const [file, cold] = [emptyArchive(scratch), scratch.path('cold')];
  const request = { files: [file], cold, before: 9n, unsealed: 'drop' };
  append(file, 's', [[1, '{"n":1}']]);
  await cambium.evict(request);
  append(file, 's', [[1, '{"n":2}']]);
  expect((await cambium.planEvict(request)).blocked.kind).toBe('conflict');
  await expectFailure(cambium.evict(request), 'conflict', /disagree about 1 row of s.*Nothing was changed/);
  await expectFailure(cambium.restore({ file, cold }), 'conflict', /--prefer/);
  expect((await run('restore', { file, cold, prefer: [cold] })).permanent).toBe(true);
  expect(column(file, 'SELECT CAST(row AS TEXT) FROM wal')).toEqual(['{"n":1}']);
});

test('an unfit cold archive is refused before any row leaves', async ({ scratch }) => {
  const file = await built(scratch, { s: [[1], [2]] });
  const evict = (cold) => cambium.evict({ files: [file], cold, before: 2n });
  await expectFailure(evict(file), 'output-is-input', /its own cold archive/);
  for (const suffix of ['-wal', '-shm', '-journal'])
    await expectFailure(evict(file + suffix), 'output-is-input', /its own cold archive/);
  await expectFailure(evict(scratch.write('notes', 'some text '.repeat(20))), 'not-an-archive', /notes/);
  await expectFailure(evict(scratch.path('absent/cold')), 'not-found', /does not exist/);
  await expectFailure(
    cambium.restore({ file, cold: scratch.fixture('json-v4') }),
    'no-match',
    /holds no source of a.dendro/,
  );
  execute(file, 'UPDATE sources SET uuid = NULL');
  await expectFailure(evict(scratch.path('cold')), 'unsupported', /has no uuid/);
  expect(stored(file).segments).toEqual(['1', '2']);
});

test('cancelled or killed at any moment, a move loses nothing, and finishes without duplicates', async ({
  scratch,
}) => {
  const original = await archiveOf(scratch, { s: pairs(Array(1500).fill({})) });
  const finish = async (file, cold) => {
    const held = [file, cold].filter(existsSync).flatMap((each) => column(each, 'SELECT first_ts FROM segments'));
    expect(new Set(held).size).toBe(1500);
    await cambium.evict({ files: [file], cold, before: 2001n });
    expect([await rowsIn(file), await rowsIn(cold)]).toEqual([1000, 2000]);
  };
  for (const [round, step] of [/Saving/, /Checking cold/].entries()) {
    const [file, cold] = [scratch.copy(original, `cancelled-${round}`), scratch.path(`cold-${round}`)];
    await cambium
      .evict({ files: [file], cold, before: 2001n }, cancellingAt(step))
      .catch(({ kind }) => expect(kind).toBe('cancelled'));
    await finish(file, cold);
  }
  for (const wait of [0, 40, 120, 300]) {
    const [file, cold] = [scratch.copy(original, `killed-${wait}`), scratch.path(`cold-after-${wait}`)];
    if (wait > 100) await cambium.evict({ files: [file], cold, before: 11n });
    const child = spawn(CAMBIUM[0], [CAMBIUM[1], 'evict', file, '--before', '2001', '--cold', cold]);
    const exited = once(child, 'exit');
    while (!existsSync(`${file}-wal`) && child.exitCode === null) await pause(2);
    await pause(wait);
    child.kill('SIGKILL');
    await exited;
    await finish(file, cold);
  }
});

test.runIf(canMount)('too little room for the cold archive is found in the plan', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: pairs(Array(400).fill({})) });
  const script =
    'mkdir small && mount -t tmpfs -o size=100k none small && "$@" evict "$0" --keep 0s --cold small/cold --dry-run';
  const { status, stderr } = runProgram([...OWN_MOUNTS, 'sh', '-c', script, file, ...CAMBIUM], { cwd: scratch.folder });
  expect([status, stderr]).toEqual([1, expect.stringContaining('is too full')]);
});

test('a size is reached by removing the oldest rows of all the files, and no more', async ({ scratch }) => {
  const bulky = (first) => ({ ...parquetSegment(first, 1), bytes: new Uint8Array(100_000) });
  const files = await Promise.all(
    [0, 100].map((start) =>
      archiveOf(
        scratch,
        { s: Array.from({ length: 10 }, (_, index) => bulky(start + index)) },
        { name: `from-${start}` },
      ),
    ),
  );
  const total = () => files.reduce((bytes, file) => bytes + statSync(file).size, 0);
  expect((await run('evict', { files: [scratch.folder], maxSize: '3MB' })).rows).toBe(0);
  expect((await run('evict', { files: [scratch.folder], maxSize: '900kB' })).outcome).toBe('done');
  expect([await rowsIn(files[0]), total() <= 900_000, total() > 750_000]).toEqual([0, true, true]);
  expect(await run('evict', { files, maxSize: 1000 })).toMatchObject({
    outcome: 'incomplete',
    notes: { 0: { code: 'size-not-reached' } },
  });
});

test.for([
  ['small segments', 'keep'],
  ['one tail', 'drop'],
  ['one tail', 'seal'],
  ['caller store entries', 'keep'],
])(
  'a size is met closely where it is %s that fill the file (unsealed: %s)',
  async ([filler, unsealed], { scratch }) => {
    const many = (make) => Array.from({ length: 3000 }, (_, index) => make(index + 1));
    const file =
      filler === 'small segments' ? await archiveOf(scratch, { s: pairs(many(() => ({}))) }) : emptyArchive(scratch);
    if (filler === 'one tail')
      append(
        file,
        's',
        many((ts) => [ts, JSON.stringify({ v: randomUUID() + randomUUID() })]),
      );
    if (filler === 'caller store entries')
      execute(file, many((ts) => `INSERT INTO caller_rows VALUES (1, 'notes', ${ts}, zeroblob(200))`).join(';'));
    const maxSize = Math.round(statSync(file).size * (unsealed === 'seal' ? 0.3 : 0.6));
    expect((await run('evict', { files: [file], maxSize, unsealed })).outcome).toBe('done');
    expect(statSync(file).size / maxSize).toSatisfy((share) => share > 0.7 && share <= 1);
  },
);

test('a restore keeps edits made since the move, and the frontier until all is back', async ({ scratch }) => {
  const [file, cold] = [await archiveOf(scratch, { s: pairs([{}, {}, {}, {}]) }), scratch.path('cold')];
  const source = async () => (await cambium.info({ file })).sources[0];
  execute(file, "INSERT INTO caller_rows VALUES (1, 's', 4, 'x'), (1, 's', 7, 'y')");
  await cambium.edit({ file, pin: { from: 7n, reason: 'old' } });
  await cambium.evict({ files: [file], cold, before: 7n });
  await cambium.edit({ file, unpin: true });

  await run('restore', { file, cold, from: 3n, to: 4n });
  expect(await source()).toMatchObject({ pins: [], frontiers: [{ since: 7n }] });
  expect(column(file, 'SELECT ts FROM caller_rows ORDER BY ts')).toEqual([4n, 7n]);
  await run('restore', { file, cold, to: 3n });
  await run('restore', { file, cold, from: 5n });
  expect(await source()).toMatchObject({ pins: [], frontiers: [] });
});
