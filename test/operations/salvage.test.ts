import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import * as cambium from '../../src-main/index.ts';
import { recorded, withDeletions } from '../faults/archives.ts';
import { cambium as run } from '../support/command.ts';
import { change, flip, PAGE, pagesOf, WAL_FRAME, zero } from '../support/damage.ts';
import { readManifest } from '../support/parquet.ts';
import { crash } from '../support/recorder.ts';
import { column, contents, execute, run as runSql } from '../support/sql.ts';
import { cancellingAt, expect, expectFailure, test } from '../support/unit.ts';

const ALL_ROWS = 2 * (20 * 205 + 308);

async function salvaged(scratch, file) {
  const [request, before] = [{ file, output: scratch.path('out') }, scratch.state()];
  const plan = await cambium.planRecover(request);
  expect(scratch.state()).toEqual(before);
  const receipt = await cambium.recover(request);
  expect(scratch.state()).toMatchObject(before);
  expect([receipt.salvaged, receipt.lostRows, receipt.holes]).toEqual([true, plan.lostRows, plan.holes]);
  expect((await cambium.verify({ file: request.output, deep: true })).findings).toEqual([]);
  return { ...receipt, saved: receipt.sealedRows + receipt.liveRows };
}

test.for([
  ['its first page', (file) => zero(file, 1)],
  ['its page size', (file) => change(file, (bytes) => bytes.writeUInt16BE(8192, 16))],
  ['its stamp', (file) => flip(file, 69)],
  ['its schema number', (file) => flip(file, 60)],
  ['the root of a table', (file) => zero(file, ...pagesOf(file, 'segments', 'internal'))],
  ['an index', (file) => zero(file, ...pagesOf(file, 'sqlite_autoindex_wal_1', 'leaf'))],
  ['the pointer map and a root', (file) => zero(file, 2, ...pagesOf(file, 'wal', 'internal'))],
  ['the header, the pointer map and nothing else', (file) => change(zero(file, 2), (bytes) => bytes.fill(0, 0, 100))],
])('with damage to %s, every record is saved and none that was deleted', async ([, harm], { scratch }) => {
  for (const schema of [4, 5]) {
    const file = await withDeletions(scratch.path(`a${schema}`), { schema });
    if (schema === 5) await cambium.putDocument({ file, kind: 'k', name: 'n', schema: 's', body: '1' });
    const before = contents(file);
    await expectFailure(cambium.recover({ file: harm(file) }), expect.any(String), /Nothing was changed/);
    await cambium.recover({ file, output: scratch.path('out'), force: true });
    expect(contents(scratch.path('out'))).toEqual(before);
  }
});

test.for([512, 65536])('pages of %i bytes are found without a header', async (size, { scratch }) => {
  const file = await recorded(scratch.path('a'));
  execute(file, `PRAGMA journal_mode = DELETE; PRAGMA page_size = ${size}; PRAGMA auto_vacuum = NONE; VACUUM`);
  expect(
    (
      await salvaged(
        scratch,
        change(file, (bytes) => bytes.fill(0, 0, 100)),
      )
    ).saved,
  ).toBe(ALL_ROWS);
});

test('a lost page of unsealed rows is counted exactly, from the index', async ({ scratch }) => {
  const file = await recorded(scratch.path('a'));
  const { saved, lostRows, holes, leftOut } = await salvaged(scratch, zero(file, pagesOf(file, 'wal', 'leaf')[1]));
  const [{ first, last }] = leftOut;
  expect([saved + lostRows, Number(last - first) + 1, holes]).toEqual([ALL_ROWS, lostRows, []]);
  expect(lostRows).toBeGreaterThan(10);
});

test('a segment with a lost page is counted, and what is left of it is set aside', async ({ scratch }) => {
  const file = await recorded(scratch.path('a'));
  const receipt = await salvaged(scratch, zero(file, 2, pagesOf(file, 'segments', 'overflow')[4]));
  expect(receipt).toMatchObject({ saved: ALL_ROWS - 200, lostRows: 200, leftOut: [{ stream: 'a/large' }] });
  expect(column(receipt.setAside, 'SELECT stream FROM damaged')).toEqual(['a/large']);
});

test('a file that is cut short gives all before the cut, and the command says what is unknown', async ({ scratch }) => {
  const file = await recorded(scratch.path('a'));
  truncateSync(file, statSync(file).size - 60 * PAGE - 1000);
  expect(await run(scratch, 'verify', 'a')).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/truncated.*recover -o/),
  });
  expect(await run(scratch, 'recover', 'a')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('recover -o'),
  });
  const { status, stdout } = await run(scratch, 'recover', 'a', '-o', 'out');
  expect([status, stdout]).toEqual([3, expect.stringMatching(/a\/large +4,008 +0 /)]);
  expect(stdout).toMatch(/b\/large +[\d,]+ +(unknown|at least|\d+ segment)/);
});

test.for([
  ['a frame', 32 + 4 * WAL_FRAME + 3000],
  ['the header', 17],
])('commits after damage to %s of the -wal are saved, and no change discards them', async ([, at], { scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 9);
  const wal = readFileSync(flip(`${file}-wal`, at));
  expect((await cambium.verify({ file })).findings).toMatchObject([{ code: 'stranded-commits' }]);
  for (const call of [
    () => cambium.recover({ file }),
    () => cambium.seal({ file }),
    () => cambium.openWriter(file),
    () => cambium.trim({ file, output: scratch.path('t') }),
  ])
    await expectFailure(call(), 'damaged', /cannot reach \d later commits/);
  expect(readFileSync(`${file}-wal`).equals(wal)).toBe(true);
  expect(await salvaged(scratch, file)).toMatchObject({ saved: 209, rescuedRows: 9, lostRows: 0 });
});

test('a file that holds no archive, or a newer one, is refused, and so is a cancel, leaving nothing', async ({
  scratch,
}) => {
  const output = scratch.path('out');
  const [text, newer, cut] = [
    scratch.write('text', 'words '.repeat(5000)),
    scratch.fixture('json-v5'),
    await recorded(scratch.path('cut'), { rounds: 60 }),
  ];
  execute(newer, 'PRAGMA user_version = 6');
  truncateSync(cut, statSync(cut).size - 5000);
  const before = scratch.state();
  await expectFailure(cambium.recover({ file: text, output }), 'not-an-archive', /not a SQLite file/);
  await expectFailure(cambium.recover({ file: newer, output }), 'unsupported', /newer/);
  await expectFailure(cambium.recover({ file: cut, output: cut, force: true }), 'output-is-input', /overwrite/);
  await expectFailure(cambium.recover({ file: cut, output }, cancellingAt(/./)), 'cancelled', /Nothing was changed/);
  expect(scratch.state()).toEqual(before);
});

test('a partly damaged archive opens, and only an export that avoids the damage is complete', async ({ scratch }) => {
  const file = await recorded(scratch.path('a'));
  zero(file, pagesOf(file, 'segments', 'leaf')[2]);
  const { holes, sources } = await cambium.info({ file });
  expect([holes.length > 0, holes.every(({ sourceId, after, before }) => sourceId === 1 && after < before)]).toEqual([
    true,
    true,
  ]);
  expect(sources[1].streams.map(({ sealedRows }) => sealedRows)).toEqual([4000, 100]);
  expect((await run(scratch, 'info', 'a')).status).toBe(3);
  expect((await cambium.verify({ file })).findings.filter(({ place, span }) => place && span)).toHaveLength(
    holes.length,
  );

  for (const [name, selection, complete] of [
    ['all', {}, false],
    ['good', { sources: ['host=b'] }, true],
    ['late', { from: 3000n }, true],
  ]) {
    const { outcome } = await cambium.exportArchives({ files: [file], output: scratch.path(name), ...selection });
    expect([outcome === 'done', readManifest(scratch.path(name)).complete]).toEqual([complete, complete]);
  }
  await expectFailure(cambium.trim({ file, output: scratch.path('t') }), 'damaged', /recover -o/);
});

test('an index that silently lacks a segment lets no copy pass as complete', async ({ scratch }) => {
  const file = await recorded(scratch.path('a'));
  const cellCount = (pagesOf(file, 'sqlite_autoindex_segments_1', 'leaf')[0] - 1) * PAGE + 3;
  change(file, (bytes) => bytes.writeUInt16BE(bytes.readUInt16BE(cellCount) - 1, cellCount));
  expect((await cambium.exportArchives({ files: [file], output: scratch.path('x') })).outcome).toBe('incomplete');
  await expectFailure(cambium.combine({ files: [file], output: scratch.path('c') }), 'damaged', /indexes do not lead/);
  expect((await salvaged(scratch, file)).saved).toBe(ALL_ROWS);
});

test('an index whose times are out of order ends every job', async ({ scratch }) => {
  const file = await recorded(scratch.path('a'), { rounds: 0 });
  const [leaf] = pagesOf(file, 'sqlite_autoindex_wal_1', 'leaf');
  // The entry of a/large's last row, at 8, gets the time 2.
  change(file, (bytes) => (bytes[bytes.indexOf('a/large\x08', (leaf - 1) * PAGE) + 7] = 2));
  expect((await cambium.verify({ file, deep: true })).sound).toBe(false);
  expect((await cambium.exportArchives({ files: [file], output: scratch.path('x') })).outcome).toBe('incomplete');
  await expectFailure(cambium.seal({ file }), 'damaged', /out of order/);
  expect((await salvaged(scratch, file)).saved).toBe(616);
});

test('whichever frame of a -wal is damaged, only the last commit can be lost, and that is said', async ({
  scratch,
}) => {
  const file = await crash(scratch.fixture('json-v4'), 5);
  const wal = readFileSync(`${file}-wal`);
  for (let at = 32 + 2000; at < wal.length; at += WAL_FRAME) {
    rmSync(`${file}-shm`, { force: true });
    writeFileSync(`${file}-wal`, wal);
    flip(`${file}-wal`, at);
    const { liveRows, holes } = await cambium.recover({ file, output: scratch.path('out'), force: true });
    expect([liveRows >= 24, liveRows === 25 || holes.length > 0]).toEqual([true, true]);
    expect((await cambium.exportArchives({ files: [file], output: scratch.path('x'), force: true })).outcome).toBe(
      'incomplete',
    );
  }
});

test('a -wal from an earlier moment is not folded in, and a salvage does without it', async ({ scratch }) => {
  const file = await crash(scratch.fixture('json-v4'), 2);
  const early = readFileSync(`${file}-wal`);
  await cambium.recover({ file });
  runSql(file, 'INSERT INTO wal SELECT 1, stream, max(ts) + 1, 0, row FROM wal GROUP BY stream');
  writeFileSync(`${file}-wal`, early);
  expect((await cambium.verify({ file })).findings).toMatchObject([{ code: 'stale-wal' }]);
  expect((await cambium.info({ file })).holes).toHaveLength(1);
  for (const call of [
    () => cambium.recover({ file }),
    () => cambium.seal({ file }),
    () => cambium.evict({ files: [file], keep: '1s' }),
    () => cambium.openEditor(file),
  ])
    await expectFailure(call(), 'damaged', /is older than/);
  expect((await salvaged(scratch, file)).liveRows).toBe(24);
});

test.for([
  ['an end that is too late', (file) => execute(file, 'UPDATE segments SET last_ts = last_ts + 1000 WHERE seq = 19')],
  [
    'a wrong end in the index',
    (file) =>
      change(
        file,
        (bytes) =>
          (bytes[
            bytes.indexOf('a/large\x0f\xa0', (pagesOf(file, 'segments_by_time', 'leaf')[0] - 1) * PAGE, 'latin1') + 7
          ] = 0x7f),
      ),
  ],
  ['rows without a source', (file) => execute(file, 'PRAGMA foreign_keys = OFF; DELETE FROM sources WHERE id = 2')],
  [
    'figures of the wrong type',
    (file) => execute(file, "UPDATE segments SET rows = 'abc', last_ts = 1.5 WHERE seq = 3"),
  ],
])('with %s, no export passes as complete, and every row is recovered', async ([, harm], { scratch }) => {
  const file = await recorded(scratch.path('a'));
  harm(file);
  expect((await cambium.verify({ file })).sound).toBe(false);
  expect((await cambium.exportArchives({ files: [file], output: scratch.path('x') })).outcome).toBe('incomplete');
  const { sealedRows, liveRows } = await cambium.recover({ file, output: scratch.path('out') });
  expect(sealedRows + liveRows).toBe(ALL_ROWS);
});
