// Jobs on archives whose segments are damaged. test/faults/catalog.test.ts has those whose catalog is.

import * as cambium from '../../src-main/index.ts';
import { cambium as command } from '../support/command.ts';
import { column, contents, execute } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const ZERO = "UPDATE segments SET bytes = zeroblob(length(bytes)) WHERE stream = 'sensor/00' AND seq = 1";
const SEGMENTS = 'SELECT bytes FROM segments ORDER BY stream, first_ts';

test('a job that meets hidden rows stops, points to Recover and changes nothing', async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), scratch.path('out')];
  execute(file, "UPDATE segments SET last_ts = last_ts + 5000000000 WHERE stream = 'sensor/00' AND seq = 2");
  const before = contents(file);
  for (const job of [
    () => cambium.compact({ files: [file] }),
    () => cambium.seal({ file }),
    () => cambium.evict({ files: [file], before: 'end' }),
    () => cambium.trim({ file, output }),
    () => cambium.combine({ files: [file], output }),
  ])
    await expectFailure(job(), 'damaged', /hides 5 unsealed rows of sensor\/00.*recover/);
  expect([contents(file), scratch.names()]).toEqual([before, ['json-v4.dendro']]);
});

test.for(['trim a -o out', 'combine a -o out', 'copy a -o out', 'evict a --before end --cold out', 'compact a --yes'])(
  '%s names a damaged segment, and exits 3',
  async (line, { scratch }) => {
    execute(scratch.fixture('json-v4', 'a'), ZERO);
    const { status, stdout } = await command(scratch, ...line.split(' '));
    expect([status, stdout]).toEqual([3, expect.stringMatching(/^! .*sensor\/00.*14:13:50 to 14:14:19/m)]);
  },
);

test.for([false, true])('of two copies, the one that decodes is taken; reversed: %s', async (reverse, { scratch }) => {
  const files = [scratch.fixture('json-v4', 'sound'), scratch.fixture('json-v4', 'damaged')];
  execute(files[1], ZERO);
  const receipt = await cambium.combine({ files: reverse ? files.toReversed() : files, output: scratch.path('out') });
  expect(receipt).toMatchObject({
    outcome: 'incomplete',
    leftOut: [],
    notes: expect.arrayContaining([expect.objectContaining({ code: 'damage-replaced' })]),
  });
  expect(column(scratch.path('out'), SEGMENTS)).toEqual(column(files[0], SEGMENTS));
});
