import * as fc from 'fast-check';
import { encodeFrame, preamble } from '../../src-main/index.ts';
import { framesIn, handshake, NO_INDEX, rowsAt, segmentAt, storing, streamOf, UUID } from '../support/frames.ts';
import { column, rows } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { stored } from '../support/writing.ts';

const [MIN, MAX] = [-(2n ** 63n), 2n ** 63n - 1n];
const none = new Uint8Array();
const state = { a: 5n, b: 2n ** 64n - 1n };
const entry = (more) => ({ kind: 'index', ordinal: 0, name: 'n', ts: 1n, isDelta: false, state, bytes: none, ...more });
const update = { kind: 'sourceUpdate', ordinal: 0, seen: 1n, labels: new Map(), metadata: new Map() };

const FRAMES = [
  handshake({ clockAnchor: MIN, complete: true, labels: new Map([['\ufeffé', '']]) }),
  handshake({ uuid: null, metadata: new Map() }),
  handshake({ uuid: '' }),
  entry({ ts: MAX, isDelta: true }),
  rowsAt([]),
  { ...rowsAt([]), seq: 2n ** 64n - 1n, rows: [{ stream: '', ts: MIN, wallOffset: MAX, bytes: none }] },
  segmentAt([1], { first: MIN, last: MAX, bytes: none }),
  segmentAt([1], { bytes: Uint8Array.of(1), index: none }),
  { kind: 'clockOffset', ordinal: 2 ** 32 - 1, ts: MIN, offset: MAX },
  update,
];

test('C86: every kind of frame round-trips, however the stream is cut into chunks', async () => {
  const bytes = streamOf(...FRAMES);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: bytes.length }), async (size) => {
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      expect(await framesIn(...chunks)).toEqual(FRAMES);
    }),
    { seed: 1, numRuns: 20, examples: [[1]] },
  );
  const example = streamOf({ kind: 'clockOffset', ordinal: 0, ts: 1n, offset: 2n }).toString('hex');
  expect(example).toBe(
    '64656e64726f2d7265706c000100 15000000 05 00000000 0100000000000000 0200000000000000'.replaceAll(' ', ''),
  );
});

function framed(payload) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(payload.length);
  return Buffer.concat([length, Buffer.from(payload)]);
}

test('C87: a payload that is too short or too long is refused, and so is a stream cut anywhere in a frame', async () => {
  for (const frame of FRAMES) {
    const bytes = encodeFrame(frame);
    for (let end = 1; end < bytes.length; end++) {
      await expectFailure(framesIn(streamOf(bytes.subarray(0, end))), 'bad-input', /ends inside a frame/);
      if (end > 4) await expectFailure(framesIn(streamOf(framed(bytes.subarray(4, end)))), 'bad-input', /shorter/);
    }
    await expectFailure(framesIn(streamOf(framed([...bytes.subarray(4), 0]))), 'bad-input', /longer/);
  }
});

const BAD_FRAMES = [
  ['an oversized length', [255, 255, 255, 255], /has 4\.29 GB, and the limit is 67/],
  ['the length 0', [0, 0, 0, 0], /length 0/],
  ['a cut length', [9], /ends inside a frame/],
  ['a bad flag', framed([0x60, 0, 0, 0, 0, 2]), /a flag is 2/],
  ['a name that is not UTF-8', framed([4, 0, 0, 0, 0, 1, 0, 0, 0, 0xff]), /not UTF-8/],
  ['a count that lies', framed([...encodeFrame(rowsAt([])).subarray(4, -4), 255, 255, 255, 255]), /shorter/],
  ['a second handshake', handshake(), /second handshake/],
  ['C89: rows without a handshake', rowsAt([9], { ordinal: 1 }), /no handshake/],
  ['C89: an update without a handshake', { ...update, ordinal: 1 }, /no handshake/],
  ['a segment that ends before it starts', segmentAt([9, 3]), /claims 2 rows from 9 to 3/],
];

test.for(BAD_FRAMES)('C87: after %s, the copy keeps what came before', async ([, bad, message], { scratch }) => {
  const storingAll = storing(scratch.path('copy'), streamOf(handshake(), rowsAt([1, 2]), bad));
  await expectFailure(storingAll, 'unfinished', message);
  await expectFailure(storingAll, 'unfinished', /keeps all that came before/);
  expect(stored(scratch.path('copy')).wal).toEqual([1, 2]);
});

test.for([
  ['another preamble', 'Welcome to web-01\n', 'bad-input', /does not start with "dendro-repl"/],
  ['no input', '', 'bad-input', /it is empty/],
  ['a cut preamble', 'dendro', 'bad-input', /inside its preamble/],
  ['version 99', [...preamble().subarray(0, -2), 99, 0], 'unsupported', /protocol 99/],
])('C87: %s makes no file', async ([, input, kind, message], { scratch }) => {
  await expectFailure(storing(scratch.path('copy'), Buffer.from(input)), kind, message);
  expect(scratch.names()).toEqual([]);
});

test('C87: an unknown kind is skipped and counted, and a frame over 64 MiB is not encoded', async ({ scratch }) => {
  const done = await storing(scratch.path('copy'), streamOf(handshake(), framed([200, 1]), rowsAt([1])));
  expect(done).toMatchObject({ unknownFrames: 1, rows: 1 });
  expect(() => encodeFrame(segmentAt([1], { bytes: new Uint8Array(2 ** 26) }))).toThrow(/A segment of s.*limit/);
});

test('C88: rows are skipped until an index frame gives their state, which each source has for itself', async ({
  scratch,
}) => {
  const one = { a: 1n, b: 0n };
  const frames = [
    ...[handshake(), handshake({ ordinal: 1, uuid: null })],
    ...[rowsAt([1], { state }), entry({ isDelta: true }), rowsAt([2], { state })],
    ...[entry(), rowsAt([3], { state }), rowsAt([4], { state: one }), rowsAt([5], { state: NO_INDEX })],
    ...[entry({ isDelta: true, state: one }), rowsAt([6], { state: one })],
    ...[rowsAt([7], { ordinal: 1, state: one }), rowsAt([8], { ordinal: 1 })],
  ];
  const file = scratch.path('copy');
  expect(await storing(file, streamOf(...frames))).toMatchObject({ rows: 3, rowsSkipped: 5, callerEntries: 3 });
  expect([stored(file).wal, stored(file, 's', 2).wal]).toEqual([[3, 6], [8]]);
});

test('C89: only a jump in seq is a gap, and a repeated row costs only itself', async ({ scratch }) => {
  const frames = [
    rowsAt([1], { seq: 5n }),
    rowsAt([], { seq: 6n }),
    rowsAt([1, 2], { seq: 7n }),
    rowsAt([3], { seq: 9n }),
  ];
  const done = await storing(scratch.path('copy'), streamOf(handshake(), ...frames, rowsAt([4], { seq: 10n })));
  expect(done).toMatchObject({ gaps: 1, rows: 4, rowsHeld: 1 });
});

test.for([true, false])(
  'C90: the copy has the uuid, and is complete as the handshake says: %s',
  async (complete, { scratch }) => {
    const file = scratch.path('copy');
    const done = await storing(
      file,
      streamOf(handshake({ complete }), segmentAt([1, 2]), segmentAt([1, 2]), rowsAt([])),
    );
    expect(done).toMatchObject({ segments: 1, segmentsHeld: 1 });
    expect(rows(file, 'SELECT uuid, complete FROM sources')).toEqual([[UUID, BigInt(complete)]]);
    expect(column(file, 'SELECT count(*) FROM clock_offsets')).toEqual([0n]);
  },
);

test('a copy that is cut off before a finished source has come whole is not complete', async ({ scratch }) => {
  await storing(scratch.path('copy'), streamOf(handshake({ complete: true }), segmentAt([1, 2])));
  expect(column(scratch.path('copy'), 'SELECT complete FROM sources')).toEqual([0n]);
});

test('a handshake with another encoder is refused, and a source without a uuid is continued', async ({ scratch }) => {
  const file = scratch.path('copy');
  for (const ts of [1, 2]) await storing(file, streamOf(handshake({ uuid: null }), rowsAt([1, ts])));
  expect([column(file, 'SELECT id FROM sources'), stored(file).wal]).toEqual([[1n], [1, 2]]);
  const other = handshake({ uuid: null, metadata: new Map([['encoder', 'acme/2']]) });
  await expectFailure(storing(file, streamOf(other, rowsAt([3]))), 'encoder-mismatch', /"json\/1".*"acme\/2"/);
});

test('a segment takes the place of the rows and segments that it covers, and of no others', async ({ scratch }) => {
  const file = scratch.path('copy');
  const start = [handshake({ metadata: new Map([['encoder', 'acme/1']]) })];
  await storing(file, streamOf(...start, segmentAt([3, 4]), segmentAt([5]), rowsAt([6, 7, 9]), segmentAt([5, 6, 7])));
  expect(stored(file)).toEqual({ segments: ['3,4', '5,6,7'], wal: [9] });

  await expectFailure(
    storing(file, streamOf(...start, segmentAt([6, 7, 9]))),
    'unfinished',
    /sealed some of that time/,
  );
  await expectFailure(storing(file, streamOf(...start, segmentAt([10]))), 'unfinished', /hide 1 older row.*--encoder/);
  const { missed } = await storing(file, streamOf(...start, segmentAt([1, 2])));
  expect(missed).toMatchObject([{ reason: 'too-old', from: 1n, to: 3n }]);
  expect(stored(file)).toEqual({ segments: ['3,4', '5,6,7'], wal: [9] });
});
