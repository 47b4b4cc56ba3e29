import { readFileSync } from 'node:fs';
import { verify } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { append, execute } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';
import { built, editing } from '../support/writing.ts';

const codesOf = ({ findings }) => findings.map(({ code }) => code);
const PAGE = 4096;

function inverted(scratch, bytes, page) {
  const copy = Buffer.from(bytes);
  for (let at = page * PAGE; at < (page + 1) * PAGE; at++) copy[at] ^= 0xff;
  return scratch.write(`page-${page}`, copy);
}

test('C74: a sound archive is counted, and shadowed rows are no damage', async ({ scratch }) => {
  const file = await built(scratch, { s: [[1, 2], 8, 9] });
  for (const deep of [false, true])
    expect(await verify({ file, deep })).toMatchObject({
      sound: true,
      sources: 1,
      streams: 1,
      segments: 1,
      walRows: 2,
    });

  const editor = await editing(await built(scratch, { s: [[1, 2], 1, 2, 9] }, { name: 'shadowed' }));
  expect(await editor.verify()).toMatchObject({
    sound: true,
    findings: [{ code: 'shadowed-rows', detail: expect.stringContaining('2 of its 3'), place: { stream: 's' } }],
  });
  await editor.deleteRows(1, 's', { to: 3n });
  expect((await editor.verify()).findings).toEqual([]);
});

test('C75: faults of the catalog are each named', async ({ scratch }) => {
  const file = await built(
    scratch,
    {
      a: [[1, 2]],
      b: [[1, 2]],
      c: [
        [1, 5],
        [5, 6],
      ],
    },
    { schema: 5 },
  );
  execute(
    file,
    `PRAGMA foreign_keys = OFF;
     UPDATE segments SET first_ts = 9 WHERE stream = 'a'; UPDATE segments SET rows = 0 WHERE stream = 'b';
     INSERT INTO segment_indexes VALUES (1, 'a', 'seven', x'00'); INSERT INTO wal VALUES (9, 's', 1, 0, x'00');
     INSERT INTO sources (labels, metadata, clock_anchor_wall_ns, uuid) SELECT labels, metadata, 0, uuid FROM sources`,
  );
  const result = await verify({ file });
  expect(codesOf(result)).toEqual([
    'orphan-rows',
    'orphan-index',
    'duplicate-uuid',
    'backward-segment',
    'empty-segment',
    'overlapping-segments',
  ]);
  expect(result.findings[1].detail).toContain("source 1, stream 'a', seq 'seven'");
});

test('C76: any inverted page is reported, and never makes it throw', async ({ scratch }) => {
  const bytes = readFileSync(await built(scratch, { s: [[1, 2], 3] }));
  for (let page = 1; page < bytes.length / PAGE; page++) {
    for (const deep of [false, true])
      expect(codesOf(await verify({ file: inverted(scratch, bytes, page), deep }))).toContain('corrupt');
  }
});

test('only a deep check decodes, and the command then exits 3', async ({ scratch }) => {
  const file = scratch.fixture('json-v5', 'a');
  execute(
    file,
    "UPDATE segments SET bytes = substr(bytes, 1, 99) WHERE source_id = 1 AND stream = 'sensor/00' AND seq = 0",
  );
  append(file, 'bad', [[1, 'not json']]);
  expect(await cambium(scratch, 'verify', 'a')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('is sound'),
  });
  const { status, stdout } = await cambium(scratch, 'verify', 'a', '--deep', '--json');
  expect([status, codesOf(JSON.parse(stdout))]).toEqual([3, ['unreadable-rows', 'damaged-segment']]);
});
