import { sample } from '../../dist/index.js';
import { readManifest } from '../support/parquet.ts';
import { expect, test } from './app.ts';

test.use({ settings: {} });

test('a chart, a board and everything are exported as answers, and sources for Prometheus', async ({
  scratch,
  start,
}) => {
  await sample({ output: scratch.path('sample.dendro') });
  const { page, sheet, menu, run, chooseFromMenu } = await start(scratch.path('sample.dendro'));
  async function exportTo(folder) {
    await sheet.getByRole('textbox', { name: 'Folder' }).fill(folder);
    await run(/^Export \d+ files?$/);
    return readManifest(scratch.path(folder)).files;
  }

  await chooseFromMenu('Export Data…');
  await page.getByRole('button', { name: 'More for CPU', exact: true }).click();
  expect(await exportTo('chart')).toMatchObject([{ path: 'CPU.parquet', query: { unit: 'nanoseconds/second' } }]);

  await page.getByRole('tab', { name: 'Charts' }).click();
  await expect(page.getByRole('figure').first()).toBeVisible();
  const charts = await page.getByRole('figure').count();
  await chooseFromMenu('Export Data of All Charts…');
  await page.getByRole('button', { name: 'More for this view' }).click();
  await sheet.getByRole('checkbox', { name: 'CPU', exact: true }).uncheck();
  expect(await exportTo('board')).toHaveLength(charts - 1);

  await menu('export');
  await sheet.getByLabel('Contents').selectOption('Rates and percentiles of everything');
  await sheet.getByLabel('Format').selectOption('CSV files');
  await sheet.getByLabel('Step').fill('1m');
  expect((await exportTo('everything')).map(({ path }) => path)).toContain('cpu_usage.csv');

  await menu('export');
  await sheet.getByLabel('Format').selectOption('OpenMetrics, for Prometheus');
  await expect(sheet).toContainText('Prometheus keeps milliseconds and doubles.');
});
