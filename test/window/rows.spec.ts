import { existsSync, readFileSync } from 'node:fs';
import { BEFORE_1970, extremesArchive, GREATEST, LEAST } from '../support/extremes.ts';
import { archiveOf, parquetSegment } from '../support/segments.ts';
import { execute } from '../support/sql.ts';
import { expect, test } from './app.ts';

async function showRows(window) {
  await window.menu('showRows');
  const grid = window.page.getByRole('grid');
  return { ...window, grid, focused: grid.locator('[id$=focus]') };
}

test('extreme values and times before 1970 are exact in the grid and on the clipboard', async ({ scratch, start }) => {
  const { page, grid, clipboard, sheet } = await showRows(await start(await extremesArchive(scratch)));
  await expect(grid.getByRole('columnheader').first()).toContainText('31 Dec 1969');
  await expect(grid.getByRole('row').nth(1).getByRole('gridcell')).toHaveText([
    '23:59:58.999999999',
    '18,446,744,073,709,551,615',
    '-9,223,372,036,854,775,808',
  ]);

  for (const key of ['Shift+ArrowDown', 'Shift+End', 'ControlOrMeta+c']) await grid.press(key);
  await expect.poll(clipboard).toBe(BEFORE_1970.map((time) => `${time}\t${GREATEST}\t${LEAST}`).join('\n'));
  await grid.press('ArrowLeft');
  await page.getByRole('button', { name: 'Copy exact' }).click();
  await expect.poll(clipboard).toBe(String(GREATEST));
  await grid.press('Space');
  await expect(sheet.getByRole('textbox')).toHaveValue(String(GREATEST));
});

test('the grid reaches the last of 100 million rows and 6,000 columns, and any time', async ({ scratch, start }) => {
  const columns = Array.from({ length: 6000 }, (_, index) => `c${index}`);
  const file = await archiveOf(scratch, { s: [1, 200_000_000].map((first) => parquetSegment(first, 50, { columns })) });
  execute(file, 'UPDATE segments SET rows = 100000000, last_ts = 100000000 WHERE seq = 0');
  const { page, grid, focused } = await showRows(await start(file));
  await expect(grid).toHaveAttribute('aria-rowcount', '100000051');
  await expect(grid).toHaveAttribute('aria-colcount', '6001');

  for (const key of ['ControlOrMeta+End', 'End', 'ArrowUp']) await grid.press(key);
  await expect(focused).toHaveText('200,000,048');
  await expect(focused).toHaveAttribute('aria-colindex', '6001');
  await page.getByLabel('Go to time').fill('1970-01-01 00:00:00.000000007');
  await page.getByLabel('Go to time').press('Enter');
  await expect(focused).toHaveText('7');
});

test('a metric is found from the palette, charted, split by label and opened in SQL', async ({ scratch, start }) => {
  const { page, menu, sheet } = await start(scratch.fixture('rezolus-synth'));
  await page.getByRole('treegrid').waitFor();
  await menu('palette');
  await sheet.getByRole('combobox').fill('task_cpu');
  await sheet
    .getByRole('option', { name: /^task_cpu In edge\/tasks.* groups/ })
    .first()
    .click();

  const chart = page.getByRole('figure', { name: 'Chart of task_cpu' });
  await chart.getByLabel('Lines').selectOption('comm');
  await expect(chart).toContainText(/comm=\S+[^]*comm=/);
  await page.getByLabel('Search columns').fill('task_cpu comm=nothing');
  await expect(page.getByText('No column matches.')).toBeVisible();

  await page.getByRole('button', { name: 'SQL', exact: true }).click();
  await page.getByRole('button', { name: 'Run' }).click();
  await expect(page.getByRole('columnheader', { name: /^task_cpu/ }).first()).toBeVisible();
  await expect(page.getByRole('columnheader', { name: /^comm/ })).toBeVisible();
});

test('a chart shares the cursor and the range, takes a second source, and saves as a picture', async ({
  scratch,
  start,
}) => {
  const { page, grid, drag, answerDialogs } = await showRows(await start(scratch.fixture('json-v5')));
  await page.getByRole('button', { name: 'Clear', exact: true }).click();
  await page.getByRole('checkbox', { name: 'n', exact: true }).check();
  await page.getByRole('checkbox', { name: 'Charts' }).check();
  await page.getByLabel('Compare with').selectOption({ label: 'web-02' });
  const chart = page.getByRole('figure', { name: 'Chart of n' });
  for (let row = 0; row < 3; row++) await grid.press('ArrowDown');
  await expect(chart).toContainText(/A\s+3\s+B\s+3/);

  const { x, y, width } = await chart.getByRole('img', { name: /values/ }).boundingBox();
  await page.mouse.click(x + width - 18, y + 40);
  await expect(page.getByText('Row 100 of 100')).toBeVisible();
  await drag([x + width * 0.5, y + 40], [x + width * 0.7, y + 40]);
  await expect(page.getByText(/No rows in this range\.\s+The nearest is at/)).toBeVisible();

  const picture = scratch.path('n.png');
  await answerDialogs(picture);
  await chart.getByRole('button', { name: /picture/ }).click();
  await expect.poll(() => existsSync(picture) && readFileSync(picture).toString('latin1', 1, 4)).toBe('PNG');
});

test('a damaged segment is named, and the other rows are shown', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  execute(file, "UPDATE segments SET bytes = substr(bytes, 1, 99) WHERE stream = 'sensor/00' AND seq = 0");
  const { page, grid, focused } = await showRows(await start(file));
  await expect(page.getByRole('status').filter({ hasText: '30 rows' }).first()).toBeVisible();
  await grid.press('ControlOrMeta+End');
  await expect(focused).toHaveText('14:14:59.000000001');
  await expect(grid.getByRole('columnheader', { name: /count0/ })).toBeVisible();
});
