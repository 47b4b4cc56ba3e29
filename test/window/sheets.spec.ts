import { homedir } from 'node:os';
import { join } from 'node:path';
import { startRecorder } from '../support/recorder.ts';
import { append, column, numbered } from '../support/sql.ts';
import { clearEditor, expect, test } from './app.ts';
import { sealing } from './sealing.ts';

test('Enter never deletes rows, and Escape returns the focus', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  const { page, sheet } = await start(file);
  const opener = page.getByRole('button', { name: 'Retention…' });
  await opener.click();
  await sheet.getByLabel('Delete for good').check();
  const button = sheet.getByRole('button', { name: 'Delete 60 rows' });
  await expect(button).toBeEnabled();
  await sheet.getByLabel('Amount').press('Enter');
  await button.press('Enter');
  await expect(button).toBeEnabled();

  await sheet.getByLabel('Amount').fill('soon');
  await expect(sheet).toContainText('"soon" is not a duration');
  await page.keyboard.press('Escape');
  await expect(opener).toBeFocused();
  expect(column(file, 'SELECT count(*) FROM segments')).toEqual([6n]);
});

test('the Enter that closes a sheet does not press the button that opened it', async ({ scratch, start }) => {
  const { page, sheet } = await start(scratch.fixture('json-v4'));
  const opener = page.getByRole('button', { name: 'Find a metric or command' });
  await opener.click();
  await sheet.getByRole('combobox').fill('size');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('tab', { name: 'Storage' })).toHaveAttribute('aria-selected', 'true');
  await expect(opener).toBeFocused();
  await expect(sheet).toBeHidden();
});

test('an export can be made as small as possible, and names only files that it writes', async ({ scratch, start }) => {
  const { sheet, inspector, menu, run } = await start(scratch.fixture('json-v4'));
  await menu('export');
  const smallest = sheet.getByLabel('Smallest files');
  await smallest.check();
  await expect(sheet).toContainText('--smallest');
  await sheet.getByLabel('Format').selectOption('CSV files');
  await expect(sheet).toContainText('--format csv');
  await expect(smallest).toBeHidden();
  await expect(sheet).not.toContainText('--smallest');
  await sheet.getByLabel('Format').selectOption('Parquet files');
  await run('Export 2 files');
  await expect(inspector).toContainText('--smallest');

  await menu('export');
  await sheet.getByLabel('Format').selectOption('dataset');
  await expect(sheet).toContainText('It writes manifest.json, with');
  await run('Export 2 streams');
  await menu('export');
  await sheet.getByLabel('Format').selectOption('dataset');
  await expect(sheet).toContainText('--dataset');
  await expect(sheet).not.toContainText('It writes');
});

test('unreadable rows are named, and deleted only by choice', async ({ scratch, start }) => {
  const { sheet, inspector, menu, run } = await start(scratch.fixture('rezolus-synth'));
  await menu('seal');
  await expect(sheet).toContainText('13 rows cannot be read.');
  await expect(sheet.getByRole('button', { name: 'Seal 66 rows' })).toBeEnabled();
  await sheet.getByLabel('Delete them for good').check();
  await run('Seal, and delete 13 rows');
  await expect(inspector).toContainText('Sealed 74 rows into 14 segments, and deleted 13 unreadable rows');
  await expect(inspector).toContainText(/Rows sealed\s*74/);
});

test('a run stops and previews again if the archive has changed', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  const { sheet, menu, run } = await start(file);
  await menu('seal');
  const button = sheet.getByRole('button', { name: 'Seal 20 rows' });
  await expect(button).toBeEnabled();
  append(file, 'late', numbered(0, 3));
  await button.click();
  await expect(sheet.getByRole('alert')).toContainText('changed since the job was planned');
  await run('Seal 23 rows');
});

const untilGo = (exists) => `while (!${exists('go')});`;

test('a long job shrinks to the status bar, and cancelling it changes nothing', async ({ scratch, start }) => {
  const { page, sheet, file } = await sealing({ scratch, start }, untilGo);
  try {
    await sheet.getByRole('button', { name: 'Hide' }).click();
    await expect(page.getByRole('contentinfo').getByRole('progressbar')).toBeVisible();
    await page.getByRole('contentinfo').getByRole('button', { name: 'Seal' }).click();
    await sheet.getByRole('button', { name: 'Cancel' }).click();
    // Messages keep their order, so the cancel has arrived once a later one is answered.
    await page.evaluate(() => globalThis.cambium.shell('encoders', {}));
  } finally {
    scratch.write('go', '');
  }
  await expect(sheet).toContainText('Cancelled. Nothing was changed.');
  expect(column(file, 'SELECT count(*) FROM segments')).toEqual([0n]);
});

/** A seal that runs until the file `go` exists, hidden behind a query's result. */
async function hiddenJob(fixtures) {
  const window = await sealing(fixtures, untilGo, async ({ page, menu }) => {
    await menu('showSql');
    await clearEditor(page.getByRole('textbox', { name: 'Query' }));
    await page.keyboard.insertText('SELECT 42');
    await page.getByRole('button', { name: 'Run' }).click();
    await page.getByRole('gridcell').first().waitFor();
  });
  await window.sheet.getByRole('button', { name: 'Hide' }).click();
  return window;
}

test('a hidden job keeps its sheet when a value is shown', async ({ scratch, start }) => {
  const { page, sheet } = await hiddenJob({ scratch, start });
  try {
    await page.getByRole('grid').press('Space');
    await expect(sheet).toHaveAccessibleName('Value');
    await page.keyboard.press('Escape');
    await page.getByRole('contentinfo').getByRole('button', { name: 'Seal' }).click();
    await expect(sheet.getByRole('button', { name: 'Cancel' })).toBeVisible();
  } finally {
    scratch.write('go', '');
    await expect(page.getByRole('heading', { name: 'Seal receipt' })).toBeVisible();
  }
});

test("a receipt's Undo waits for a hidden job", async ({ scratch, start }) => {
  const undo = ({ inspector }) => inspector.getByRole('button', { name: 'Undo…' });
  const window = await sealing({ scratch, start }, untilGo, async (opened) => {
    await opened.menu('evict');
    await opened.sheet.getByLabel('Amount').fill('1ns');
    await opened.sheet.getByLabel('Older rows that are not yet sealed').selectOption('Move them too');
    await opened.run(/^Move /);
    await expect(undo(opened)).toBeVisible();
  });
  await window.sheet.getByRole('button', { name: 'Hide' }).click();
  try {
    await expect(undo(window)).toBeHidden();
  } finally {
    scratch.write('go', '');
    await expect(window.page.getByRole('heading', { name: 'Seal receipt' })).toBeVisible();
  }
});

test('F6 and Escape work while a job is hidden', async ({ scratch, start }) => {
  const { page } = await hiddenJob({ scratch, start });
  try {
    await page.getByLabel('Range start').fill('start');
    await page.keyboard.press('Enter');
    await page.getByRole('grid').press('Escape');
    await expect(page.getByLabel('Range start')).toHaveValue('');
    await page.keyboard.press('F6');
    await expect(page.getByRole('grid')).not.toBeFocused();
  } finally {
    scratch.write('go', '');
    await expect(page.getByRole('heading', { name: 'Seal receipt' })).toBeVisible();
  }
});

test('an existing output is replaced only by agreement, and an input never', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  scratch.write('json-v4-copy.dendro', 'old');
  const { sheet, menu, run } = await start(file);
  await menu('copy');
  await expect(sheet.getByRole('alert')).toContainText('already exists');
  await sheet.getByLabel('Save as').fill('~/out');
  await expect(sheet).toContainText(`In ${join(homedir(), '/')}`);
  await sheet.getByLabel('Save as').fill('json-v4.dendro');
  await expect(sheet.getByRole('alert')).toContainText('would overwrite the input');
  await expect(sheet.getByRole('button', { name: /^Copy \d/ })).toBeDisabled();
  await sheet.getByLabel('Save as').fill('json-v4-copy.dendro');
  await sheet.getByLabel('Replace what is there').check();
  await run(/^Copy \d/);
  expect(column(scratch.path('json-v4-copy.dendro'), 'SELECT count(*) FROM segments')).toEqual([6n]);
});

test('a live archive is followed, refuses a seal, and offers recovery once its recorder dies', async ({
  scratch,
  start,
}) => {
  const file = scratch.fixture('json-v4');
  const recorder = await startRecorder(file);
  const { page, sheet, lane, menu, run } = await start(file);
  await expect(lane('sensor/00')).toContainText('100');
  await recorder.append(50);
  await expect(lane('sensor/00')).toContainText('150');
  await expect(page.getByText('Live', { exact: true })).toBeVisible();
  await expect(page.getByText('Now 14:15:49')).toBeVisible();

  await menu('seal');
  await expect(sheet).toContainText('70 rows will be sealed');
  await expect(sheet.getByRole('alert')).toContainText('another program has it open');
  await expect(sheet.getByRole('button', { name: 'Seal 70 rows' })).toBeDisabled();
  await sheet.getByRole('button', { name: 'Save a copy…' }).click();
  await run(/^Copy \d/);
  expect(column(scratch.path('json-v4-copy.dendro'), 'SELECT count(*) FROM wal')).toEqual([70n]);

  await recorder.kill();
  await expect(page.getByRole('button', { name: 'Recover…' })).toBeVisible();
  await expect(page.getByText('Live', { exact: true })).toBeHidden();
});
