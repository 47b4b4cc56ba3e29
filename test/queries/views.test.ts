import { statSync } from 'node:fs';
import { pack } from 'msgpackr';
import { call } from '../../src-main/api/engine.ts';
import { unpackSegments } from '../../src-main/contract/packed-segments.ts';
import { callerEntries, callerNames, deleteDocument, documents, info } from '../../src-main/index.ts';
import { readingsOf } from '../../src-main/queries/readings.ts';
import { cambium } from '../support/command.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { crash } from '../support/recorder.ts';
import { append, emptyArchive, execute, numbered, run } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { variedArchive } from '../support/varied.ts';

const at = (seconds) => JSON_START + BigInt(seconds) * SECOND;

test('the timeline shows a break between segments as a gap, and an ordinary seam as none', async ({ scratch }) => {
  const { lanes } = await call('timeline', { file: scratch.fixture('json-v5') });
  expect(lanes[0]).toMatchObject({ interval: SECOND, gaps: [{ first: at(59), last: at(150) }] });
  expect(unpackSegments(lanes[0].segments).map(({ seq, rows, first }) => [seq, rows, first])).toEqual([
    [0, 30, at(0)],
    [1, 30, at(30)],
    [2, 30, at(150)],
  ]);
});

test('history is read to the nanosecond, and entries that make no sense are passed over', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const metadata = {
    events: '{"events":[{"timestamp":1700000000000000001,"description":"deploy"},{"timestamp":"soon"},7]}',
    producer_epochs: '[{"epoch":"a","from_ts":9007199254740993}]',
    writer_sessions: 'not JSON',
  };
  run(file, 'UPDATE sources SET metadata = ?', JSON.stringify(metadata));
  expect((await info({ file })).sources[0]).toMatchObject({
    events: [{ time: 1_700_000_000_000_000_001n, description: 'deploy' }],
    producerEpochs: [{ epoch: 'a', from: 2n ** 53n + 1n }],
    writerSessions: [],
  });
});

test('sources are selected by label, uuid or name, and one that matches nothing lists what exists', async ({
  scratch,
}) => {
  const file = scratch.fixture('json-v5');
  const { uuid } = (await info({ file })).sources[1];
  for (const selector of ['host=web-02', uuid.toUpperCase(), 'web-02']) {
    expect((await info({ file, sources: [selector] })).sources).toMatchObject([{ id: 2 }]);
  }
  await expectFailure(info({ file, sources: ['host=db'] }), 'no-match', /"host=db".*web-01 \(host=web-01 .*web-02/);
  await expectFailure(info({ file, streams: ['sensor/00', 'cpu*'] }), 'no-match', /"cpu\*".*sensor\/00 and sensor\/01/);
});

test.for([
  ['cpu*', ['cpu*']],
  ['cp*', ['cpu*', 'cpu/a/b', 'cpu_usage']],
  ['*/b', ['cpu/a/b']],
  ['cpu?usage', ['cpu_usage']],
  ['{mem,cpu_usage}', ['cpu_usage', 'mem']],
  ['std::io', ['std::io']],
  ['db-01::std::io', ['std::io']],
  ['db-01::cpu*', ['cpu*']],
])('the stream pattern %s selects %j', async ([pattern, names], { scratch }) => {
  const file = emptyArchive(scratch);
  for (const name of ['cpu*', 'cpu/a/b', 'cpu_usage', 'mem', 'std::io']) append(file, name, numbered(0, 1));
  expect((await info({ file, streams: [pattern] })).sources[0].streams.map(({ name }) => name)).toEqual(names);
});

test('the caller store lists its names, and entries in order within a range', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  expect(await callerNames({ file })).toMatchObject([
    { name: 'notes', entries: 4 },
    { name: 'sensor/00', entries: 8 },
  ]);
  expect((await callerEntries({ file, name: 'sensor/00', from: at(25), to: at(50) })).entries).toMatchObject([
    { time: at(25), format: 'json', text: '{\n  "slot": 25\n}' },
    { time: at(25), format: 'hex', value: Uint8Array.of(0, 0xff, 25) },
  ]);
  await expectFailure(callerEntries({ file, name: 'note' }), 'no-match', /notes and sensor\/00/);
});

test('pages of entries cross from one source to the next without a hole', async ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  execute(
    file,
    `WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 1199)
     INSERT INTO caller_rows SELECT 1 + (i >= 700), 'many', i, x'00' FROM n`,
  );
  const times = [];
  for (let next; next !== null;) {
    const page = await callerEntries({ file, name: 'many', page: next });
    times.push(...page.entries.map(({ time }) => Number(time)));
    next = page.next;
  }
  expect(times).toEqual([...Array(1200).keys()]);
});

test.for([
  [Buffer.from('{"n":18446744073709551615}'), 'json', '18446744073709551615'],
  [Buffer.from('wärm\n'), 'text', 'wärm'],
  [Buffer.from(pack(new Map([['n', 2n ** 64n - 1n]]))), 'msgpack', '"n": 18446744073709551615'],
  [Buffer.of(0x41, 0, 0xff), 'hex', '00000000  41 00 ff'],
])('bytes are read as the likeliest format, exactly (%#)', ([bytes, format, text]) => {
  expect([...readingsOf(bytes)][0]).toEqual({ format, text: expect.stringContaining(text), truncated: false });
});

test('the size of a crashed archive includes its -wal', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  await crash(file, 50);
  const bytes = statSync(file).size + statSync(`${file}-wal`).size;
  expect(bytes).toBeGreaterThan(statSync(file).size);
  expect(await info({ file })).toMatchObject({ bytes });
  expect(await call('sizes', { file })).toMatchObject({ bytes });
});

test('a deleted document is listed on request, and keeps its revisions', async ({ scratch }) => {
  const file = await variedArchive(scratch);
  await deleteDocument({ file, kind: 'dashboard', name: 'main' });
  expect(await documents({ file })).toEqual([]);
  expect((await cambium(scratch, 'documents', file, '--with-deleted')).stdout).toMatch(/dashboard +main .*deleted/);
});
