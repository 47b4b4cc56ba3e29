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

test("a long table's series open in SQL with their labels", async ({ scratch, start }) => {
  const { page, grid } = await showRows(await start(scratch.fixture('rezolus-synth')));
  await page.getByRole('combobox', { name: 'Stream' }).selectOption({ label: 'edge/tasks of synth groups' });
  await page.getByLabel('Search columns').fill('task_cpu comm=nothing');
  await expect(page.getByText('No column matches.')).toBeVisible();
  await page.getByLabel('Search columns').fill('task_cpu');
  await page.getByRole('button', { name: 'Clear', exact: true }).first().click();
  await page.getByRole('button', { name: 'All', exact: true }).click();

  await page.getByRole('button', { name: 'SQL', exact: true }).click();
  await page.getByRole('button', { name: 'Run' }).click();
  await expect(grid.getByRole('columnheader', { name: /^comm/ })).toBeVisible();
  await grid.press('End');
  await expect(grid.getByRole('columnheader', { name: /^task_cpu/ }).first()).toBeVisible();
});

test('the place, the scroll position and the columns outlast a change of tab', async ({ scratch, start }) => {
  // Most columns are not in the first segment, which is all that the view reads at first.
  const columns = Array.from({ length: 40 }, (_, index) => `c${index}`);
  const segments = [parquetSegment(1, 5, { columns: ['c0'] }), parquetSegment(6, 2000, { columns })];
  const { page, grid, menu } = await showRows(await start(await archiveOf(scratch, { s: segments })));
  await expect(grid).toHaveAttribute('aria-colcount', '41');
  await page.getByRole('checkbox', { name: 'c1', exact: true }).uncheck();
  for (const key of ['End', 'ControlOrMeta+End', 'ArrowUp']) await grid.press(key);
  await grid.evaluate((node) => node.scrollTo(216 * 20, 22 * 1000));
  const corner = grid.getByRole('row').nth(1).getByRole('gridcell').nth(1);
  await expect(corner).toHaveText('1,001');

  await menu('showTimeline');
  await page.getByRole('treegrid').waitFor();
  await menu('showRows');
  await expect(corner).toHaveText('1,001');
  await expect(grid.getByRole('columnheader').nth(1)).toContainText('c21');
  expect(await grid.evaluate((node) => [node.scrollLeft, node.scrollTop])).toEqual([216 * 20, 22 * 1000]);
  await expect(page.getByText('Row 2,004 of 2,005')).toBeVisible();
  await grid.press('ArrowLeft');
  await expect(grid.locator('[id$=focus]')).toHaveAttribute('aria-colindex', '39');
});

test('Rows fits 960 × 600, with a banner and a range', async ({ scratch, start }) => {
  const { app, page, grid } = await showRows(await start(scratch.fixture('rezolus-synth')));
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(960, 600));
  await expect.poll(() => page.evaluate(() => globalThis.innerWidth)).toBe(960);
  await page.getByRole('button', { name: 'All', exact: true }).click();
  await page.getByLabel('Range start').fill('start+1s');
  await page.getByLabel('Range start').press('Enter');
  await grid.getByRole('gridcell').first().click();
  const outside = await page.locator('main :is(button, input, select, [role=grid])').evaluateAll((controls) =>
    controls
      .filter((each) => !each.closest('[aria-label=Columns]'))
      .filter((each) => each.getBoundingClientRect().right > 960 || each.getBoundingClientRect().bottom > 600)
      .map((each) => each.outerHTML),
  );
  expect(outside).toEqual([]);
  expect((await grid.boundingBox()).height).toBeGreaterThan(300);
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
