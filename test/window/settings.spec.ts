import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { encoderModule } from '../support/encoders.ts';
import { column } from '../support/sql.ts';
import { storedBy } from '../support/stored.ts';
import { expect, launch, test } from './app.ts';

const DECODE = 'decode: ({ bytes }) => JSON.parse(Buffer.from(bytes))';

test("an encoder added in the settings lets another recorder's rows be sealed", async ({ scratch, start }) => {
  const file = scratch.fixture('foreign-encoder');
  const { page, sheet, inspector, lane, menu, answerDialogs, run } = await start(file);
  await lane('sensor/00').getByRole('rowheader').click();
  await inspector.getByRole('button', { name: 'Add its encoder…' }).click();

  await answerDialogs(encoderModule(scratch, DECODE, null));
  await sheet.getByRole('button', { name: 'Add an encoder…' }).click();
  await expect(sheet.getByRole('alert')).toContainText('has no version');
  const module = encoderModule(scratch, DECODE, 'acme/7');
  await answerDialogs(module);
  await sheet.getByRole('button', { name: 'Add an encoder…' }).click();
  await expect(sheet.getByRole('listitem')).toContainText('acme/7');
  await page.keyboard.press('Escape');
  await expect(inspector).not.toContainText('Only the recorder can read');

  await menu('seal');
  await expect(sheet).toContainText(`--encoder ${module}`);
  await run('Seal 10 rows');
  expect(column(file, 'SELECT count(*) FROM wal')).toEqual([0n]);

  rmSync(module);
  await menu('settings');
  await expect(sheet.getByRole('listitem')).toContainText('does not exist');
  await sheet.getByRole('button', { name: /^Remove/ }).click();
  await expect(sheet.getByRole('listitem')).toHaveCount(0);
});

test('the settings and receipts that 0.1.0 stored are read', async ({ scratch }) => {
  storedBy('0.1.0', scratch);
  const [file, receipts] = [scratch.path('run.dendro'), scratch.path('home/receipts')];
  // It kept receipts by the archive's path.
  renameSync(join(receipts, readdirSync(receipts)[0]), join(receipts, hash('sha256', file).slice(0, 32)));
  const { app, page, inspector, menu } = await launch(scratch.path('home'), file);
  try {
    await menu('showReceipts');
    await page.getByRole('button', { name: /Changed api/ }).click();
    await expect(inspector).toContainText('Edit receipt');
    expect(await app.evaluate(({ nativeTheme }) => nativeTheme.themeSource)).toBe('dark');
  } finally {
    await app.close();
  }
});

test('settings that cannot be read are kept aside, not overwritten', async ({ scratch }) => {
  const broken = '{"queries": ["SELECT 1",]}';
  mkdirSync(scratch.path('home'));
  scratch.write('home/settings.json', broken);
  const { app } = await launch(scratch.path('home'), scratch.fixture('json-v5'));
  try {
    await expect.poll(() => readdirSync(scratch.path('home'))).toContain('settings.json.broken');
    expect(readFileSync(scratch.path('home/settings.json.broken'), 'utf8')).toBe(broken);
  } finally {
    await app.close();
  }
});

test('the views and receipts that 0.2.0 stored are read', async ({ scratch }) => {
  storedBy('0.2.0', scratch);
  const { app, page, inspector, menu } = await launch(scratch.path('home'), scratch.path('metrics.dendro'));
  try {
    await expect(page.getByRole('button', { name: 'Mine' })).toBeVisible();
    await menu('showReceipts');
    await page.getByRole('button', { name: /Thinned 60 rows/ }).click();
    await expect(inspector).toContainText('Thin receipt');
  } finally {
    await app.close();
  }
});
