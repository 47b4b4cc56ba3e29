import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { evict, exportArchives, info } from '../../src-main/index.ts';
import { piping } from '../support/command.ts';
import { IS_WINDOWS } from '../support/files.ts';
import { CAMBIUM, canMount, OWN_MOUNTS, runProgram } from '../support/cli.ts';
import { readExported } from '../support/parquet.ts';
import { expect, test } from '../support/unit.ts';

const T = 1_776_444_600_000_000_000n;
const lines = (...objects) => objects.map((object) => `${JSON.stringify(object)}\n`).join('');
const record = (scratch, input, ...flags) => piping(input, scratch, 'record', 'a', '--stream', 's', ...flags);
const sourcesIn = async (scratch) => (await info({ file: scratch.path('a') })).sources;

async function rowsIn(scratch) {
  await exportArchives({ files: [scratch.path('a')], output: scratch.path('out'), force: true });
  return (await readExported(scratch.path('out'), 's')).rows;
}

test('lines become a sealed, finished archive, and a bad one is reported by its number', async ({ scratch }) => {
  const input = Buffer.concat([
    Buffer.from('\ufeff{"t":5,"n":18446744073709551615}\r\n\r\n{"t":5,"n":2}\nA title\n[1]\n{"n":3}\n{"t":"soon"}\n'),
    Buffer.from('{"t":6,"n":"\xe4"}\n  {"T":9,"n":4}', 'latin1'),
  ]);
  const { status, stdout, stderr } = await record(scratch, input, '--time', 't', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    3,
    { rows: 3, badLines: 5, movedRows: 1, first: '5', last: '9' },
  ]);
  expect(stderr.trimEnd().split('\n')).toEqual(
    [
      /line 4 .*not JSON/,
      /line 5 .*an array/,
      /line 6 .*no key "t", only n/,
      /line 7 .*"soon", is neither/,
      /line 8 .*not UTF-8/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await rowsIn(scratch)).map(({ _ts, t, n }) => [_ts, t, n])).toEqual([
    [5n, 5n, 2n ** 64n - 1n],
    [6n, 5n, 2n],
    [9n, null, 4n],
  ]);
  expect(await sourcesIn(scratch)).toMatchObject([{ complete: true, encoder: 'json/1', streams: [{ liveRows: 0 }] }]);
});

test.for([
  ['"2026-04-17T18:50:00.000000001+02:00"', T + 1n],
  ['"2026-04-17 16:50:00,5"', T + 500_000_000n],
  ['"Fri, 17 Apr 2026 16:50:00 GMT"', T],
  ['"17/Apr/2026:17:50:00 +0100"', T],
  ['"2026-04-17 16:50:00 +0000 UTC"', T],
  ['1776444600', T],
  ['1776444600.123456789', T + 123_456_789n],
  ['1.7764446e12', T],
  ['"1776444600000001"', T + 1000n],
  ['1776444600000000001', T + 1n],
  ['-7', -7n],
  ['0.5', 500_000_000n, '--time-unit', 's'],
])('the time %s is read exactly', async ([time, expected, ...flags], { scratch }) => {
  expect(JSON.parse((await record(scratch, `{"t":${time}}`, '--time', 't', '--json', ...flags)).stdout).first).toBe(
    String(expected),
  );
});

test('input that cannot be lines of JSON is refused by its cause', async ({ scratch }) => {
  expect((await record(scratch, Buffer.from('\ufeff{"a":1}\n', 'utf16le'))).stderr).toContain('is UTF-16');
  expect((await record(scratch, '{"t":0.5}', '--time', 't')).stderr).toContain('needs its unit');
  expect(await record(scratch, `{"a":"${'x'.repeat(32e6)}"}\n{}`)).toMatchObject({
    stdout: expect.stringContaining('Recorded 1 row'),
    stderr: expect.stringMatching(/line 1 .*longer than 32.0 MB/),
  });
});

test('labels choose the source to resume, whose streams each have their own times', async ({ scratch }) => {
  const at = (...seconds) => lines(...seconds.map((second) => ({ t: 1776444600 + second })));
  await record(scratch, at(10, 20), '--time', 't', '--label', 'host=a');
  expect((await record(scratch, at(1), '--time', 't', '--stream', 'earlier')).status).toBe(0);
  expect(await record(scratch, at(10, 30), '--time', 't')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Recorded 1 row .* Repeats of rows that were stored before: 1,/),
  });
  await record(scratch, at(1), '--time', 't', '--label', 'host=b');
  expect(await record(scratch, at(40))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('host=a and host=b'),
  });
  expect(await sourcesIn(scratch)).toMatchObject([
    { name: 'a', writerSessions: { length: 3 }, streams: [{ name: 'earlier' }, { name: 's', sealedRows: 3 }] },
    { name: 'b', streams: [{ sealedRows: 1 }] },
  ]);
});

test("another recorder's source is not written to", async ({ scratch }) => {
  scratch.fixture('rezolus-synth', 'a');
  expect((await record(scratch, '{}')).status).not.toBe(0);
  expect(await record(scratch, '{}', '--label', 'mine=yes')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Rezolus will then refuse'),
  });
});

test('--keep rolls, and asks before it deletes rows that were recorded to stay', async ({ scratch }) => {
  const minutes = (from, count) =>
    lines(...Array.from({ length: count }, (_, index) => ({ t: 1776441600 + 60 * (from + index) })));
  expect((await record(scratch, minutes(0, 5), '--time', 't', '--dry-run')).stdout).toContain('the new archive a');
  expect(scratch.names()).toEqual([]);
  await record(scratch, minutes(0, 5), '--time', 't');
  expect(await record(scratch, minutes(5, 5), '--time', 't', '--keep', '1h')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect((await record(scratch, minutes(5, 200), '--time', 't', '--keep', '1h', '--yes')).status).toBe(0);
  expect((await record(scratch, minutes(205, 97), '--time', 't', '--keep', '1h')).status).toBe(0);
  expect((await sourcesIn(scratch))[0].streams[0].sealedRows).toBe(62);
});

test.for([
  ...(IS_WINDOWS ? [] : [['SIGINT', [0, null], { complete: true, streams: [{ sealedRows: 3, liveRows: 0 }] }]]),
  ['SIGKILL', [null, 'SIGKILL'], { complete: false, streams: [{ sealedRows: 0, liveRows: 3 }] }],
])(
  '--ack counts durable rows, a second recorder is refused, and %s keeps them',
  async ([signal, exit, source], { scratch }) => {
    const child = spawn(CAMBIUM[0], [CAMBIUM[1], 'record', 'a', '--stream', 's', '--ack'], { cwd: scratch.folder });
    const counts = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    child.stdin.write('{}\n');
    expect((await counts.next()).value).toBe('1');
    child.stdin.write('{}\n{}\n');
    expect((await counts.next()).value).toBe('3');
    expect(await record(scratch, '{}')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('another writer is recording'),
    });
    child.kill(signal);
    expect(await once(child, 'exit')).toEqual(exit);
    expect(await sourcesIn(scratch)).toMatchObject([source]);

    await record(scratch, '{}');
    expect(await sourcesIn(scratch)).toMatchObject([{ complete: true, streams: [{ sealedRows: 4 }] }]);
  },
);

test.runIf(canMount)('on a full disk it stops, and every row that it counted is there', ({ scratch }) => {
  const script = `mount -t tmpfs -o size=1m none "$0" && cd "$0" &&
    { head -c 3000000 /dev/urandom | base64 | sed 's/.*/{"a":"&"}/' | "$@" record a --stream s; echo "exit $?"; "$@" info a --json; }`;
  const { stdout, stderr } = runProgram([...OWN_MOUNTS, 'sh', '-c', script, scratch.folder, ...CAMBIUM]);
  const [, counted] = /is full.*Recording stopped, with ([\d,]+) rows? stored/.exec(stderr);
  const [{ sealedRows, liveRows }] = JSON.parse(stdout.replace('exit 3', '')).sources[0].streams;
  expect(sealedRows + liveRows).toBe(Number(counted.replaceAll(',', '')));
});

test('a line from time that retention has moved out is reported, since it may be a repeat', async ({ scratch }) => {
  const input = lines(...Array.from({ length: 10 }, (_, second) => ({ t: 1776444600 + second })));
  await record(scratch, input, '--time', 't');
  await evict({ files: [scratch.path('a')], cold: scratch.path('cold'), keep: '3s' });
  const { status, stdout, stderr } = await record(scratch, input, '--time', 't', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([3, { rows: 0, repeats: 4, badLines: 6 }]);
  expect(stderr).toMatch(/line 1 .*Restore them first/);
});

test('under --keep, a replay adds nothing, and a new line from removed time is stored', async ({ scratch }) => {
  const input = lines(...Array.from({ length: 100 }, (_, second) => ({ t: 1776444600 + second })));
  const run = async (text) =>
    JSON.parse((await record(scratch, text, '--time', 't', '--keep', '30s', '--json')).stdout);
  const { evictedRows } = await run(input);
  expect(await run(input)).toMatchObject({ rows: 0, badLines: 0, expired: evictedRows, repeats: 100 - evictedRows });
  expect(await run(lines({ t: 1776444610, late: true }))).toMatchObject({ rows: 1, expired: 0 });
  expect((await rowsIn(scratch)).at(-1).late).toBe(true);
});
