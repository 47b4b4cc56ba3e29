import { parquetWriteBuffer } from 'hyparquet-writer';
import { toJson } from '../../src-main/common/json.ts';
import * as cambium from '../../src-main/index.ts';
import { cambium as run } from '../support/command.ts';
import { encoderModule } from '../support/encoders.ts';
import { parquetSegment, thrift, withFooter } from '../support/segments.ts';
import { addSegment, append, column, emptyArchive, execute, numbered } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { at, built, reopening, stored } from '../support/writing.ts';

test("an archive's triggers never run, and stay as they were", async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', numbered(1, 5));
  const triggers = [
    'INSERT ON segments',
    'DELETE ON wal',
    'INSERT ON wal',
    'UPDATE ON sources',
    'DELETE ON segments',
  ].map((event, index) => `CREATE TRIGGER "t""${index}" AFTER ${event} BEGIN INSERT INTO ran VALUES (1); END`);
  execute(file, `CREATE TABLE ran (x); ${triggers.join(';')}`);
  await cambium.seal({ file });
  const writer = await reopening(file);
  await (await writer.resumeSource(1)).append(at('s', 9));
  await writer.close();
  await cambium.evict({ files: [file], before: 7n });
  expect([stored(file), column(file, 'SELECT * FROM ran')]).toEqual([{ segments: [], wal: [9] }, []]);
  expect(column(file, "SELECT sql FROM sqlite_schema WHERE type = 'trigger'")).toEqual(triggers);
});

test('a view in the place of an optional table is not asked', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const endless =
    'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT 1 source_id, i stream, i ts, i blob FROM n';
  execute(file, `DROP TABLE caller_rows; CREATE VIEW caller_rows AS ${endless}`);
  expect([await cambium.callerNames({ file }), (await cambium.verify({ file })).sound]).toEqual([[], true]);
});

/** A small segment under a footer that `lie` has changed. */
const lying = (lie) => withFooter(parquetSegment(1, 5).bytes, lie);

function claimTerabyte(footer) {
  const [group] = footer.field_4;
  footer.field_3 = group.field_3 = 100_000n;
  for (const chunk of group.field_1) chunk.field_3.field_5 = 100_000n;
  group.field_2 = 10n ** 12n;
}

test.for([
  [/1.00 TB once decoded, and the limit is 16.0 GB/, claimTerabyte],
  [/400 MB for each row/, (footer) => (footer.field_4[0].field_2 = 2n * 10n ** 9n)],
  [
    /100,003 columns/,
    (footer) => (footer.field_2 = [...footer.field_2, ...Array(100_001).fill({ field_1: 2, field_4: 'n' })]),
  ],
  [/41 levels of nesting/, (footer) => footer.field_2.splice(1, 0, ...Array(40).fill({ field_4: 'n', field_5: 1 }))],
  [/2.00 GB for one page/, (_, body) => thrift({ field_1: 0, field_2: 2e9, field_3: 1 }).copy(body, 4)],
])('a segment that claims %s is left out of an export, and kept by a recovery', async ([claim, lie], { scratch }) => {
  const file = emptyArchive(scratch);
  addSegment(file, 'huge', 1, 5, lying(lie));
  append(file, 'good', numbered(1, 2));
  const receipt = await cambium.exportArchives({ files: [file], output: scratch.path('out') });
  expect(receipt).toMatchObject({
    rows: 2,
    outcome: 'incomplete',
    leftOut: [{ reason: 'over-limit', detail: expect.stringMatching(claim) }],
  });
  expect((await cambium.verify({ file, deep: true })).findings).toMatchObject([{ code: 'over-limit' }]);
  expect(await cambium.recover({ file })).toMatchObject({ outcome: 'incomplete', sealedRows: 5, lostRows: 0 });
});

test('a row past the limit is refused by name', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  execute(file, "INSERT INTO wal VALUES (1, 's', 7, 0, zeroblob(33000000))");
  await expectFailure(cambium.seal({ file }), 'limit', /row of s at 7 has 33.0 MB, and the limit is 32.0 MB/);
});

test('names that would steer a terminal are escaped in every report', async ({ scratch }) => {
  const file = emptyArchive(scratch, 'a');
  append(file, '\x1b[2J$(id)\n', [[1, '\x1b]0;title\x07']]);
  for (const args of [
    ['verify', 'a', '--deep'],
    ['recover', 'a', '--dry-run'],
    ['recover', 'a'],
  ]) {
    const { stdout } = await run(scratch, ...args);
    expect([stdout.includes('\\u001b[2J'), /[^\P{Cc}\n]/u.test(stdout)]).toEqual([true, false]);
  }
});

test.for([
  ['dies', 'process.exit(7)', /thread stopped/],
  ['runs out of memory', 'for (const all = []; ; ) all.push(Array(1e5).fill(0.5))', /ran out of memory/],
])('a job whose thread %s fails, changes nothing, and the next one runs', async ([, code, message], { scratch }) => {
  const file = await built(scratch, { s: [1, 2] }, { metadata: { encoder: 'text/1' } });
  const fatal = encoderModule(scratch, `encode() { ${code} }`);
  await expectFailure(cambium.seal({ file }, { encoders: [fatal] }), 'unfinished', message);
  expect((await cambium.seal({ file }, { encoders: [encoderModule(scratch)] })).rows).toBe(2);
});

test('a small segment that repeats gigabytes of text is past a limit, for every reader', async ({ scratch }) => {
  const [file, count] = [emptyArchive(scratch), 6000];
  const times = Array.from({ length: count }, (_, row) => BigInt(row + 1));
  const columnData = [
    { name: '_ts', data: times, type: 'INT64' },
    { name: 'v', data: Array(count).fill('x'.repeat(300_000)), type: 'STRING', encoding: 'RLE_DICTIONARY' },
  ];
  const bytes = Buffer.from(parquetWriteBuffer({ columnData, statistics: false, rowGroupSize: count }));
  expect(bytes.length).toBeLessThan(100_000);
  addSegment(file, 's', 1, count, bytes);
  const table = scratch.write('t.parquet', bytes);
  for (const [name, request] of [
    ['verify', { file, deep: true }],
    ['rows', { file, stream: 's' }],
    ['sql', { file, query: 'SELECT v FROM s', limit: 1 }],
    ['exportArchives', { files: [file], output: scratch.path('csv'), format: 'csv' }],
    ['trim', { file, output: scratch.path('part'), from: 10n }],
    ['importFiles', { inputs: [table], output: scratch.path('new'), time: '_ts' }],
  ]) {
    const said = await cambium[name](request).then(toJson, ({ message }) => message);
    expect.soft(said.slice(0, 2000), name).toMatch(/of repeated text, and the limit is 1.00 GB/);
  }
});
