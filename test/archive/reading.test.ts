import { symlinkSync } from 'node:fs';
import { readArchive } from '../../src-main/archive/read.ts';
import { callerNames, info, planEvict, planExport, planRecover, planSeal } from '../../src-main/index.ts';
import { IS_WINDOWS, JSON_START, SECOND } from '../support/files.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { addSegment, append, column, emptyArchive, execute, numbered } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

const firstStream = async (file) => (await info({ file })).sources[0].streams[0];

const lookAtEverything = (scratch, file) =>
  Promise.all([
    ...Array.from({ length: 6 }, () => info({ file })),
    callerNames({ file }),
    planSeal({ file }),
    planRecover({ file }),
    planEvict({ files: [file], keep: '1s' }),
    planExport({ files: [file], output: scratch.path('out') }),
  ]);

test.for([
  ['json-v4', 4, 99n],
  ['json-v5', 5, 189n],
])('reads the catalog of %s', async ([fixture, schema, seconds], { scratch }) => {
  const archive = await info({ file: scratch.fixture(fixture) });
  expect(archive).toMatchObject({ schema, walBytes: 0, inUse: false });
  expect(archive.sources[0]).toMatchObject({
    complete: false,
    encoder: 'json/1',
    writerSessions: [{ started: JSON_START }],
  });
  expect(archive.sources[0].streams[1]).toMatchObject({
    name: 'sensor/01',
    segments: 3,
    sealedRows: 90,
    liveRows: 10,
    first: JSON_START,
    last: JSON_START + seconds * SECOND,
  });
});

test.for([
  ['no uuid', 'ALTER TABLE sources DROP COLUMN uuid'],
  ['one heartbeat column', 'ALTER TABLE sources ADD COLUMN heartbeat INTEGER'],
  ['no caller indexes', 'ALTER TABLE segments DROP COLUMN caller_index'],
  ['no caller store', 'DROP TABLE caller_rows'],
  ['unknown tables and columns', 'CREATE TABLE later (x); ALTER TABLE wal ADD COLUMN flags'],
  ['larger pages and a rollback journal', 'PRAGMA journal_mode = DELETE; PRAGMA page_size = 8192; VACUUM'],
])('reads an archive with %s', async ([, change], { scratch }) => {
  const file = scratch.fixture('json-v4');
  execute(file, change);
  const [archive] = await lookAtEverything(scratch, file);
  expect(archive.sources[0].streams.map(({ sealedRows, liveRows }) => sealedRows + liveRows)).toEqual([100, 100]);
});

test('a row is live only past the newest segment, and times span all 64 bits', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const [least, greatest] = [-(2n ** 63n), 2n ** 63n - 1n];
  addSegment(file, 'a', 10, 30, 'opaque', 3);
  append(
    file,
    'a',
    [10, 20, 30, 40, 50].map((ts) => [ts, '{}']),
  );
  append(
    file,
    'b',
    [least, -5, 0, greatest].map((ts) => [ts, '{}']),
  );
  addSegment(file, 'c', greatest, greatest, 'opaque', 1);
  append(file, 'c', [[greatest, '{}']]);

  expect((await info({ file })).sources[0].streams).toMatchObject([
    { sealedRows: 3, liveRows: 2, firstLive: 40n, last: 50n },
    { segments: 0, liveRows: 4, first: least, last: greatest },
    { sealedRows: 1, liveRows: 0, firstLive: null },
  ]);
});

test('reading a closed archive leaves no trace, under any of its names', async ({ scratch }) => {
  const file = scratch.fixture('json-v5', IS_WINDOWS ? ' odd #1 100%.dendro' : ' odd #1? 100%.dendro ');
  symlinkSync(file, scratch.path('link'));
  const before = scratch.state();
  await Promise.all([lookAtEverything(scratch, file), lookAtEverything(scratch, scratch.path('link'))]);
  expect(scratch.state()).toEqual(before);
});

test('reading a crashed archive finds every row, and changes neither it nor its -wal', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v5'), 25);
  const before = scratch.state();
  const [archive] = await lookAtEverything(scratch, file);
  expect(archive.sources[0].streams[0].liveRows).toBe(35);
  expect(archive.walBytes).toBeGreaterThan(0);
  expect(scratch.state()).toEqual(before);
});

test('one snapshot still holds the rows that another process has since sealed', async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  const recorder = await startRecorder(file);
  const seen = await readArchive(file, async (snapshot) => {
    const key = { sourceId: 1, stream: 'sensor/00' };
    const segments = snapshot.segments(key).length;
    await recorder.churn(1);
    return { segments, live: [...snapshot.liveParts(key)].flat().length };
  });
  await recorder.kill();
  expect(seen).toEqual({ segments: 3, live: 10 });
  expect(await firstStream(file)).toMatchObject({ segments: 4, sealedRows: 103, liveRows: 0 });
});

test('while another process appends and seals, no row is missed or counted twice', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const recorder = await startRecorder(file);
  let isRecording = true;
  const recording = recorder.churn(150).then(() => (isRecording = false));
  do {
    const { sealedRows, liveRows, first, last } = await firstStream(file);
    expect(BigInt(sealedRows + liveRows)).toBe((last - first) / SECOND + 1n);
  } while (isRecording);
  await recording;
  await recorder.finish();
  expect((await firstStream(file)).sealedRows).toBe(550);
});

test.for([0, 1])(
  'a recorder that closes under a reader ends with one whole file (complete was %i)',
  async (complete, { scratch }) => {
    const file = scratch.fixture('json-v4');
    execute(file, `UPDATE sources SET complete = ${complete}`);
    const recorder = await startRecorder(file);
    await recorder.append(5);
    await readArchive(file, () => recorder.finish());
    expect(scratch.names()).toEqual(['json-v4.dendro']);
    expect(column(file, 'SELECT count(*) FROM wal')).toEqual([25n]);
  },
);

test('a long tail is read in parts that hold every row once', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 'a', numbered(-100, 45_000));
  const parts = await readArchive(file, (snapshot) => [...snapshot.liveParts({ sourceId: 1, stream: 'a' })]);
  expect(parts.map((part) => [part[0].ts, part.length])).toEqual([
    [-100n, 20_000],
    [19_900n, 20_000],
    [39_900n, 5000],
  ]);
});
