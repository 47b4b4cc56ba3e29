import { info } from '../../src-main/index.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { clearEditor, expect, test } from './app.ts';

// The rows begin at 14:13:20 UTC on 21 September, which is the next day in Auckland.
test('times are shown and typed in the chosen zone', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  const { page, menu, sheet, run } = await start(file);
  await page.getByRole('button', { name: 'Time zone: UTC' }).click();
  await expect(sheet.getByLabel('Find a zone')).toBeFocused();
  await page.keyboard.type('kolkata');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Time zone: Asia/Kolkata' }).click();
  await sheet.getByLabel('Find a zone').fill('auck');
  await sheet.getByRole('radio', { name: 'Pacific/Auckland' }).check();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('button', { name: 'Time zone: Pacific/Auckland' })).toBeVisible();

  await page.getByLabel('Range start').fill('02:13:30');
  await page.getByLabel('Range start').press('Enter');
  await page.getByLabel('Range end').fill('14:13:40Z');
  await page.getByLabel('Range end').press('Enter');
  await expect(page.getByLabel('Range start')).toHaveValue('2026-09-22 02:13:30');
  await expect(page.getByLabel('Range end')).toHaveValue('2026-09-22 02:13:40');

  await menu('showRows');
  await expect(page.getByRole('columnheader').first()).toContainText('22 Sep 2026, Pacific/Auckland');
  await expect(page.getByRole('gridcell').first()).toHaveText('02:13:30.000000001');

  await menu('showSql');
  await clearEditor(page.getByRole('textbox', { name: 'Query' }));
  await page.keyboard.insertText('SELECT min(_time), min(_time)::TIMESTAMPTZ FROM "sensor/00"');
  await page.getByRole('button', { name: 'Run' }).click();
  await expect(page.getByRole('gridcell')).toHaveText(['2026-09-21 14:13:30.000000001', '2026-09-22 02:13:30+12']);
  await expect(page.getByRole('columnheader').first()).toContainText('UTC');

  await menu('addEvent');
  await expect(sheet.getByLabel('From')).toHaveValue('2026-09-22 02:13:30');
  await sheet.getByLabel('From').fill('02:13:35');
  await sheet.getByLabel('Description').fill('deploy');
  await expect(sheet).toContainText('21 Sep 2026 14:13:35 to 14:13:40 UTC');
  await run('Add Event');
  const { events } = (await info({ file })).sources[0];
  expect(events.find(({ description }) => description === 'deploy').time).toBe(JSON_START - 1n + 15n * SECOND);
});
