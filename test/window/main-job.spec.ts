import { readFileSync } from 'node:fs';
import { readExported, readManifest } from '../support/parquet.ts';
import { crash } from '../support/recorder.ts';
import { column } from '../support/sql.ts';
import { expect, test } from './app.ts';

test('open, seal, remove old rows, combine and export', async ({ scratch, start }) => {
  const [file, other] = [scratch.fixture('json-v5'), scratch.fixture('json-v4')];
  const { app, page, sheet, inspector, run, answerDialogs } = await start();

  await answerDialogs(file);
  await page.getByRole('button', { name: 'Open archive…' }).click();
  await expect(page.getByText('This recording was not closed.')).toBeVisible();
  await expect(page.getByText('40 rows not yet sealed')).toBeVisible();

  await page.getByRole('banner').getByRole('button', { name: 'Seal…' }).click();
  await expect(sheet).toContainText('40 rows will be sealed into 4 segments');
  await expect(sheet).toContainText(`cambium seal ${file}`);
  await run('Seal 40 rows');
  await expect(inspector).toContainText('Sealed 40 rows into 4 segments');
  await expect(page.getByText('This recording was not closed.')).toBeHidden();
  expect(column(file, 'SELECT count(*) FROM wal')).toEqual([0n]);

  await page.getByRole('button', { name: 'Retention…' }).click();
  await sheet.getByLabel('Delete for good').check();
  await sheet.getByLabel('Amount').fill('60s');
  await expect(sheet).toContainText('240 rows and 14 caller store entries will be deleted for good');
  await run('Delete 240 rows');
  expect(column(file, 'SELECT sum(rows) FROM segments')).toEqual([160n]);

  await page.getByRole('button', { name: 'Combine…' }).click();
  await answerDialogs(other);
  await sheet.getByRole('button', { name: 'Add recordings…' }).click();
  await expect(sheet).toContainText('2 recordings will become one archive with 3 sources');
  const opened = app.waitForEvent('window');
  await run('Combine');
  const combined = await opened;
  await expect(combined).toHaveTitle('combined.dendro – Cambium');

  await combined.getByRole('button', { name: 'Export…' }).click();
  await combined.getByRole('button', { name: 'Export 6 files' }).click();
  await expect(combined.getByText(/^Exported 360 rows to 6 Parquet files/)).toBeVisible();
  const { rows } = await readExported(scratch.path('combined-parquet'), 'sensor/00');
  expect([rows.length, rows[0].n, rows.at(-1).n]).toEqual([40, 60n, 99n]);
  await expect
    .poll(() => scratch.names())
    .toEqual(['combined-parquet', 'combined.dendro', 'json-v4.dendro', 'json-v5.dendro']);
});

test('a crashed archive is read as it is, then recovered from its banner', async ({ scratch, start }) => {
  const file = await crash(scratch.fixture('json-v4'), 9);
  const before = scratch.state();
  const { page, sheet, inspector, lane, answerDialogs } = await start(file);

  await expect(lane('sensor/00')).toContainText('109');
  await page.getByRole('button', { name: 'Recover…' }).click();
  await expect(sheet).toContainText('9 rescued rows will be moved into the archive');
  await expect.poll(() => scratch.state()).toEqual(before);
  await page.keyboard.press('Enter');
  await expect(inspector).toContainText('9 rescued rows moved into the archive');
  await expect.poll(() => scratch.names()).toEqual(['json-v4.dendro']);

  await answerDialogs(scratch.path('receipt.json'));
  await inspector.getByRole('button', { name: 'Save…' }).click();
  await expect(() =>
    expect(JSON.parse(readFileSync(scratch.path('receipt.json'), 'utf8')).rescuedRows).toBe(9),
  ).toPass();
});

test('the selection fills in an export, across sources', async ({ scratch, start }) => {
  const { page, sheet, lane, run } = await start(scratch.fixture('json-v5'));
  await lane('sensor/01', 0).getByRole('rowheader').click();
  await lane('sensor/00', 1)
    .getByRole('rowheader')
    .click({ modifiers: ['ControlOrMeta'] });
  await page.getByLabel('Range start').fill('start+10s');
  await page.keyboard.press('Tab');
  await page.keyboard.type('start+15s');
  await page.keyboard.press('Enter');

  await page.getByRole('button', { name: 'Export range…' }).click();
  await sheet.getByLabel('Columns').fill('n, count*');
  await expect(sheet).toContainText(
    "--stream web-01::sensor/01 --stream web-02::sensor/00 --column n --column 'count*'",
  );
  await run('Export 2 files');
  expect(readManifest(scratch.path('json-v5-parquet')).files).toMatchObject([
    { path: 'web-01/sensor_01.parquet', rows: 5, columns: 5 },
    { path: 'web-02/sensor_00.parquet', rows: 5 },
  ]);
});
