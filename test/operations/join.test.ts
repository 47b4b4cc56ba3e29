import * as cambium from '../../src-main/index.ts';
import { cambium as run } from '../support/command.ts';
import { encoderModule, ENCODES } from '../support/encoders.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { decodedSegments, segmentRows } from '../support/segments.ts';
import { append, column, emptyArchive, execute, numbered, rows } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { built, stored } from '../support/writing.ts';

const at = (seconds) => JSON_START + BigInt(seconds) * SECOND;

/** A copy of one `json/1` source. Each batch of rows but the last is sealed by itself. */
async function copyWith(scratch, name, ...batches) {
  const file = emptyArchive(scratch, name);
  for (const batch of batches) {
    await cambium.seal({ file });
    append(file, 's', batch);
  }
  return file;
}

async function joined(scratch, files, more) {
  const request = { files, output: scratch.path('out'), force: true, ...more };
  const plan = await cambium.planCombine(request);
  const receipt = await cambium.combine(request);
  expect([receipt.rows, receipt.overlaps]).toEqual([plan.rows, plan.overlaps]);
  expect((await cambium.verify({ file: request.output })).findings).toEqual([]);
  return receipt;
}

const valuesIn = async (file) => [
  ...(await decodedSegments(file)).flatMap((segment) => segment.rows.map(({ n }) => Number(n))),
  ...column(file, "SELECT CAST(row AS TEXT) ->> 'n' FROM wal ORDER BY ts").map(Number),
];
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

test.for([
  [
    'are cut differently',
    [
      [numbered(0, 5), numbered(5, 5), []],
      [numbered(3, 4), numbered(7, 5), []],
    ],
    12,
    0,
  ],
  [
    "have sealed each other's live rows",
    [
      [numbered(0, 3), numbered(3, 6)],
      [numbered(2, 5), numbered(7, 5)],
    ],
    12,
    5,
  ],
  ['are both live', [[numbered(0, 8)], [numbered(5, 7)]], 12, 12],
  ['do not meet', [[numbered(0, 5)], [numbered(5, 5), numbered(10, 2)]], 12, 2],
  [
    'fill a hole inside a segment',
    [
      [[...numbered(0, 3), ...numbered(8, 4)], []],
      [numbered(3, 5), []],
    ],
    12,
    0,
  ],
])('copies that %s give each row once, in either order', async ([, copies, count, live], { scratch }) => {
  const files = [await copyWith(scratch, 'a', ...copies[0]), await copyWith(scratch, 'b', ...copies[1])];
  for (const order of [files, files.toReversed()]) {
    expect(await joined(scratch, order)).toMatchObject({ sources: 1, rows: count, conflicts: [] });
    expect([await valuesIn(scratch.path('out')), stored(scratch.path('out')).wal.length]).toEqual([upTo(count), live]);
  }
});

test('a value is the same whatever type its neighbours gave its column', async ({ scratch }) => {
  const shared = [5, '{"n":5,"s":"x","b":true}'];
  const a = await copyWith(scratch, 'a', [shared, [6, '{"n":0.5,"s":1,"b":[]}']], []);
  const b = await copyWith(scratch, 'b', [[4, '{"n":"four"}'], shared], []);
  expect(await joined(scratch, [a, b, await copyWith(scratch, 'c', [shared], [])])).toMatchObject({
    rows: 3,
    conflicts: [],
  });
});

test.for([[[]], [[[]]]])(
  'rows that disagree are a conflict until a copy is preferred',
  async ([sealing], { scratch }) => {
    const a = await copyWith(scratch, 'a', numbered(0, 4), ...sealing);
    const b = await copyWith(scratch, 'b', [[2, '{"n":99}'], ...numbered(3, 2)], ...sealing);
    const request = { files: [a, b], output: scratch.path('out') };
    expect(await cambium.planCombine(request)).toMatchObject({
      blocked: { kind: 'conflict' },
      conflicts: [{ file: b, keptFrom: a, rows: 1, first: 2n }],
    });
    await expectFailure(cambium.combine(request), 'conflict', /disagree about 1 row of s.*--prefer/);
    await expectFailure(cambium.combine({ ...request, prefer: ['c'] }), 'usage', /not one of the archives/);
    for (const [prefer, value] of [
      [a, 2],
      [b, 99],
    ]) {
      await joined(scratch, [a, b], { prefer: [prefer] });
      expect(await valuesIn(scratch.path('out'))).toEqual([0, 1, value, 3, 4]);
    }
  },
);

test('without an encoder, equal segments join, but a cut or a seal is refused by name', async ({ scratch }) => {
  const copy = (name, ...pieces) =>
    built(scratch, { s: pieces }, { name, uuid: 'same', metadata: { encoder: 'acme/7' } });
  const a = await copy('a', [1, 2], [3, 4], 5);
  await joined(scratch, [a, await copy('b', [3, 4], 5, 6)]);
  expect(stored(scratch.path('out'))).toEqual({ segments: ['1,2', '3,4'], wal: [5, 6] });
  for (const other of [await copy('cut', [2, 3]), await copy('sealed', [5, 6])])
    await expectFailure(joined(scratch, [a, other]), 'encoder', /copies of s of .*"acme\/7" encoder/);
});

test('overlapping parts of an archive come back together with all that goes with the rows, once', async ({
  scratch,
}) => {
  const file = scratch.fixture('json-v5');
  const parts = ['early', 'late'].map((name) => scratch.path(name));
  await cambium.edit({ file, event: { time: at(1), description: 'shared' } });
  await cambium.trim({ file, output: parts[0], to: at(55) });
  await cambium.trim({ file, output: parts[1], from: at(20) });
  for (const [index, part] of parts.entries())
    await cambium.edit({ file: part, event: { time: at(9 - index), description: `only ${index}` } });

  expect(await joined(scratch, parts)).toMatchObject({ rows: 400, sources: 2 });
  const output = scratch.path('out');
  for (const table of ['caller_rows', 'clock_offsets', 'wal', 'documents']) {
    const sql = `SELECT * FROM ${table} ORDER BY 1, 2, 3`;
    expect(rows(output, sql)).toEqual(rows(file, sql));
  }
  const [{ events, writerSessions }] = (await cambium.info({ file: output })).sources;
  expect([events.map(({ description }) => description), writerSessions.length]).toEqual([
    ['shared', 'only 1', 'only 0'],
    1,
  ]);
  expect(segmentRows(output, 'sensor/00').reduce((total, count) => total + count)).toBe(180);
});

test('sources are relabelled on the way, and copies with different labels stay apart', async ({ scratch }) => {
  scratch.copy(scratch.fixture('json-v4', 'a'), 'b');
  execute(scratch.fixture('json-v4', 'c'), 'UPDATE sources SET uuid = \'other\', labels = \'{"host":"c"}\'');
  const combine = (...args) => run(scratch, 'combine', ...args, '-o', 'out', '--force');
  const labels = () => column(scratch.path('out'), 'SELECT labels FROM sources').map(JSON.parse);
  expect((await combine('a', 'b', '--label', 'arm=a', '--label', 'arm=b', '--label', 'run=1')).status).toBe(0);
  expect([labels(), column(scratch.path('out'), 'SELECT count(DISTINCT uuid) FROM sources')]).toMatchObject([
    [
      { arm: 'a', run: '1' },
      { arm: 'b', run: '1' },
    ],
    [2n],
  ]);
  await combine('a', 'c', '--label', './a::arm=a', '--label', 'host=c::arm=c');
  expect(labels()).toMatchObject([{ arm: 'a' }, { arm: 'c' }]);
  expect((await combine('a', 'b', 'c', '--label', 'arm=a', '--label', 'arm=b')).status).toBe(2);
});

test('a trim keeps the rows that an encoder leaves for later, and the entries of the rows that it keeps', async ({
  scratch,
}) => {
  const file = await built(scratch, { s: [1, 2, 3, 4, 5], whole: [[1, 9]] }, { metadata: { encoder: 'text/1' } });
  execute(file, "INSERT INTO caller_rows VALUES (1, 'whole', 8, 'x')");
  const encoders = [encoderModule(scratch, `${ENCODES.allButLast}, anchors: (_, rows) => rows.slice(0, 1)`)];
  const { output } = await cambium.trim({ file, output: scratch.path('out'), from: 2n, to: 6n }, { encoders });
  expect(stored(output)).toEqual({ segments: ['2,3,4'], wal: [5] });
  expect(column(output, 'SELECT ts FROM caller_rows')).toEqual([8n]);
});
