import { setTimeout as pause } from 'node:timers/promises';
import * as cambium from '../../src-main/index.ts';
import { encoderModule } from '../support/encoders.ts';
import { column, execute, rows } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import {
  at,
  built,
  clockOffsetsOf,
  editing,
  lockOut,
  reading,
  reopening,
  segment,
  stored,
  textOf,
  texts,
  writing,
} from '../support/writing.ts';

const sourcesOf = async (file) => (await cambium.info({ file })).sources;
const IMPATIENT = { busyTimeout: '1ms' };

test('C27: a late row is dropped alone, named and counted', async ({ scratch }) => {
  const { file, writer, source } = await writing(scratch);
  await source.append(at('s', 100));
  await source.seal();
  expect(await source.append(at('s', 100, 50))).toEqual({
    rows: 0,
    late: [
      { stream: 's', ts: 100n },
      { stream: 's', ts: 50n },
    ],
  });
  expect(await source.append(at('s', 50, 200, 300))).toMatchObject({ rows: 2, late: [{ ts: 50n }] });
  expect(await source.append(at('sibling', 10))).toEqual({ rows: 1, late: [] });
  expect(await (await writer.addSource()).append(at('s', 10))).toEqual({ rows: 1, late: [] });
  expect(stored(file).wal).toEqual([200, 300]);
  expect((await writer.status()).sources).toMatchObject([
    { rows: 4, lateRows: 3 },
    { rows: 1, lateRows: 0 },
  ]);
});

test('C28, H7: unsealed rows come in any order, and a seal touches each named stream once', async ({ scratch }) => {
  const { file, encoder, source } = await writing(scratch);
  await source.append([...at('s', 300), ...at('other', 1)]);
  await source.append(at('s', 100));
  await source.seal({ streams: ['s', 's'] });
  await source.append(at('s', 400));
  expect(await texts((await reading(file, encoder)).segments(1, 's'))).toEqual(['100,300', '400']);
  expect(stored(file, 'other')).toEqual({ segments: [], wal: [1] });
});

test("C29, H11: in one commit, a source's bad rows cost only its own append, for a named cause", async ({
  scratch,
}) => {
  const { file, writer, source: a } = await writing(scratch, { encoder: 'json/1' });
  const [b, c, gone] = [await writer.addSource(), await writer.addSource(), await writer.addSource()];
  await a.append(at('s', 1));
  execute(file, `DELETE FROM sources WHERE id = ${gone.id}`);
  await Promise.all([
    expectFailure(a.append(at('s', 2, 1)), 'conflict', /s already has a row at 1/),
    b.append(at('s', 1, 2)),
    expectFailure(
      c.append([...at('s', 1), { stream: 's', ts: 2n, data: '[]' }]),
      'bad-row',
      /row of s at 2: it is an array/,
    ),
    expectFailure(gone.append(at('s', 1)), 'no-match', /no source with that id/),
  ]);
  expect(await writer.status()).toMatchObject({
    commits: 2,
    sources: [{ refusedRows: 2 }, { rows: 2 }, { rows: 0 }, {}],
  });
  await a.append(at('s', 3));
  expect([a, b, c].map(({ id }) => stored(file, 's', id).wal)).toEqual([[1, 3], [1, 2], []]);
});

test('C30, H15: an append, a seal and retention wait out a lock that is held for a while', async ({ scratch }) => {
  const { file, source } = await writing(scratch, { busyTimeout: '20ms' });
  for (const call of [() => source.append(at('s', 1)), () => source.seal(), () => source.evict({ before: 0n })]) {
    const release = lockOut(file);
    const [done] = await Promise.all([call(), pause(30).then(release)]);
    expect(done.deferred ?? null).toBeNull();
  }
  expect(rows(file, 'SELECT seq, rows FROM segments')).toEqual([[0n, 1n]]);
});

test('H5: every append that cannot be saved rejects and is counted, and the writer recovers', async ({ scratch }) => {
  const { file, writer, source } = await writing(scratch, IMPATIENT);
  const release = lockOut(file);
  await Promise.all([1, 2].map((ts) => expectFailure(source.append(at('s', ts)), 'in-use', /in use/)));
  release();
  await source.append(at('s', 3));
  expect([stored(file).wal, (await writer.status()).sources[0].refusedRows]).toEqual([[3], 2]);
});

test('C31: the first clock offset at a time stays', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  await source.append(
    ['a', 'b'].map((stream, index) => ({ stream, ts: 100n, wallOffset: BigInt(index + 1), data: '' })),
  );
  for (const stream of ['a', 'b']) await source.seal({ streams: [stream] });
  await source.addClockOffset({ ts: 100n, offset: 9n });
  await source.addClockOffset({ ts: 5n, offset: 9n });
  expect(clockOffsetsOf(file)).toEqual([
    [5, 9],
    [100, 1],
  ]);
});

test('C32: patches add up, and one for a vanished source stops nothing', async ({ scratch }) => {
  const { file, writer, source } = await writing(scratch);
  await source.patchMetadata({ a: '1', b: '1' });
  await source.patchMetadata(new Map([['b', '2']]));
  expect(Object.fromEntries((await sourcesOf(file))[0].metadata)).toMatchObject({ a: '1', b: '2', encoder: 'text/1' });
  execute(file, 'DELETE FROM sources');
  await expectFailure(source.patchMetadata({ c: '3' }), 'no-match', /no source with the id 1/);
  expect((await writer.addSource()).id).toBe(1);
});

test('reserved keys keep their exact times and unknown members, and cannot be broken', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  await source.patchMetadata({ events: '{"events":[{"timestamp":1700000000000000001,"x":1.50}],"v":2}' });
  await source.addEvent({ time: 1700000000000000003n, description: 'deploy' });
  expect((await sourcesOf(file))[0].metadata.get('events')).toBe(
    '{"events":[{"timestamp":1700000000000000001,"x":1.50},{"timestamp":1700000000000000003,"description":"deploy"}],"v":2}',
  );
  await source.startEpoch('a', 1n);
  await source.startEpoch('b', 2n);
  await source.setIdentity({
    labels: { host: 'b' },
    metadata: new Map((await sourcesOf(file))[0].metadata).set('encoder', 'x'),
  });
  const [{ metadata, producerEpochs, events, labels }] = await sourcesOf(file);
  expect([metadata.get('producer_epoch'), metadata.get('encoder'), labels.get('host')]).toEqual(['b', 'text/1', 'b']);
  expect(producerEpochs).toEqual([
    { epoch: 'a', from: 1n },
    { epoch: 'b', from: 2n },
  ]);
  expect(events[0]).toMatchObject({ time: 2n, kind: 'producer_epoch' });

  for (const patch of [{ encoder: 'x' }, { writer_sessions: '[]' }, { events: '[]' }, { a: '\ud800' }, { a: 1 }])
    await expectFailure(source.patchMetadata(patch), 'usage', /metadata key|patch/);
});

test('C33: replacing labels changes nothing else', async ({ scratch }) => {
  const file = await built(scratch, { s: [1] }, { labels: { host: 'a' }, metadata: { k: 'v' } });
  const editor = await editing(file);
  await editor.addSource({ labels: { host: 'a' } });
  const [first, second] = (await editor.info()).sources;
  await editor.changeSource(1, { labels: { arm: 'b' } });
  expect((await editor.info()).sources).toEqual([
    { ...first, name: 'b', labels: new Map([['arm', 'b']]) },
    { ...second, name: 'a' },
  ]);
  await expectFailure(editor.changeSource(9, { labels: {} }), 'no-match', /no source with the id 9/);
});

test('C34, C35: a segment is adopted once, and never over other rows', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  await source.append([...at('s', 1000, 2000), ...at('live', 1000)]);
  await source.seal({ streams: ['s'] });
  await expectFailure(source.adopt('s', segment(1500, 3000)), 'conflict', /sealed up to 2000/);
  await expectFailure(source.adopt('live', segment(500, 1500)), 'conflict', /would hide 1 row/);
  await expectFailure(source.adopt('s', { ...segment(3000), rows: 0 }), 'usage', /rows/);
  await expectFailure(source.adopt('s', segment(4000, 3000)), 'usage', /must not end before it starts/);

  const offered = { ...segment(3000, 4000), index: Buffer.from('mine') };
  expect([await source.adopt('s', offered), await source.adopt('s', offered)]).toEqual([true, false]);
  const [, adopted, ...others] = await Array.fromAsync((await reading(file)).segments(1, 's'));
  expect([adopted.seq, textOf(adopted.bytes), textOf(adopted.index), others]).toEqual([1, '3000,4000', 'mine', []]);
  expect((await source.append(at('s', 3500))).late).toHaveLength(1);
});

test('C36, H13: resuming a finished source starts a new session, and keeps all that was', async ({ scratch }) => {
  const { file, encoder, writer, source } = await writing(scratch);
  await source.append(at('s', 1000, 2000));
  await source.seal({ maxRows: 1 });
  await source.finalize({ ts: 2500n, offset: 7n });
  await expectFailure(source.append(at('s', 3000)), 'usage', /is finalized/);
  await writer.close();
  expect((await sourcesOf(file))[0].complete).toBe(true);

  const resumed = await (await reopening(file, { encoder })).resumeSource(1, { clockAnchor: 10000n });
  await resumed.append(at('s', 10001));
  await resumed.seal();
  const [{ complete, writerSessions, events }] = await sourcesOf(file);
  expect([complete, new Set(writerSessions.map(({ session }) => session)).size]).toEqual([false, 2]);
  expect(events).toMatchObject([
    { time: 10000n, kind: 'writer_session', details: "previous session's last row at 2000" },
  ]);
  expect(column(file, 'SELECT seq FROM segments')).toEqual([0n, 1n, 2n]);
  expect(clockOffsetsOf(file).map(([ts]) => ts)).toEqual([2000, 2500, 10001]);
});

test('C37, C38: a clock that went back is refused, and the writer goes on', async ({ scratch }) => {
  const file = await built(scratch, { s: [5000] });
  execute(file, 'UPDATE sources SET complete = 1');
  const writer = await reopening(file);
  await expectFailure(writer.resumeSource(9), 'no-match', /no source with the id 9/);
  await expectFailure(writer.resumeSource(1, { clockAnchor: 5000n }), 'time-backwards', /is not after the newest row/);
  expect((await sourcesOf(file))[0].complete).toBe(true);

  const [source, other] = [await writer.resumeSource(1, { clockAnchor: 6000n }), await writer.addSource()];
  await expectFailure(writer.resumeSource(1), 'usage', /already has source 1 open/);
  await Promise.all([
    expectFailure(source.append([...at('s', 6002), ...at('new', 4500)]), 'time-backwards', /A row of new/),
    other.append(at('s', 4500)),
  ]);
  await source.append(at('s', 6001));
  expect([stored(file).wal, (await writer.status()).sources[0].lateRows]).toEqual([[5000, 6001], 0]);
});

/** A writer whose seal of these streams, each with rows 1000, 2000 and 3000, could not be saved. */
async function deferring(scratch, streams, options) {
  const written = await writing(scratch, { ...IMPATIENT, ...options });
  await written.source.append(streams.flatMap((stream) => at(stream, 1000, 2000, 3000)));
  const release = lockOut(written.file);
  expect((await written.source.seal()).deferred).toMatch(/in use/);
  return { ...written, release };
}
const DROP = { before: 2500n, unsealed: 'drop' };

test('C41, H5: a seal that is locked out writes nothing, shows, and is made up by the next', async ({ scratch }) => {
  const { file, writer, source, release } = await deferring(scratch, ['s']);
  release();
  expect((await writer.status()).sources[0].deferredStreams).toEqual(['s']);
  await source.append(at('s', 4000));
  await source.seal({ maxRows: 2 });
  expect([stored(file).segments, column(file, 'SELECT seq FROM segments')]).toEqual([
    ['1000,2000', '3000,4000'],
    [0n, 1n],
  ]);
  expect((await writer.status()).sources[0].deferredStreams).toEqual([]);
});

test('C42: retention first makes up a deferred seal', async ({ scratch }) => {
  const { file, source, release } = await deferring(scratch, ['s']);
  release();
  expect(await source.evict(DROP)).toMatchObject({ liveRows: 0, heldStreams: [] });
  expect(stored(file).segments).toEqual(['1000,2000,3000']);
});

test('C43: streams whose seal is still locked out are spared', async ({ scratch }) => {
  const { file, source, release } = await deferring(scratch, ['a', 'b', 'unselected']);
  // The filter is asked between the seal and the deletes.
  const streams = (name) => (release(), name !== 'unselected');
  expect(await source.evict({ ...DROP, streams })).toMatchObject({ liveRows: 0, heldStreams: ['a', 'b'] });
  expect(stored(file, 'b')).toEqual({ segments: [], wal: [1000, 2000, 3000] });
});

test('C44: a deferred stream that the encoder then fails on is not held', async ({ scratch }) => {
  const members =
    'encode({ stream }, rows) { if (stream === "a") throw new Error("no"); return segmentOf(rows) }, anchors: () => []';
  const { file, writer, source, release } = await deferring(scratch, ['a', 'b'], {
    encoder: encoderModule(scratch, members),
  });
  release();
  expect(await source.evict(DROP)).toMatchObject({ liveRows: 2, heldStreams: [] });
  expect([stored(file, 'a').wal, stored(file, 'b').segments]).toEqual([[3000], ['1000,2000,3000']]);
  expect(await writer.status()).toMatchObject({
    upkeepFailure: expect.stringContaining('failed on a'),
    sources: [{ deferredStreams: [] }],
  });
});
