import { chmodSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { describe } from 'vitest';
import * as cambium from '../../src-main/index.ts';
import { CAMBIUM, canDropPrivileges, runProgram, UNPRIVILEGED } from '../support/cli.ts';
import { encoderModule, ENCODES } from '../support/encoders.ts';
import { numbersIn, startWriter } from '../support/kill.ts';
import { column } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import {
  at,
  built,
  editing,
  reading,
  reopening,
  segment,
  stored,
  textOf,
  texts,
  timesOf,
  writing,
} from '../support/writing.ts';

const [LEAST, GREATEST] = [-(2n ** 63n), 2n ** 63n - 1n];

test('C7: a row is live only past the segments of its own stream', async ({ scratch }) => {
  const editor = await editing(await built(scratch, { s: [[10, 30], 10, 20, 30, 40, 50], sibling: [5] }));
  await editor.addRows(await editor.addSource(), at('s', 5));
  expect(await timesOf(editor.liveRows(1, 's'))).toEqual([40, 50]);
  expect((await editor.info()).sources[0].streams[0]).toMatchObject({ liveRows: 2, firstLive: 40n, last: 50n });
  expect((await editor.verify()).walRows).toBe(7);
  expect([await timesOf(editor.liveRows(1, 'sibling')), await timesOf(editor.liveRows(2, 's'))]).toEqual([[5], [5]]);
});

test('C8: every 64-bit time is legal', async ({ scratch }) => {
  const { file, writer } = await writing(scratch);
  const source = await writer.addSource({ clockAnchor: LEAST });
  const times = [LEAST, -(10n ** 9n), 0n, 1n, GREATEST];
  const live = async () => Array.fromAsync((await reading(file)).liveRows(source.id, 's'), ({ ts }) => ts);
  await source.append(at('s', ...times.slice(0, 3)));
  expect(await live()).toEqual(times.slice(0, 3));
  await source.seal();
  await source.append(at('s', GREATEST, 1n));
  expect(await live()).toEqual([1n, GREATEST]);
  await source.seal();
  expect(stored(file, 's', source.id)).toEqual({
    segments: [times.slice(0, 3).join(), times.slice(3).join()],
    wal: [],
  });
  expect(column(file, 'SELECT clock_anchor_wall_ns FROM sources WHERE id = 2')).toEqual([LEAST]);
});

test('C9: segments come in seq order, and equal names in two sources stay apart', async ({ scratch }) => {
  const editor = await editing(await built(scratch, { unsealed: [1] }), encoderModule(scratch));
  await editor.addSegment(1, 's', segment(1), { seq: 7 });
  await editor.addSegment(1, 's', segment(9), { seq: 2 });
  await editor.addSegment(await editor.addSource(), 's', segment(5));
  expect([await texts(editor.segments(1, 's')), await texts(editor.segments(2, 's'))]).toEqual([['9', '1'], ['5']]);
  expect(await texts(editor.segments(1, 'unsealed'))).toEqual(['1']);
  await expectFailure(texts(editor.segments(3, 's')), 'no-match', /no source with the id 3/);
});

test('C10: a duplicate key undoes its whole call or transaction, and pruning touches one stream', async ({
  scratch,
}) => {
  const file = await built(scratch, { s: [1, 2, 3], other: [1] });
  const editor = await editing(file);
  const many = Array.from({ length: 120 }, (_, index) => 200 - index);
  await expectFailure(editor.addRows(1, at('s', ...many.with(70, 3))), 'conflict', /s already has a row at 3\./);
  const twice = async () => {
    await editor.addSegment(1, 's', segment(1), { seq: 0 });
    await editor.addSegment(1, 's', segment(2), { seq: 0 });
  };
  await expectFailure(editor.transaction(twice), 'conflict', /UNIQUE/);
  for (let round = 0; round < 2; round++) await editor.deleteRows(1, 's', { to: 3n });
  await editor.close();
  expect([stored(file), stored(file, 'other').wal]).toEqual([{ segments: [], wal: [3] }, [1]]);
});

test('C11, C12: a reader sees one moment, whatever is sealed or appended meanwhile', async ({ scratch }) => {
  const { file, encoder, source } = await writing(scratch);
  await source.append(at('s', 1, 2, 3));
  const reader = await reading(file, encoder);
  expect(await reader.listSegments(1, 's')).toEqual([]);
  await source.seal();
  await source.append(at('s', 4));
  expect(await texts(reader.segments(1, 's'))).toEqual(['1,2,3']);

  await expectFailure(reader.clockOffsets(9), 'no-match', /no source/);
  await reader.close();
  expect(await texts((await reading(file, encoder)).segments(1, 's'))).toEqual(['1,2,3', '4']);
});

describe.for([
  ['a file', (file) => file],
  ['an image', (file) => readFileSync(file)],
])('from %s', ([, archiveOf]) => {
  const open = async (scratch) => {
    const file = await built(scratch, { a: [[1, 2], [3, 4], 5, 6], b: [7], c: [[9]] });
    return [statSync(file).size, await reading(archiveOf(file), encoderModule(scratch))];
  };

  test('C13: the catalog needs no segment to be Parquet', async ({ scratch }) => {
    const [size, reader] = await open(scratch);
    const { bytes, sources } = await reader.info();
    expect(bytes).toBe(size);
    expect(sources[0].streams).toMatchObject([
      { name: 'a', segments: 2, sealedRows: 4, liveRows: 2, first: 1n, last: 6n },
      { name: 'b', segments: 0, sealedRows: 0, liveRows: 1, bytes: 0 },
      { name: 'c', segments: 1, sealedRows: 1, liveRows: 0, last: 9n },
    ]);
  });

  test('C14: probes and ranges', async ({ scratch }) => {
    const [, reader] = await open(scratch);
    const probed = await Promise.all(['a', 'b', 'unknown'].map((stream) => reader.probe(1, stream)));
    expect(probed.map((found) => found && [found.seq, textOf(found.bytes)])).toEqual([[0, '1,2'], [null, '7'], null]);
    expect(await texts(reader.segments(1, 'a', { from: 3n, to: 6n }))).toEqual(['3,4', '5']);
    expect(await texts(reader.segments(1, 'a', { from: -10n, to: 1n }))).toEqual([]);
  });
});

test('live rows without their encoder are reported, never passed off as absent', async ({ scratch }) => {
  const reader = await reading(await built(scratch, { s: [[1, 2], 3, 4] }));
  await expectFailure(texts(reader.segments(1, 's')), 'encoder', /^2 unsealed rows of s, 1 Jan 1970/);
  expect(await texts(reader.segments(1, 's', { partial: true }))).toEqual(['1,2']);
});

test.for([
  ['anchored', ['1,2,3,4']],
  ['remembering', ['3,4']],
])('H17: a range keeps the earlier rows that an encoder which is %s needs', async ([kind, expected], { scratch }) => {
  const { file, encoder, source } = await writing(scratch, { encoder: encoderModule(scratch, ENCODES[kind]) });
  await source.append([{ stream: 's', ts: 1n, data: 'anchor' }, ...at('s', 2, 3, 4)]);
  expect(await texts((await reading(file, encoder)).segments(1, 's', { from: 3n }))).toEqual(expected);
});

test('C15, H1: a running writer loses nothing when its own process copies and inspects its archive', async ({
  scratch,
}) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  await source.append(at('s', 1, 2));
  const output = scratch.path('copy');
  await cambium.copy({ file, output });
  expect(stored(output).wal).toEqual([1, 2]);
  await expectFailure(cambium.copy({ file, output }), 'output-exists', /already exists/);
  await cambium.exportArchives({ files: [file], output: scratch.path('out') });
  await (await reading(file)).toBytes();
  await expectFailure(cambium.openWriter(file), 'in-use', /another writer/);

  // Had the locks been dropped, this would take the archive and delete its -wal.
  const exclusive =
    "new (require('better-sqlite3'))(process.argv[1], { timeout: 0 }).exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE')";
  expect(runProgram([process.execPath, '-e', exclusive, file]).stderr).toMatch(/SQLITE_BUSY/);
  await source.append(at('s', 3));
  expect(stored(file).wal).toEqual([1, 2, 3]);
});

async function killed(scratch) {
  const file = scratch.path('a');
  await (await startWriter(file, 'five')).kill();
  return file;
}

describe.runIf(canDropPrivileges)('in a read-only folder', () => {
  function run(scratch, ...args) {
    chmodSync(scratch.folder, 0o555);
    return runProgram([...UNPRIVILEGED, ...CAMBIUM, ...args], { cwd: scratch.folder });
  }
  const rowsIn = (scratch) => {
    const [{ sealedRows, liveRows }] = JSON.parse(run(scratch, 'info', 'a', '--json').stdout).sources[0].streams;
    return sealedRows + liveRows;
  };

  test('C16: a clean archive reads whole and gains nothing, and cannot be changed', async ({ scratch }) => {
    await cambium.recover({ file: await killed(scratch) });
    const before = scratch.state();
    expect(rowsIn(scratch)).toBe(5);
    for (const change of [
      ['seal', 'a'],
      ['record', 'a', '--stream', 's'],
    ])
      expect(run(scratch, ...change)).toMatchObject({ status: 1, stderr: expect.stringContaining('read-only folder') });
    expect(scratch.state()).toEqual(before);
  });

  test('C17: a killed archive reads whole, also without its -shm, where upstream fails', async ({ scratch }) => {
    const file = await killed(scratch);
    const before = scratch.state();
    expect(rowsIn(scratch)).toBe(5);
    expect(scratch.state()).toEqual(before);
    chmodSync(scratch.folder, 0o755);
    rmSync(`${file}-shm`);
    expect(rowsIn(scratch)).toBe(5);
  });

  test('H2: what was read without a lock is not trusted once a writer has come', async ({ scratch }) => {
    const file = await built(scratch, { s: [1] });
    chmodSync(scratch.folder, 0o555);
    const script = `
      import { chmodSync } from 'node:fs';
      import { openReader, openWriter } from 'cambium';
      const reader = await openReader(process.argv[1]);
      chmodSync(process.argv[2], 0o755);
      await (await openWriter(process.argv[1])).addSource();
      await reader.info().catch(({ kind }) => console.log(kind));`;
    const command = [...UNPRIVILEGED, process.execPath, '--input-type=module', '-e', script, file, scratch.folder];
    expect(runProgram(command).stdout).toBe('changed\n');
  });
});

test('C18: a killed writer leaves every confirmed row, in an unfinished source', async ({ scratch }) => {
  const reader = await reading(await killed(scratch));
  expect((await reader.info()).sources).toMatchObject([
    { complete: false, uuid: expect.any(String), streams: [{ sealedRows: 3, liveRows: 2 }] },
  ]);
  expect(await numbersIn(reader, 1, 's')).toEqual([1, 2, 3, 4, 5]);
});

test('C19: a killed archive opens without its -wal, or with a part of it', async ({ scratch }) => {
  const file = await killed(scratch);
  expect((await cambium.verify({ file: scratch.copy(file, 'alone') })).sound).toBe(true);
  truncateSync(`${file}-wal`, Math.floor(statSync(`${file}-wal`).size * 0.75));
  const numbers = await numbersIn(await reading(file), 1, 's');
  expect(numbers).toEqual([1, 2, 3].slice(0, numbers.length));
});

test('C20: a killed source resumes after its newest row', async ({ scratch }) => {
  const file = await killed(scratch);
  const writer = await reopening(file);
  await expectFailure(writer.resumeSource(1, { clockAnchor: 5n }), 'time-backwards', /clock anchor/);
  const source = await writer.resumeSource(1, { clockAnchor: 6n });
  expect(source.floor).toBe(5n);
  await source.seal();
  expect(column(file, 'SELECT seq FROM segments')).toEqual([0n, 1n]);
  expect((await cambium.info({ file })).sources[0].writerSessions).toMatchObject([
    { started: 0n, resumedAfter: null },
    { started: 6n, resumedAfter: 5n },
  ]);
});
