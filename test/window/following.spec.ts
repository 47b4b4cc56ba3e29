import { CAMBIUM, runProgram } from '../support/cli.ts';
import { expect, test } from './app.ts';

test('a consumer shows on the timeline, holds retention back, and can be reset and forgotten', async ({
  scratch,
  start,
}) => {
  const file = scratch.fixture('json-v4');
  const { page, sheet, menu, home } = await start(file);
  const env = { ...process.env, CAMBIUM_HOME: home };
  const follow = (limit) =>
    runProgram([...CAMBIUM, 'follow', file, '--as', 'alerts', '--limit', limit], { env }).stdout;
  const row = page.getByRole('group', { name: 'Consumers' }).getByRole('button', { name: /alerts/ });
  follow('20');
  await expect(row).toContainText('1 min 30 s behind');

  await menu('evict');
  await expect(sheet).toContainText('yet to be read by the consumer alerts');
  await sheet.getByLabel('Remove rows that consumers have yet to read too').check();
  await expect(sheet).toContainText('--ignore-consumers');
  await page.keyboard.press('Escape');

  await row.click();
  await sheet.getByLabel('Time (UTC)').fill('start+50s');
  await sheet.getByRole('button', { name: 'Reset' }).click();
  await expect(row).toHaveAttribute('title', /100 rows to go/);
  expect(JSON.parse(follow('1')).row.n).toBe(50);

  await row.click();
  await sheet.getByLabel('Forget it').check();
  await sheet.getByRole('button', { name: 'Forget' }).click();
  await expect(row).toBeHidden();
});
