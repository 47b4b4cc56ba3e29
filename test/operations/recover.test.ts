import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { jsonEncoder } from '../../src-main/encoders/json/encoder.ts';
import { info, planRecover, recover, seal, verify } from '../../src-main/index.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { addSegment, append, column, emptyArchive, execute, numbered, rows, run } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const liveRows = (file) => Number(column(file, 'SELECT count(*) FROM wal')[0]);

test('the rows in the -wal are counted, then moved into the one file', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 9);
  const rescued = {
    rescuedRows: 9,
    sealedRows: 180,
    liveRows: 29,
    streams: [{ stream: 'sensor/00', last: JSON_START + 108n * SECOND }],
  };
  expect(await planRecover({ file })).toMatchObject(rescued);
  expect(await recover({ file })).toMatchObject({ ...rescued, outcome: 'done' });
  expect(scratch.names()).toEqual(['json-v4.dendro']);
  expect(liveRows(file)).toBe(29);
});

test('a -wal that is cut short, with no -shm, gives every commit before the cut', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 9);
  rmSync(`${file}-shm`);
  truncateSync(`${file}-wal`, statSync(`${file}-wal`).size - 100);
  expect((await recover({ file })).rescuedRows).toBe(8);
  expect(liveRows(file)).toBe(28);
});

test('recovering into a new file leaves the input alone', async ({ scratch }) => {
  const [file, output] = [await crash(scratch.fixture('json-v4'), 9), scratch.path('whole')];
  const before = scratch.state();
  expect(await recover({ file, output })).toMatchObject({ rescuedRows: 9, output });
  expect(scratch.state()).toEqual({ ...before, whole: expect.any(String) });
  expect(liveRows(output)).toBe(29);
});

test('a closed archive is not touched', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const before = scratch.state();
  expect(await recover({ file })).toMatchObject({ headline: 'There is nothing to recover', rescuedRows: 0 });
  expect(scratch.state()).toEqual(before);
});

test('a running recording is not a crashed one', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const recorder = await startRecorder(file);
  await recorder.append(1);
  await expectFailure(recover({ file }), 'in-use', /in use/);
  await recorder.kill();
});

const FIRST = "source_id = 1 AND stream = 'sensor/00'";
const setAside = (file) => rows(`${file}.damaged`, 'SELECT what, stream, bytes FROM damaged');

async function mended(file) {
  const plan = await planRecover({ file });
  const receipt = await recover({ file });
  expect([receipt.accounts, receipt.leftOut, receipt.setAside]).toEqual([plan.accounts, plan.leftOut, plan.setAside]);
  expect((await verify({ file, deep: true })).findings).toEqual([]);
  expect((await recover({ file })).headline).toBe('There is nothing to recover');
  return receipt;
}

test('a stale -shm hides no row', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 2);
  const stale = readFileSync(`${file}-shm`);
  await crash(file, 7);
  writeFileSync(`${file}-shm`, stale);
  expect(await recover({ file })).toMatchObject({ rescuedRows: 9, outcome: 'done' });
});

test('a torn write is reported as unknown, and its bytes are set aside', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 9);
  truncateSync(`${file}-wal`, statSync(`${file}-wal`).size - 100);
  const wal = readFileSync(`${file}-wal`);
  expect((await verify({ file })).findings).toMatchObject([{ code: 'torn-wal' }]);
  expect(await mended(file)).toMatchObject({
    outcome: 'incomplete',
    lostRows: 0,
    holes: [{ after: JSON_START + 107n * SECOND }],
  });
  const [[what, , bytes]] = setAside(file);
  expect([what, wal.subarray(-bytes.length).equals(bytes)]).toEqual(['wal', true]);
});

test('a segment that does not decode and a row that does not parse are set aside, and the rest stays', async ({
  scratch,
}) => {
  const file = scratch.fixture('json-v5');
  execute(file, `UPDATE segments SET bytes = substr(bytes, 1, 99) WHERE ${FIRST} AND seq = 1`);
  append(file, 'mixed', [
    [1, '{"n":1}'],
    [2, '{"n'],
    [3, '{"n":3}'],
  ]);
  const [[bytes, count, first]] = rows(file, `SELECT bytes, rows, first_ts FROM segments WHERE ${FIRST} AND seq = 1`);
  expect(await mended(file)).toMatchObject({
    outcome: 'incomplete',
    lostRows: Number(count) + 1,
    leftOut: [
      { stream: 'mixed', reason: 'unreadable-rows', first: 2n },
      { reason: 'damaged-segment', first },
    ],
    accounts: { 0: { stream: 'mixed', saved: 2, lost: 1 }, 1: { saved: 100 - Number(count), lost: Number(count) } },
  });
  expect(setAside(file).filter(([what]) => what !== 'index')).toEqual([
    ['row', 'mixed', Buffer.from('{"n')],
    ['segment', 'sensor/00', bytes],
  ]);

  append(file, 'mixed', [[4, 'again']]);
  expect((await recover({ file })).setAside).toBe(`${file}.damaged-2`);
});

test('rows that a damaged segment shadowed take its place', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  append(file, 's', numbered(1, 5));
  addSegment(file, 's', 1, 5, 'PAR1 and nothing more');
  expect(await mended(file)).toMatchObject({ liveRows: 5, lostRows: 0 });
});

test.for([
  ['its count', 'rows = 7', 1],
  ['its start', 'first_ts = first_ts - 5', 0],
  ['an end that hides the unsealed rows', 'last_ts = last_ts * 2', 2],
  ['a backward span', 'last_ts = 5', 1],
  ['its place in the order', 'seq = 77', 0],
])('a catalog row is corrected from its segment: %s', async ([, harm, seq], { scratch }) => {
  const file = scratch.fixture('json-v4');
  const catalog = () => rows(file, `SELECT rows, first_ts, last_ts, bytes FROM segments WHERE ${FIRST} ORDER BY seq`);
  const before = catalog();
  execute(file, `UPDATE segments SET ${harm} WHERE ${FIRST} AND seq = ${seq}`);
  expect((await verify({ file, deep: true })).sound).toBe(false);
  expect(await mended(file)).toMatchObject({ lostRows: 0, liveRows: 20, notes: { 0: { code: 'catalog-corrected' } } });
  expect(catalog()).toEqual(before);
});

test.for([
  ['cut short', '{"encoder":"json/1","host":"a","note":"unfini', { encoder: 'json/1', host: 'a' }],
  ['with a number', '{"encoder":"json/1","port":8080}', { encoder: 'json/1', port: '8080' }],
  ['with a stray quote', '{"a":"x"y","b":"2","encoder":"json/1"}', { a: 'x', b: '2', encoder: 'json/1' }],
  ['nested', '{"encoder":"json/1","c":{"encoder":1}}', { encoder: 'json/1', c: '{"encoder":1}' }],
  ['gone', '\u0001\u0001', { encoder: 'json/1' }],
])('metadata that is %s still opens, and keeps what can be read', async ([, text, kept], { scratch }) => {
  const file = scratch.fixture('json-v4');
  run(file, 'UPDATE sources SET metadata = ?', text);
  expect((await info({ file })).holes).toMatchObject([{ sourceId: 1, stream: null }]);
  await expectFailure(seal({ file }), 'damaged', /metadata of source 1/);
  await mended(file);
  expect([JSON.parse(column(file, 'SELECT metadata FROM sources')[0]), setAside(file)]).toEqual([
    kept,
    [['metadata', null, Buffer.from(text)]],
  ]);
});

test('rows whose source is gone get a new one', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  execute(file, 'PRAGMA foreign_keys = OFF; DELETE FROM sources');
  expect(await mended(file)).toMatchObject({ sealedRows: 180, liveRows: 20, lostRows: 0 });
  expect((await info({ file })).sources).toMatchObject([{ encoder: 'json/1' }]);
});

test('intact rows whose schema is gone stay, and are reported', async ({ scratch }) => {
  const file = scratch.fixture('rezolus-synth');
  const before = scratch.state();
  expect(await recover({ file })).toMatchObject({
    outcome: 'incomplete',
    lostRows: 0,
    notes: { 0: { code: 'unanchored-rows' } },
  });
  expect(scratch.state()).toEqual(before);
});

test('a segment whose damaged time would hide the unsealed rows is the one that goes', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const { bytes } = jsonEncoder.encode(
    {},
    [1n, 2n, 9000n].map((ts) => ({ ts, wallOffset: 0n, bytes: Buffer.from('{}') })),
  );
  addSegment(file, 's', 1, 3, bytes);
  append(file, 's', numbered(4, 5));
  expect(await mended(file)).toMatchObject({ liveRows: 5, lostRows: 3 });
});

test('segments of an unknown format are kept, whatever else their stream has', async ({ scratch }) => {
  const file = scratch.fixture('foreign-encoder');
  execute(file, "UPDATE segments SET bytes = CAST('opaque PAR1' AS BLOB) WHERE seq = 0");
  expect((await recover({ file })).headline).toBe('There is nothing to recover');
});
