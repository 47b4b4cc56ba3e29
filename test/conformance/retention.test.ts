import { statSync } from 'node:fs';
import { describe } from 'vitest';
import { combine, info, seal } from '../../src-main/index.ts';
import { encoderModule, ENCODES } from '../support/encoders.ts';
import { column, execute } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import {
  at,
  built,
  clockOffsetsOf,
  editing,
  reading,
  reopening,
  segment,
  stored,
  texts,
  timesOf,
  writing,
} from '../support/writing.ts';

const entries = (...times) => times.map((ts, index) => ({ ts: BigInt(ts), bytes: Buffer.from(`${ts}#${index}`) }));
const callerTimes = (file, name) =>
  column(file, 'SELECT ts FROM caller_rows WHERE stream = ? ORDER BY ts', name).map(Number);

async function withExtras(file, { offsets = [], caller = {} }) {
  const editor = await editing(file);
  for (const ts of offsets) await editor.addClockOffset(1, { ts: BigInt(ts), offset: 0n });
  for (const [name, times] of Object.entries(caller)) await editor.addCallerRows(1, name, entries(...times));
  await editor.close();
  return file;
}

const evictors = {
  async writer(scratch, file, retention) {
    const writer = await reopening(file, { encoder: encoderModule(scratch) });
    return (await writer.resumeSource(1)).evict(retention).finally(() => writer.close());
  },
  async editor(scratch, file, retention) {
    const editor = await editing(file, encoderModule(scratch));
    return editor.evict(1, retention).finally(() => editor.close());
  },
};

describe.for(Object.entries(evictors))('through the %s', ([, evict]) => {
  test('C51: unsealed rows stay, unless they are to be dropped', async ({ scratch }) => {
    const file = await built(scratch, { a: [[50, 100], 100, 150, 250], b: [10, 300] });
    expect(await evict(scratch, file, { before: 200n })).toMatchObject({ segments: 1, sealedRows: 2, liveRows: 0 });
    expect([stored(file, 'a').wal, stored(file, 'b').wal]).toEqual([
      [150, 250],
      [10, 300],
    ]);
    expect(await evict(scratch, file, { before: 200n, unsealed: 'drop' })).toMatchObject({ liveRows: 2 });
    expect([stored(file, 'a').wal, stored(file, 'b').wal]).toEqual([[250], [300]]);
    await evict(scratch, file, { before: 2n ** 63n - 1n, unsealed: 'drop' });
    expect((await info({ file })).sources[0].streams).toEqual([]);
  });

  test('C52: a filter spares names, and shadowed rows go with their segment', async ({ scratch }) => {
    const file = await built(scratch, { s: [[0, 20], 10, 20, 30], spared: [[0, 20]] });
    await evict(scratch, file, { before: 25n, streams: async (name) => name === 's' });
    expect([stored(file), stored(file, 'spared').segments]).toEqual([{ segments: [], wal: [30] }, ['0,20']]);
  });

  test('C53: clock offsets stay from the oldest remaining row, or else from the cutoff', async ({ scratch }) => {
    const file = await withExtras(await built(scratch, { a: [[100, 200]], b: [[150, 220]] }), {
      offsets: [100, 150, 240, 300],
    });
    await evict(scratch, file, { before: 250n, streams: (name) => name === 'a' });
    expect(clockOffsetsOf(file).map(([ts]) => ts)).toEqual([150, 240, 300]);
    await evict(scratch, file, { before: 250n });
    expect(clockOffsetsOf(file).map(([ts]) => ts)).toEqual([300]);
  });

  test.for([undefined, () => true])(
    'C56: a name with only caller rows is no stream, but is evicted and copied',
    async (streams, { scratch }) => {
      const file = await withExtras(await built(scratch, {}), { caller: { notes: [1, 5] } });
      expect(await evict(scratch, file, { before: 3n, streams })).toMatchObject({ callerRows: 1 });
      await combine({ files: [file], output: scratch.path('copy') });
      expect([(await info({ file })).sources[0].streams, callerTimes(scratch.path('copy'), 'notes')]).toEqual([
        [],
        [5],
      ]);
    },
  );

  test('C57: the floor is asked with the oldest row that stays, for selected names', async ({ scratch }) => {
    const caller = { straddles: [1], cut: [1], rowless: [1], spared: [1] };
    const file = await withExtras(await built(scratch, { straddles: [[1, 4]], cut: [[1, 2], [4]] }), { caller });
    const asked = {};
    const callerFloor = (name, oldest) => ((asked[name] = oldest), 0n);
    await evict(scratch, file, { before: 3n, streams: (name) => name !== 'spared', callerFloor });
    expect(asked).toEqual({ straddles: 1n, cut: 4n, rowless: null });
  });

  test.for([
    [3n, [3, 4, 5]],
    [9n, [4, 5]],
    [-(2n ** 63n), [1, 2, 3, 4, 5]],
  ])('C58: a floor of %s keeps caller rows, but no segment', async ([floor, kept], { scratch }) => {
    const file = await withExtras(await built(scratch, { s: [[1, 3]] }), { caller: { s: [1, 2, 3, 4, 5] } });
    await evict(scratch, file, { before: 4n, callerFloor: () => floor });
    expect([callerTimes(file, 's'), stored(file).segments]).toEqual([kept, []]);
  });

  test.for([
    [{ streams: () => JSON.parse('{') }, /callback failed.*JSON/],
    [{ callerFloor: () => Promise.reject(new Error('no idea')) }, /callback failed.*no idea/],
    [{ callerFloor: () => 3 }, /must return a bigint/],
  ])('H6: a callback that fails is reported, and deletes nothing', async ([callbacks, message], { scratch }) => {
    const file = await withExtras(await built(scratch, { s: [[1, 2]] }), { caller: { s: [1] } });
    await expectFailure(evict(scratch, file, { before: 9n, ...callbacks }), 'usage', message);
    expect([stored(file).segments, callerTimes(file, 's')]).toEqual([['1,2'], [1]]);
  });
});

test('H6: the writer outlives a callback that fails, or that would wait for it', async ({ scratch }) => {
  const { source } = await writing(scratch);
  await source.append(at('s', 1));
  await expectFailure(source.evict({ before: 9n, streams: () => source.seal() }), 'usage', /cannot use the writer/);
  expect((await source.append(at('s', 2))).rows).toBe(1);
});

test.for([
  ['remembering', [2, 4, 5]],
  ['anchored', [1, 2, 3, 4, 5]],
])('H17: dropping unsealed rows keeps those that an encoder which is %s needs', async ([kind, kept], { scratch }) => {
  const { file, source } = await writing(scratch, { encoder: encoderModule(scratch, ENCODES[kind]) });
  await source.append(at('s', 1, 2, 3, 4, 5).map((row) => (row.ts <= 2n ? { ...row, data: 'anchor' } : row)));
  await source.evict({ before: 4n, unsealed: 'drop' });
  expect(stored(file).wal).toEqual(kept);
});

test('retention lowers neither the watermark nor the next seq', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  await source.adopt('s', segment(1, 5));
  await source.evict({ before: 9n });
  expect((await source.append(at('s', 5, 6))).late).toHaveLength(1);
  await source.seal();
  expect(column(file, 'SELECT seq FROM segments')).toEqual([1n]);
});

const bulky = (...times) => ({ ...segment(...times), bytes: new Uint8Array(500_000) });

test('C54: eviction alone does not shrink the file, and segments list oldest first', async ({ scratch }) => {
  const editor = await editing(await built(scratch, { a: [[5], [9]] }));
  await editor.addSegment(1, 'b', bulky(7));
  expect((await editor.listSegments(1)).map(({ last, bytes }) => [last, bytes])).toEqual([
    [5n, 1],
    [7n, 500_000],
    [9n, 1],
  ]);
  await editor.evict(1, { before: 8n });
  expect((await editor.info()).freeBytes).toBeGreaterThan(450_000);
  await editor.shrink();
  expect((await editor.info()).freeBytes).toBe(0);
});

test('a writer gives some space back after each pass, and all of it once it has finished', async ({ scratch }) => {
  const { file, writer, source } = await writing(scratch);
  for (const ts of [1, 2, 3]) await source.adopt('s', bulky(ts));
  const [pages] = column(file, 'PRAGMA page_count');
  await source.evict({ before: 9n });
  expect(column(file, 'PRAGMA page_count')).toEqual([pages - 100n]);
  await source.finalize();
  await writer.close();
  expect(statSync(file).size).toBeLessThan(100_000);
});

test('C55: caller rows keep their order within a time, forwards and backwards', async ({ scratch }) => {
  const { file, source } = await writing(scratch);
  await source.addCallerRows('s', entries(5, 3, 1, 3));
  await source.addCallerRows('many', entries(...Array(2500).fill(7)));
  const reader = await reading(file);
  expect(await texts(reader.callerRows(1, 's'))).toEqual(['1#2', '3#1', '3#3', '5#0']);
  expect(await timesOf(reader.callerRows(1, 's', { from: 3n, to: 5n }))).toEqual([3, 3]);
  expect(await texts(reader.callerRows(1, 's', { to: 4n, newestFirst: true }))).toEqual(['3#3', '3#1', '1#2']);
  const many = await texts(reader.callerRows(1, 'many'));
  expect([new Set(many).size, await texts(reader.callerRows(1, 'many', { newestFirst: true }))]).toEqual([
    2500,
    many.toReversed(),
  ]);
  expect((await reader.callerNames(1)).map(({ name, entries: count }) => [name, count])).toEqual([
    ['many', 2500],
    ['s', 4],
  ]);
});

test("a newer dendro's bounds hold for appends, and nothing is deleted past them", async ({ scratch }) => {
  const file = await built(scratch, { s: [[1, 2]] });
  execute(
    file,
    "CREATE TABLE bounds (source_id, kind, name, ts); INSERT INTO bounds VALUES (1, 0, 'gone', 50), (1, 1, 'notes', 70)",
  );
  const writer = await reopening(file);
  await expectFailure(writer.resumeSource(1, { clockAnchor: 50n }), 'time-backwards', /clock anchor/);
  const source = await writer.resumeSource(1, { newerThan: 'stream' });
  expect(source.floor).toBe(50n);
  await expectFailure(source.append(at('gone', 50)), 'time-backwards', /A row of gone/);
  expect(await source.adopt('gone', segment(40))).toBe(false);
  await expectFailure(source.addCallerRows('notes', entries(71, 70)), 'time-backwards', /not after 70/);
  await source.append([...at('gone', 51), ...at('s', 3)]);
  expect((await source.seal()).rows).toBe(2);
  await expectFailure(source.evict({ before: 9n }), 'unsupported', /bounds table/);
  await writer.close();

  await expectFailure(seal({ file, dropUnreadable: true }), 'unsupported', /bounds table/);
  const editor = await editing(file);
  await expectFailure(editor.deleteSegment(1, 's', 0), 'unsupported', /bounds table/);
  await expectFailure(editor.deleteRows(1, 's', {}), 'unsupported', /bounds table/);
});
