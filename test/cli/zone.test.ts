import { describeHole } from '../../src-main/contract/holes.ts';
import { cambium } from '../support/command.ts';
import { execute } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

const TOKYO = ['--tz', 'Asia/Tokyo'];

test('rows that are left out are named with times that say UTC', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  execute(file, "UPDATE segments SET bytes = substr(bytes, 1, 99) WHERE stream = 'sensor/00' AND seq = 0");
  for (const command of [
    ['rows', file, '--stream', 'sensor/00'],
    ['export', file, '-o', 'out'],
  ]) {
    const { stdout, stderr } = await cambium(scratch, ...command, ...TOKYO);
    expect(stdout + stderr).toContain('21 Sep 2026 14:13:20 to 14:13:49 UTC: ');
  }
});

test.for([
  [0n, null, 'after 1 Jan 1970 00:00:00 UTC'],
  [null, 0n, 'before 1 Jan 1970 00:00:00 UTC'],
  [0n, 1_000_000_000n, '1 Jan 1970 00:00:00 to 00:00:01 UTC'],
])("a hole's time says UTC (%#)", ([after, before, time]) => {
  expect(describeHole({ sourceId: 1, stream: 's', after, before, detail: 'lost' }, [])).toBe(`s, ${time}: lost`);
});

test('sql prints a zoned time in the zone, and says that the others are UTC', async ({ scratch }) => {
  const query = 'SELECT min(_time) AS plain, min(_time)::TIMESTAMPTZ AS zoned FROM "sensor/00"';
  const { stdout, stderr, status } = await cambium(scratch, 'sql', scratch.fixture('json-v4'), query, ...TOKYO);
  expect(stdout).toMatch(/2026-09-21 14:13:20\.000000001 +2026-09-21 23:13:20\+09/);
  expect([status, stderr]).toEqual([0, expect.stringContaining('The times in plain are UTC.')]);
});
