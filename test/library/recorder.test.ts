import { createReadStream } from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import { info, openRecorder, recordLines, SealAccount } from '../../src-main/index.ts';
import { SECOND } from '../support/files.ts';
import { append, column, emptyArchive, execute, rows } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const spansOf = (file) =>
  rows(file, 'SELECT first_ts, last_ts FROM segments ORDER BY seq').map((span) => span.map(Number));
const range = (count) => Array.from({ length: count }, (_, index) => BigInt(index));

async function recordAll(file, times, options) {
  const recorder = await openRecorder(file, options);
  const stored = await Promise.allSettled(times.map((time) => recorder.record('s', {}, time)));
  await recorder.close();
  return stored.map(({ value, reason }) => value ?? reason.kind);
}

test('it seals by the policy, first at the staggered limit, and finalizes', async ({ scratch }) => {
  const [file, labels] = [scratch.path('a'), { host: 'a' }];
  await recordAll(file, range(2000), { labels });
  const first = new SealAccount('s', labels).limits.maxRows;
  expect(column(file, 'SELECT rows FROM segments').map(Number)).toEqual([first, 900, 1100 - first]);
  expect((await info({ file })).sources).toMatchObject([{ complete: true, streams: [{ liveRows: 0 }] }]);
});

test('it cuts exactly on an alignment', async ({ scratch }) => {
  await recordAll(scratch.path('a'), [250n, 299n, 300n, 450n], { policy: { align: 100n } });
  expect(spansOf(scratch.path('a'))).toEqual([
    [250, 299],
    [300, 300],
    [450, 450],
  ]);
});

test('it seals a stream that has fallen silent, and stamps rows with the time', async ({ scratch }) => {
  const file = scratch.path('a');
  const before = BigInt(Date.now()) * 1_000_000n;
  const recorder = await openRecorder(file, { policy: { maxAge: '50ms' } });
  expect(await recorder.record('s', {})).toBeGreaterThanOrEqual(before);
  await expect.poll(() => spansOf(file), { timeout: 30_000 }).toHaveLength(1);
  await recorder.close();
  await expectFailure(recorder.record('s', {}), 'usage', /closed/);
});

test('rows that share a time, or come late, are all kept, wherever seals fall', async ({ scratch }) => {
  const late = 100n * SECOND;
  for (const maxRows of [1, 2, 900]) {
    const file = scratch.path(`sealed-at-${maxRows}`);
    const times = [late, late, late, late + 1n, late - SECOND, late + 9n];
    const stored = await recordAll(file, times, { policy: { maxRows } });
    expect(stored.slice(0, 4)).toEqual(range(4).map((step) => late + step));
    expect((await info({ file })).sources[0].streams[0].sealedRows).toBe(times.length);
  }
  expect(await recordAll(scratch.path('far'), [late, 0n], { policy: { maxRows: 1 } })).toEqual([late, late + 1n]);
  expect(await recordAll(scratch.path('far'), [late - SECOND, late])).toEqual([late + 2n, late + 3n]);
});

test('a rolling source keeps what it is told to, and at most a quarter more', async ({ scratch }) => {
  const file = scratch.path('a');
  await recordAll(file, range(1002), { keep: 100n });
  expect(spansOf(file)).toEqual([
    [900, 924],
    [925, 949],
    [950, 974],
    [975, 999],
    [1000, 1001],
  ]);
});

test('a clock behind the newest row loses nothing: the offset keeps the wall time', async ({ scratch }) => {
  const [file, future] = [scratch.path('a'), 4_000_000_000n * SECOND];
  await recordAll(file, [future]);
  const [ts] = await recordAll(file, [undefined]);
  const [offset] = column(file, 'SELECT offset_ns FROM clock_offsets WHERE ts = ?', ts);
  expect([ts > future, ts + offset <= BigInt(Date.now()) * 1_000_000n]).toEqual([true, true]);
});

test('one wrong time neither deletes a rolling source nor blocks its stream', async ({ scratch }) => {
  const [file, keep, future] = [scratch.path('a'), 3600n * SECOND, 4_000_000_000n * SECOND];
  expect(await recordAll(file, [1n, 2n, future, 4n, 5n], { keep, policy: { maxRows: 1 } })).toEqual([
    1n,
    2n,
    3n,
    4n,
    5n,
  ]);
  const recorder = await openRecorder(file, { keep });
  await expectFailure(recorder.record('s', 'junk', 10n * keep), 'bad-row', /not JSON/);
  await Promise.all([recorder.record('s', {}, 6n), recorder.record('other', {}, future), recorder.close()]);
  expect((await info({ file })).sources[0].streams.map(({ sealedRows }) => sealedRows)).toEqual([1, 6]);
  expect(await recordAll(file, [future, future + 1n])).toEqual([7n, future + 1n]);
});

test('it does not start on rows that it could never seal', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', [[1, 'junk']]);
  await expectFailure(openRecorder(file), 'encoder', /--drop-unreadable/);
  execute(file, "UPDATE sources SET metadata = '{}'");
  await expectFailure(openRecorder(file), 'encoder-mismatch', /another recorder's/);
});

test('recordLines rejects when its input or a callback fails, and keeps what it has read when aborted', async ({
  scratch,
}) => {
  const [file, stream] = [scratch.path('a'), 's'];
  await expectFailure(recordLines(file, createReadStream(scratch.path('absent')), { stream }), 'unfinished', /ENOENT/);
  const onCommit = () => JSON.parse('{');
  await expectFailure(
    recordLines(file, Readable.from(['{}\n']), { stream, onCommit }),
    'unfinished',
    /JSON.*1 row stored/,
  );

  const endless = new PassThrough();
  endless.write('{}\n'.repeat(100));
  expect((await recordLines(file, endless, { stream, signal: AbortSignal.abort() })).rows).toBe(100);
});
