import { hash } from 'node:crypto';
import {
  compact,
  evict,
  follow,
  importFiles,
  info,
  publish,
  putDocument,
  restore,
  rows as rowsOf,
  seal,
  subscribe,
} from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { JSON_START, SYNTH_START, SECOND } from '../support/files.ts';
import { connection, framesIn, replicate, stopping, storing } from '../support/frames.ts';
import { addSegment, column, execute, opaqueArchive, rows } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { at, built, stored, writing } from '../support/writing.ts';

const contentOf = (file) =>
  [
    'SELECT uuid, labels, clock_anchor_wall_ns, complete FROM sources',
    'SELECT source_id, stream, rows, first_ts, last_ts, bytes FROM segments ORDER BY 1, 2, seq',
    'SELECT * FROM wal ORDER BY 1, 2, 3',
    'SELECT * FROM clock_offsets ORDER BY 1, 2',
    'SELECT * FROM caller_rows ORDER BY 1, 2, 3, rowid',
  ].map((sql) => rows(file, sql));

async function sealed(source, ...times) {
  await source.append(at('s', ...times));
  await source.seal();
}

test.for(['json-v4', 'json-v5', 'foreign-encoder', 'rezolus-synth'])(
  'C91: %s is reproduced and left alone, and a reconnect adds nothing',
  async (name, { scratch }) => {
    const [origin, copy] = [scratch.fixture(name), scratch.path('copy')];
    const before = scratch.state();
    const first = await replicate(origin, copy);
    expect(scratch.state()).toMatchObject(before);
    const again = await replicate(origin, copy);
    expect(again).toMatchObject({ rows: 0, segments: 0, callerEntries: 0, missed: [] });
    expect([again.rowsHeld, again.segmentsHeld]).toEqual([first.rows, first.segments]);
    expect(contentOf(copy)).toEqual(contentOf(origin));
  },
);

test('C92: a start at the end skips what is there, and a seal that outruns a poll loses nothing', async ({
  scratch,
}) => {
  const { file, source } = await writing(scratch);
  await sealed(source, 1, 2);
  const link = connection(file, { start: 'latest' });
  expect(await link.summary()).toEqual(['handshake', 'rows']);
  expect(await link.poll()).toMatchObject([{ kind: 'rows', seq: 1n, rows: [] }]);

  await source.append(at('s', 3));
  await source.addCallerRows('n', [{ ts: 3n, bytes: Buffer.from('x') }]);
  expect(await link.poll()).toMatchObject([{ kind: 'index', isDelta: false }, { rows: [{ ts: 3n }] }]);
  await sealed(source, 4);
  await source.append(at('s', 5));
  expect(await link.summary()).toEqual(['segment 3-4', 'rows 5']);
  await storing(scratch.path('copy'), link.sent);
  expect(stored(scratch.path('copy'))).toEqual({ segments: ['3,4'], wal: [5] });
});

test("C92: for upstream's subscriber, covering segments are left out, and being outrun fails the poll", async ({
  scratch,
}) => {
  const { file, source } = await writing(scratch);
  await source.append(at('s', 1, 2));
  const link = connection(file, { release: '0.2.1' });
  expect(await link.summary()).toEqual(['handshake', 'rows 1,2']);
  await source.seal();
  await source.patchMetadata({ key: 'value' });
  await source.append(at('s', 3));
  expect(await link.summary()).toEqual(['rows 3']);
  await sealed(source, 4);
  await expectFailure(
    link.poll(),
    'conflict',
    /sealed before they were sent.*from 1970-01-01T00:00:00\.000000004Z \(--start\)/,
  );
});

test('C93: a change of labels or metadata is sent once, and the copy keeps its own keys', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  await source.setIdentity({ labels: { a: '1' }, metadata: { old: 'x' } });
  const link = connection(file);
  await link.poll();
  await source.setIdentity({ labels: { b: '2' }, metadata: { events: '{"events":[]}' } });
  await source.append(at('s', 1));
  expect([await link.summary(), await link.summary()]).toEqual([['sourceUpdate', 'rows 1'], ['rows']]);
  await source.finalize();
  await link.poll();

  await storing(scratch.path('copy'), link.sent);
  const [copy] = (await info({ file: scratch.path('copy') })).sources;
  expect([[...copy.labels], [...copy.metadata.keys()]]).toEqual([
    [['b', '2']],
    ['encoder', 'events', 'writer_sessions'],
  ]);
  expect([copy.writerSessions.length, copy.complete]).toEqual([2, true]);
});

test('C94: a source that is added later gets the next ordinal, and the start applies to it', async ({ scratch }) => {
  const { file, writer } = await writing(scratch);
  const link = connection(file, { start: 5000n });
  await link.poll();
  const late = await writer.addSource({ clockAnchor: 0n });
  await sealed(late, 1000, 2000);
  await sealed(late, 6000);
  await late.append(at('s', 7000));
  const frames = (await link.poll()).filter(({ ordinal }) => ordinal === 1);
  expect(frames).toMatchObject([{ kind: 'handshake' }, { ts: 6000n }, { first: 6000n }, { rows: [{ ts: 7000n }] }]);
  expect([await link.summary(), link.missed]).toEqual([['rows', 'rows'], []]);
});

test.for([undefined, '0.6.1'])(
  'C95: a stream that is first seen sealed comes once, for %s',
  async (release, { scratch }) => {
    const { file, source } = await writing(scratch);
    const link = connection(file, { release });
    await link.poll();
    await sealed(source, 1, 2);
    expect([await link.summary(), await link.summary()]).toEqual([['segment 1-2', 'rows'], ['rows']]);
  },
);

test('rows, caller store entries and clock offsets that are written behind the newest are sent', async ({
  scratch,
}) => {
  const { file, source } = await writing(scratch);
  const link = connection(file);
  for (const [ts, row] of [
    [5n, 5],
    [3n, 3],
    [5n, 6],
  ]) {
    await source.addCallerRows('n', [{ ts, bytes: Buffer.from('x') }]);
    await source.addClockOffset({ ts, offset: 1n });
    await source.append(at('s', row));
    await link.poll();
  }
  await storing(scratch.path('copy'), link.sent);
  await replicate(file, scratch.path('copy'));
  expect(stored(file).wal).toEqual([3, 5, 6]);
  expect(await storing(scratch.path('once'), link.sent)).toMatchObject({ rows: 3, callerEntries: 3 });
  expect([contentOf(scratch.path('copy')), contentOf(scratch.path('once'))]).toEqual([
    contentOf(file),
    contentOf(file),
  ]);
});

test('rows that retention takes first are reported at both ends, and those before them stay', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  await source.append(at('s', 10, 20));
  const link = connection(file);
  await link.poll();
  await sealed(source, 30);
  await sealed(source, 40, 50);
  await source.evict({ before: 35n });
  await link.poll();
  await source.evict({ before: 99n });
  await sealed(source, 60);
  await link.poll();

  const lost = [{ stream: 's', reason: 'removed', from: 21n, to: 31n }];
  expect([link.missed, (await storing(scratch.path('copy'), link.sent)).missed]).toMatchObject([lost, lost]);
  const page = await rowsOf({ file: scratch.path('copy'), stream: 's' });
  expect(page.rows.map(([ts]) => ts)).toEqual([10n, 20n, 40n, 50n, 60n]);
});

test('a reconnect follows a seal and a compaction, and reports what retention took meanwhile', async ({ scratch }) => {
  const [origin, copy, stale] = [scratch.fixture('json-v4'), scratch.path('copy'), scratch.path('stale')];
  await replicate(origin, copy);
  await seal({ file: origin });
  await compact({ files: [origin] });
  expect(await replicate(origin, copy)).toMatchObject({ segments: 2, missed: [] });
  expect(await rowsOf({ file: copy, stream: '*' })).toEqual(await rowsOf({ file: origin, stream: '*' }));

  await replicate(await built(scratch, { s: [[1, 2]] }, { name: 'early', uuid: 'u' }), stale);
  const later = await built(
    scratch,
    {
      s: [
        [1, 2],
        [3, 4],
        [7, 8],
      ],
    },
    { name: 'later', uuid: 'u' },
  );
  await evict({ files: [later], before: 5n });
  expect((await replicate(later, stale)).missed).toMatchObject([{ from: 3n, to: 5n }]);
  expect(stored(stale).segments).toEqual(['1,2', '7,8']);
});

test('a start at a time brings the labels that its rows need', async ({ scratch }) => {
  const [origin, copy] = [scratch.fixture('rezolus-synth'), scratch.path('copy')];
  const from = SYNTH_START + 15n * SECOND;
  await replicate(origin, copy, { start: from });
  const [ours, theirs] = await Promise.all([copy, origin].map((file) => rowsOf({ file, stream: '*', from })));
  const valuesIn = (page) => page.rows.map((row) => row.filter((cell) => cell !== null).sort());
  expect(valuesIn(ours)).toEqual(valuesIn(theirs));
  expect(column(copy, 'SELECT count(*) FROM segments')[0]).toBeLessThan(
    column(origin, 'SELECT count(*) FROM segments')[0],
  );
});

test('a poll above 64 MiB is split, and the copy is complete only after its last part', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  for (let ts = 1n; ts <= 14n; ts++) await source.append([{ stream: 's', ts, data: new Uint8Array(5e6) }]);
  await source.finalize();
  const chunks = await Array.fromAsync(publish(file));
  const frames = (await framesIn(...chunks)).filter(({ kind }) => kind === 'rows');
  expect(frames.length).toBeGreaterThan(1);
  expect(new Set(frames.map(({ seq }) => seq))).toEqual(new Set([0n]));
  const [copy, state] = [scratch.path('copy'), 'SELECT complete, (SELECT count(*) FROM wal) FROM sources'];
  await storing(copy, chunks[0]);
  expect(rows(copy, state)).toEqual([[0n, 2n]]);
  await storing(copy, Buffer.concat(chunks));
  expect(rows(copy, state)).toEqual([[1n, 14n]]);
});

test('a follower keeps the copy up with a writer until it is stopped', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  const [copy, stop] = [scratch.path('copy'), stopping()];
  const done = subscribe(copy, publish(file, { follow: true, signal: stop.signal }));
  const streams = async () => (await info({ file: copy })).sources[0].streams;
  await source.append(at('s', 1, 2));
  await expect.poll(streams, { timeout: 30_000 }).toMatchObject([{ liveRows: 2 }]);
  await sealed(source, 3);
  await expect.poll(streams, { timeout: 30_000 }).toMatchObject([{ liveRows: 0, sealedRows: 3 }]);
  stop.abort();
  expect(await done).toMatchObject({ sources: 1, segments: 1, missed: [] });
});

test('a reconnect reports, once, a stream that retention emptied or began, but not an idle stretch', async ({
  scratch,
}) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const copy = scratch.path('copy');
  await source.append([...at('s', 10), ...at('idle', 10)]);
  await replicate(file, copy);
  await source.append([...at('s', 20), ...at('new', 20)]);
  await source.seal();
  await source.append([...at('idle', 90), ...at('new', 90)]);
  await source.seal();
  await source.evict({ before: 50n });

  const lost = [
    { stream: 'new', from: 20n, to: 21n },
    { stream: 's', from: 11n, to: 21n },
  ];
  expect([(await replicate(file, copy)).missed, (await replicate(file, copy)).missed]).toMatchObject([lost, []]);
  await source.append(at('s', 95));
  await replicate(file, copy);
  const missed = [];
  const options = { name: 'c', untilEnd: true, streams: ['s'], onMissed: (each) => missed.push(each) };
  expect(await Array.fromAsync(await follow(copy, options), ({ ts, ack }) => ack() && ts)).toEqual([10n, 95n]);
  expect(missed).toMatchObject([lost[1]]);
});

test('a segment of which the copy has only a part does not count as held', async ({ scratch }) => {
  const copy = scratch.path('copy');
  await replicate(await built(scratch, { s: [[3, 4]] }, { name: 'part', uuid: 'u' }), copy);
  const whole = await built(scratch, { s: [[0], [1, 2, 3, 4]] }, { name: 'whole', uuid: 'u' });
  expect(await replicate(whole, copy)).toMatchObject({
    segmentsHeld: 0,
    missed: [{ reason: 'too-old', from: 0n, to: 5n }],
  });
});

test('documents reach another Cambium, and what upstream cannot be sent is named', async ({ scratch }) => {
  const [file, copy] = [scratch.fixture('json-v5'), scratch.path('copy')];
  const document = { file, kind: 'k', name: 'n', schema: 's' };
  for (const body of ['1', '2']) {
    await putDocument({ ...document, body });
    expect(await replicate(file, copy)).toMatchObject({ documents: 1 });
  }
  expect(rows(copy, 'SELECT * FROM documents')).toEqual(rows(file, 'SELECT * FROM documents'));
  expect(await cambium(scratch, 'publish', file, '--for', '0.6.1')).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/document/),
  });
});

test('a segment over 64 MiB reaches another Cambium, and is named where it cannot be sent', async ({ scratch }) => {
  const [file, copy, missed] = [opaqueArchive(scratch), scratch.path('copy'), []];
  addSegment(file, 's', 1, 5, Buffer.alloc(65 * 2 ** 20, 'abcdefg'));
  addSegment(file, 's', 6, 9, 'small');
  await replicate(file, copy);
  const digests = (archive) =>
    column(archive, 'SELECT bytes FROM segments ORDER BY seq').map((each) => hash('sha1', each));
  expect(digests(copy)).toEqual(digests(file));
  await Array.fromAsync(publish(file, { release: '0.6.1', onMissed: (each) => missed.push(each) }));
  expect(missed).toMatchObject([{ reason: 'too-large', from: 1n, to: 6n }]);
});

test('rows that the origin has restored, and that the copy never had, are named', async ({ scratch }) => {
  const [file, cold, copy] = [scratch.fixture('json-v4'), scratch.path('cold'), scratch.path('copy')];
  await evict({ files: [file], cold, before: 'start+60s' });
  await replicate(file, copy);
  await restore({ file, cold });
  expect(await replicate(file, copy)).toMatchObject({
    segmentsHeld: 2,
    missed: Array(2).fill({ reason: 'too-old', from: JSON_START, to: JSON_START + 59n * SECOND + 1n }),
  });
});

test.for([undefined, '0.6.1'])('following %s: a merge costs no row, and hides none', async (release, { scratch }) => {
  const file = scratch.path('a');
  const table = (second) => ({ inputs: [scratch.write('s.csv', `time,n\n${1_790_000_000 + second},1\n`)] });
  await importFiles({ ...table(10), output: file });
  for (const second of [20, 30]) await importFiles({ ...table(second), into: file });
  const link = connection(file, { release });
  const segmentRows = async () => (await link.poll()).flatMap(({ kind, rows }) => (kind === 'segment' ? rows : []));
  expect(await segmentRows()).toEqual([1n, 1n, 1n]);
  await compact({ files: [file], full: true });
  expect([await segmentRows(), link.missed]).toEqual([[], []]);
  await importFiles({ ...table(0), into: file });
  await compact({ files: [file], full: true });
  expect([await segmentRows(), link.missed.length]).toEqual(release ? [[], 1] : [[4n], 0]);
});

test('live rows that differ from those which the copy has sealed are refused', async ({ scratch }) => {
  const [file, copy] = [scratch.fixture('json-v4'), scratch.fixture('json-v4', 'copy')];
  await seal({ file: copy });
  expect(await replicate(file, copy)).toMatchObject({ rows: 0, rowsHeld: 20 });
  execute(file, `UPDATE wal SET row = CAST('{"other":1}' AS BLOB)`);
  await expectFailure(replicate(file, copy), 'unfinished', /disagree about the rows of sensor/);
});
