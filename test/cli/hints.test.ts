import { copy } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { expect, test } from '../support/unit.ts';

test('the library gets a hint as data, and the command line spells it', async ({ scratch }) => {
  const [file, output] = [scratch.fixture('json-v4'), scratch.fixture('json-v5')];
  await expect(copy({ file, output })).rejects.toMatchObject({
    message: expect.stringContaining('or replace it. Nothing was changed.'),
    hints: [{ field: 'force' }],
  });
  expect((await cambium(scratch, 'copy', file, '-o', output)).stderr).toContain(
    'or replace it (--force). Nothing was changed.',
  );
});

test('flags that make one field must come together', async ({ scratch }) => {
  expect(await cambium(scratch, 'edit', 'a', '--to', 'end')).toMatchObject({
    status: 2,
    stderr: 'cambium: --pin and --from go together.\n',
  });
});
