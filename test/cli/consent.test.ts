import { cambium } from '../support/command.ts';
import { column } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

test("compact needs --yes to drop another recorder's caller indexes", async ({ scratch }) => {
  const file = scratch.fixture('json-v5', 'a');
  const before = scratch.state();
  expect(await cambium(scratch, 'compact', 'a')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/loses 12 caller indexes[^]*Add --yes/),
  });
  expect(scratch.state()).toEqual(before);
  expect((await cambium(scratch, 'compact', 'a', '--yes')).status).toBe(0);
  expect(column(file, 'SELECT count(*) FROM segment_indexes')).toEqual([0n]);
});

test('retention needs --yes to use another recording as its cold archive', async ({ scratch }) => {
  scratch.fixture('json-v4', 'a');
  scratch.fixture('json-v5', 'b');
  const [line, before] = [['evict', 'a', '--before', 'end', '--cold', 'b'], scratch.state()];
  expect(await cambium(scratch, ...line)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/web-02[^]*Add --yes/),
  });
  expect(scratch.state()).toEqual(before);
  expect((await cambium(scratch, ...line, '--yes')).status).toBe(0);
});
