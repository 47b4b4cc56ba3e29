import { readFileSync } from 'node:fs';
import { JSON_START, SECOND } from '../support/files.ts';
import { readManifest } from '../support/parquet.ts';
import { standaloneRecording } from '../support/rezolus.ts';
import { expect, test } from './app.ts';

const TRADES =
  'placed;filled;symbol;price\n03/04/2026 09:00;03/04/2026 09:01;NVDA;1,5\n03/04/2026 09:00;soon;AMD;2\n03/04/2026 09:02;03/04/2026 09:03;AMD;2,25\n';

test('a CSV file opens as a preview, which asks what it must, and becomes an archive', async ({ scratch, start }) => {
  const { page, sheet, lane, inspector } = await start(scratch.write('trades.csv', TRADES));
  await expect(sheet.getByRole('group', { name: 'First rows' })).toContainText('NVDA');
  await expect(sheet.getByRole('alert')).toHaveText(/could be its time: placed and filled\. Choose the time column\.$/);
  await sheet.getByLabel('Time').selectOption('filled');
  await expect(sheet.getByRole('alert')).toContainText('may have its day or its month first');
  await sheet.getByLabel('Dates').selectOption('Day first');
  await sheet.getByLabel('One for each').selectOption('symbol');
  await expect(sheet.getByRole('table', { name: 'Streams' })).toContainText(/NVDA\s*1\s*3 Apr 2026 09:01/);
  await expect(sheet).toContainText('trades.csv, line 3: its filled, "soon"');

  await sheet.getByRole('button', { name: 'Import 2 rows' }).click();
  await expect(lane('AMD')).toBeVisible();
  await expect(inspector).toContainText('Imported 2 rows into trades.dendro');
  await expect(page).toHaveTitle(/^trades.dendro/);
});

test('rows are added to the open archive, unless they overlap', async ({ scratch, start }) => {
  const { sheet, menu, answerDialogs, inspector } = await start(scratch.fixture('json-v4'));
  const choose = async (name, second) => {
    await answerDialogs(scratch.write(name, `ts,n\n${JSON_START + second * SECOND},1\n`));
    await sheet.getByRole('button', { name: 'Files…' }).click();
  };
  await menu('import');
  await choose('early.csv', 5n);
  await sheet.getByLabel('Add to json-v4.dendro').check();
  await sheet.getByLabel('Stream name').fill('sensor/00');
  await expect(sheet.getByRole('table', { name: 'Streams' })).toContainText(
    'Overlaps in 1 bucket, 21 Sep 2026 14:13:25',
  );
  await expect(sheet.getByRole('button', { name: 'Import 1 row' })).toBeDisabled();

  await choose('late.csv', 500n);
  await sheet.getByRole('button', { name: 'Import 1 row' }).click();
  await expect(inspector).toContainText('Added 1 row to json-v4.dendro');
});

test("an export from the window names Rezolus's columns by metric, as CSV or as a dataset", async ({
  scratch,
  start,
}) => {
  const { sheet, menu, lane, inspector } = await start(scratch.fixture('rezolus-synth', 'run.dendro'));
  await lane('edge/tasks').getByRole('rowheader').click();
  for (const [format, button] of [
    ['CSV files', 'Export 1 file'],
    ['A dataset, for Spark and the like', 'Export 1 stream'],
  ]) {
    await menu('export');
    await sheet.getByLabel('Format').selectOption(format);
    await expect(sheet).toContainText(format === 'CSV files' ? '--format csv' : '--dataset');
    await sheet.getByRole('button', { name: button }).click();
    await expect(sheet).toBeHidden();
    await expect(inspector.getByRole('heading', { name: 'Export receipt' })).toBeVisible();
  }
  const [{ path }] = readManifest(scratch.path('run-csv')).files;
  expect(readFileSync(scratch.path('run-csv', path), 'utf8')).toMatch(/^timestamp,.*comm,.*task_cpu/);
  expect(readManifest(scratch.path('run-dataset')).tables).toMatchObject([{ name: 'edge_tasks' }]);
});

test('each choice of how a file is read updates its first rows', async ({ scratch, start }) => {
  const { sheet } = await start(
    scratch.write('runs.csv', 'when,build\ntime,version\n2026-04-17 12:00,1.9\n2026-04-17 12:01,1.10\n'),
  );
  const rows = sheet.getByRole('group', { name: 'First rows' });
  await expect(rows).toContainText(/2026-04-17T12:01:00Z\s*2026-04-17 12:01\s*1\.1\s*$/);
  await expect(sheet).toContainText('version will lose a zero');
  await sheet.getByLabel('Keep version as text').check();
  await sheet.getByLabel('Zone').selectOption('Europe/Berlin');
  await expect(rows).toContainText(/2026-04-17T10:01:00Z\s*2026-04-17 12:01\s*1\.10\s*$/);
  await expect(sheet).toContainText('as a date in Europe/Berlin');
  await sheet.getByLabel('Keep version as text').uncheck();
  await sheet.getByLabel('Header').selectOption('Line 1');
  await expect(rows).toContainText('build');
});

test("one of Rezolus's older files is shown at once, and a change offers to save it", async ({ scratch, start }) => {
  const file = scratch.write('run.parquet', standaloneRecording());
  const before = scratch.state();
  const { page, sheet, menu, inspector } = await start(file);
  await expect(page.getByText('This is a Rezolus recording, shown as it is.')).toBeVisible();
  await menu('showRows');
  await expect(page.getByRole('grid')).toContainText('41');
  expect(scratch.state()).toEqual(before);
  await menu('addEvent');
  await expect(sheet.getByRole('heading', { name: 'Save as an archive' })).toBeVisible();
  await sheet.getByRole('button', { name: 'Import 3 rows' }).click();
  await expect(inspector).toContainText('Imported 3 rows into run.dendro');
});
