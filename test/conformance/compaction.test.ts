import { statSync } from 'node:fs';
import * as cambium from '../../src-main/index.ts';
import { findRuns } from '../../src-main/operations/compact/runs.ts';
import { encoderModule, ENCODES } from '../support/encoders.ts';
import { archiveOf, decodedSegments, pairs, parquetSegment, segmentRows } from '../support/segments.ts';
import { append, column, contents, execute, rows } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';

async function compacted(file, request = {}, options = undefined) {
  const plan = await cambium.planCompact({ files: [file], ...request }, options);
  const receipt = await cambium.compact({ files: [file], ...request, expect: plan.token }, options);
  expect(receipt).toMatchObject({ rows: plan.rows, after: plan.after });
  return receipt;
}
const withKeys = (...values) => pairs(values.map((k) => ({ keys: { k: String(k) } })));

test('C65: small segments merge up to the target, in order', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: pairs(Array(10).fill({})) });
  expect(await compacted(file, { rows: 8 })).toMatchObject({ before: 10, after: 3, merges: 3 });
  expect(
    rows(file, 'SELECT seq, rows, first_ts, last_ts FROM segments ORDER BY seq').map((row) => row.map(Number)),
  ).toEqual([
    [0, 8, 1, 8],
    [4, 8, 9, 16],
    [8, 4, 17, 20],
  ]);
  expect((await decodedSegments(file)).flatMap((each) => each.rows.map(({ v }) => Number(v)))).toEqual(
    Array.from({ length: 20 }, (_, index) => index + 1),
  );
  expect((await cambium.verify({ file, deep: true })).findings).toEqual([]);
});

test('C66: full segments are left alone, and nothing else ever changes', async ({ scratch }) => {
  const file = await archiveOf(scratch, {
    full: [parquetSegment(1, 10), parquetSegment(11, 10)],
    s: pairs([{}, {}]),
    unselected: pairs([{}, {}]),
  });
  append(file, 's', [[5, '{}']]);
  execute(file, "INSERT INTO caller_rows VALUES (1, 's', 1, x'00')");
  await cambium.putDocument({ file, kind: 'k', name: 'n', schema: 's', body: '1' });
  const apart = ({ segments, ...tables }) => ({ ...tables, segments: segments.filter(([, stream]) => stream !== 's') });
  const before = apart(contents(file));
  const request = { rows: 10, streams: ['full', 's'] };
  expect([(await compacted(file, request)).merges, (await compacted(file, request)).merges]).toEqual([1, 0]);
  expect([apart(contents(file)), segmentRows(file)]).toEqual([before, [4]]);
});

test('C67: the file shrinks, even for one stream, unless the job is cancelled', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: pairs(Array(600).fill({})) });
  const [{ size }, before] = [statSync(file), contents(file)];
  await expectFailure(cambium.compact({ files: [file] }, cancellingAt(/Reading/)), 'cancelled', /Nothing was changed/);
  expect(contents(file)).toEqual(before);
  await compacted(file, { streams: ['s'] });
  expect(statSync(file).size).toBeLessThan(size / 4);
});

test('C68: a change of columns stops a merge, unless they are united', async ({ scratch }) => {
  const shapes = [2, 2, 5, 5, 2, 2].map((count) => ({ columns: ['a', 'b', 'c', 'd', 'e'].slice(0, count) }));
  const file = await archiveOf(scratch, { s: pairs(shapes) });
  const stopped = await compacted(scratch.copy(file, 'stopped'));
  expect(stopped).toMatchObject({
    after: 3,
    stops: [{ time: 5n, reason: 'columns come or go' }, { time: 9n }],
    notes: [{ code: 'merge-stops' }],
  });
  await compacted(file, { columns: 'union' });
  const [merged, ...others] = await decodedSegments(file);
  expect([others, merged.rows.filter(({ e }) => e === null).length, merged.required]).toEqual([
    [],
    8,
    ['_ts', 'a', 'b'],
  ]);
});

test('C69: a column whose metadata changes ends the run even so', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: pairs([7, 7, 9, 9].map((id) => ({ metadata: { id: String(id) } }))) });
  await compacted(file, { columns: 'union' });
  expect((await decodedSegments(file)).map(({ fieldMetadata }) => fieldMetadata.v.id)).toEqual(['7', '9']);
});

test.for(['stop', 'union'])(
  'C70: file metadata must agree in any order, and is kept, under %s',
  async (columns, { scratch }) => {
    const keys = [{ k: '7', j: '1' }, { j: '1', k: '7' }, { k: '9' }, { k: '9' }];
    const file = await archiveOf(scratch, { s: pairs(keys.map((each) => ({ keys: each }))) });
    await compacted(file, { columns });
    expect((await decodedSegments(file)).map((each) => each.keys)).toEqual([keys[0], keys[2]]);
  },
);

test.for([
  ['C70', 'new Map([["k", run.get("k") + next.get("k")]])', [7, 7, 9, 9], ['7799']],
  [
    'C71',
    'run.get("k").length < 3 ? new Map([["k", run.get("k") + next.get("k")]]) : undefined',
    [1, 2, 3, 4],
    ['123', '4'],
  ],
  ['C71', '[run, next].some((keys) => keys.get("k") === "9") ? undefined : run', [7, 7, 9, 7, 7], ['7', '9', '7']],
])(
  "%s: an encoder's own merge of metadata decides, and a run never jumps a segment",
  async ([, merge, given, expected], { scratch }) => {
    const file = await archiveOf(scratch, { s: withKeys(...given) }, { encoder: 'text/1' });
    await compacted(
      file,
      {},
      { encoders: [encoderModule(scratch, `${ENCODES.all}, mergeKeys: (run, next) => ${merge}`)] },
    );
    expect((await decodedSegments(file)).map(({ keys }) => keys.k)).toEqual(expected);
  },
);

test('C72: a segment that its columns refuse is not shown to the merge, and adds no column', async ({ scratch }) => {
  const refused = { columns: ['v', 'only'], metadata: { id: '9' }, keys: { k: 'refused' } };
  const file = await archiveOf(scratch, { s: pairs([{}, {}, refused]) }, { encoder: 'text/1' });
  const members = `${ENCODES.all}, mergeKeys(run, next) { if (next.has("k")) throw new Error("shown"); return run }`;
  await compacted(file, { columns: 'union' }, { encoders: [encoderModule(scratch, members)] });
  expect((await decodedSegments(file)).map(({ names }) => names)).toEqual([
    ['_ts', 'v'],
    ['_ts', 'v', 'only'],
  ]);
});

const NO_CAP = { rows: Infinity, bytes: Infinity, isFull: false };

test('C72: forty alternating schemas are opened at most twice each', () => {
  let opened = 0;
  const newFit = (first) => ({
    offer: ({ schema }) => (opened++, (first ??= schema) === schema ? undefined : 'differs'),
  });
  const segments = Array.from({ length: 40 }, (_, index) => ({ rows: 2, bytes: 1, schema: index % 2 }));
  expect(findRuns(segments, NO_CAP, () => newFit()).merges).toEqual([]);
  expect(opened).toBeLessThanOrEqual(80);
});

test('C39, C73: the catalog goes on counting input rows, not Parquet rows', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: [1, 2, 3, 4].map((ts) => parquetSegment(ts, 1, { repeat: 2 })) });
  await compacted(file);
  expect([segmentRows(file), (await decodedSegments(file))[0].rows.length]).toEqual([[4], 8]);
});

test('a segment that is not Parquet stays, and its neighbours merge around it', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: pairs(Array(5).fill({})) });
  execute(file, "UPDATE segments SET bytes = x'00' WHERE seq = 2");
  expect((await compacted(file)).stops).toMatchObject([{ time: 5n, reason: expect.stringContaining('not readable') }]);
  expect(column(file, 'SELECT seq FROM segments ORDER BY seq')).toEqual([0n, 2n, 3n]);
});

// Merging pair by pair reaches the same levels with 10 and 8,120 units rewritten. Here a cascade is one merge.
test.for([
  [7, [2, 1, 0], 8],
  [1000, [9, 8, 7, 6, 5, 3], 4560],
])('compacting after each of %i equal seals leaves tiers, and rewrites little', ([seals, levels, expected]) => {
  let [segments, rewritten] = [[], 0];
  for (let seal = 0; seal < seals; seal++) {
    segments.push({ rows: 1, bytes: 1 });
    for (const run of findRuns(segments, NO_CAP, () => ({ offer: () => undefined })).merges) {
      const merged = run.reduce((total, each) => total + each.rows, 0);
      segments = [...segments.filter((each) => !run.includes(each)), { rows: merged, bytes: merged }];
      rewritten += merged;
    }
  }
  expect([segments.map((each) => Math.log2(each.rows)), rewritten]).toEqual([levels, expected]);
});

test('a large segment waits for the newer ones, unless the merge is to be full', async ({ scratch }) => {
  const file = await archiveOf(scratch, { s: [parquetSegment(1, 50), parquetSegment(51, 2), parquetSegment(53, 2)] });
  expect([(await compacted(file)).notes[0].code, segmentRows(file)]).toEqual(['segments-spared', [50, 4]]);
  await compacted(file, { full: true });
  expect(segmentRows(file)).toEqual([54]);
});
