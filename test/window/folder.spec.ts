import { copyFileSync, mkdirSync } from 'node:fs';
import { AxeBuilder } from '@axe-core/playwright';
import { info, sample, trim } from '../../dist/index.js';
import { startRecorder } from '../support/recorder.ts';
import { column } from '../support/sql.ts';
import { expect, test } from './app.ts';

const segmentsIn = (file) => Number(column(file, 'SELECT count(*) FROM segments')[0]);

/** Two hosts' archives in subfolders. The sample's incident is on the first. */
async function fleet(scratch) {
  await sample({ output: scratch.path('sample.dendro') });
  for (const host of ['cache-01', 'cache-02']) {
    mkdirSync(scratch.path(`fleet/${host}`), { recursive: true });
    const output = scratch.path(`fleet/${host}/day.dendro`);
    await trim({ file: scratch.path('sample.dendro'), output, sources: [`host=${host}`], streams: ['scheduler'] });
  }
  return scratch.path('fleet');
}

const rowOf = (page, name) => page.getByRole('row').filter({ has: page.getByLabel(`Select ${name}`, { exact: true }) });

test('hundreds of archives in subfolders are listed, filtered and grouped', async ({ scratch, start }) => {
  for (const host of ['a', 'b']) mkdirSync(scratch.path(`runs/${host}`), { recursive: true });
  const live = scratch.fixture('json-v4', 'runs/live.dendro');
  for (let day = 100; day < 500; day++) copyFileSync(live, scratch.path(`runs/${day % 2 ? 'a' : 'b'}/${day}.dendro`));
  const { page } = await start(scratch.path('runs'));
  await expect(page.getByRole('contentinfo')).toContainText(/401 archives,\s+[\d.]+ MB/);
  expect(await page.getByRole('row').count()).toBeLessThan(100);

  await page.getByLabel('Group by').selectOption({ label: 'Group by subfolder' });
  await page.getByRole('button', { name: 'a 200 archives' }).click();
  await page.getByLabel('Select all of b').check();
  await expect(page.getByText('200 archives selected')).toBeVisible();
  await page.getByLabel('Filter by name or label').fill('B/49 host=db-01');
  await expect(page.getByRole('button', { name: 'b 5 archives' })).toBeVisible();

  const recorder = await startRecorder(live);
  await page.getByLabel('Filter by name or label').fill('live');
  await expect(rowOf(page, 'live.dendro')).toContainText(/Live|In use/);
  await recorder.finish();
});

test('Find says which archives match, and a click opens the chart there', async ({ scratch, start }) => {
  const { app, page } = await start(await fleet(scratch));
  const find = async (expression) => {
    await page.getByLabel('Find', { exact: true }).fill(expression);
    await page.keyboard.press('Enter');
  };
  await find('irate(scheduler_runqueue_latenc[5s])');
  await expect(page.getByRole('alert')).toContainText('scheduler_runqueue_latency');
  await find('histogram_quantile(0.99, scheduler_runqueue_latency) > 1e6');
  await expect(page.getByRole('status')).toHaveText('1 of 2 match');
  await expect(rowOf(page, 'cache-02/day.dendro')).toContainText('µs');
  expect((await new AxeBuilder({ page }).setLegacyMode().analyze()).violations).toEqual([]);
  await page.getByLabel('Hide the others').check();
  await expect(rowOf(page, 'cache-02/day.dendro')).toBeHidden();

  const opening = app.waitForEvent('window');
  await rowOf(page, 'cache-01/day.dendro')
    .getByRole('button', { name: /^[\d.]+ ms$/ })
    .click();
  const chart = await opening;
  await expect(chart.getByText('Cursor at 16:38:20')).toBeVisible();
  await expect(chart.getByRole('button', { name: /scheduler_runqueue_latency\) > 1e6/ })).toBeVisible();
});

test('Maintain is previewed, names what it passes over, and is undone by Restore', async ({ scratch, start }) => {
  const folder = await fleet(scratch);
  scratch.write('fleet/broken.dendro', 'not an archive');
  const file = scratch.path('fleet/cache-02/day.dendro');
  const sealedRows = async () => (await info({ file })).sources[0].streams[0].sealedRows;
  const before = await sealedRows();
  const { page, sheet, inspector, run, menu } = await start(folder);
  await menu('maintain');
  await sheet.getByLabel('Thin after').fill('1d');
  await expect(sheet).toContainText(/broken.dendro\s*Passed over[^]*cache-02.day.dendro[^]*will be thinned to 1 min/);
  await run('Change 2 archives');
  await expect(rowOf(page, 'cache-02/day.dendro')).toContainText('Thinned to 1 min');
  expect(await sealedRows()).toBeLessThan(before / 4);

  await inspector.getByRole('button', { name: 'Done' }).click();
  await page.getByRole('button', { name: /^Last maintained .* with 1 not done/ }).click();
  await expect(inspector).toContainText('broken.dendro is not a dendro archive');

  await page.getByLabel('Select cache-02/day.dendro').check();
  await menu('restore');
  await run(/^Restore \d/);
  expect(await sealedRows()).toBe(before);
});

test('two archives of a folder are compared, and exported together', async ({ scratch, start }) => {
  const { app, page, sheet, run, menu } = await start(await fleet(scratch));
  await page.getByLabel('Select all').check();
  await menu('export');
  await expect(sheet).toContainText('2 archives');
  await run('Export 2 files');

  const opening = app.waitForEvent('window');
  await page.getByRole('button', { name: 'Compare With…' }).click();
  await expect((await opening).getByText('The host differs: cache-01 against cache-02.')).toBeVisible();
});

test("a folder's archives are listed, and retention over those selected is previewed once and undone", async ({
  scratch,
  start,
}) => {
  mkdirSync(scratch.path('runs'));
  const files = ['json-v4', 'json-v5', 'foreign-encoder'].map((fixture) =>
    scratch.fixture(fixture, `runs/${fixture}.dendro`),
  );
  scratch.write('runs/broken.dendro', 'not an archive');
  const { page, sheet, inspector, run, menu } = await start(scratch.path('runs'));
  const list = page.getByRole('table', { name: 'Archives' });
  await expect(list).toContainText('broken.dendro is not a dendro archive');
  for (const name of ['json-v4', 'json-v5']) await list.getByLabel(`Select ${name}.dendro`).check();

  await menu('evict');
  await expect(sheet).toContainText('2 archives');
  await run(/^Move /);
  await expect(list).toContainText(/cold.dendro\s*Cold archive/);
  expect(files.map(segmentsIn)).toEqual([0, 4, 2]);
  await list.getByLabel('Select cold.dendro').check();
  await menu('evict');
  await sheet.getByLabel('Delete for good').check();
  await expect(sheet).toContainText(/2 archives[^]*cambium evict/);
  await expect(sheet).not.toContainText('cold.dendro');
  await page.keyboard.press('Escape');

  await inspector.getByRole('button', { name: 'Undo…' }).click();
  await sheet.getByRole('button', { name: 'Restore 180 rows' }).click();
  await run('Restore 240 rows');
  expect(files.map(segmentsIn)).toEqual([6, 12, 2]);
});

test("a folder's jobs do not turn to the other archives when the selected one cannot be read", async ({
  scratch,
  start,
}) => {
  for (const name of ['json-v4', 'json-v5']) scratch.fixture(name);
  const { page } = await start(scratch.folder);
  const [box, exporting] = [page.getByLabel('Select json-v4.dendro'), page.getByRole('button', { name: 'Export…' })];
  await box.check();
  scratch.write('json-v4.dendro', 'not an archive');
  await expect(page.getByText('json-v4.dendro is not a dendro archive')).toBeVisible();
  await expect(exporting).toBeDisabled();
  await box.uncheck();
  await expect(exporting).toBeEnabled();
});
