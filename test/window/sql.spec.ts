import { readFileSync } from 'node:fs';
import { extremesArchive, GREATEST } from '../support/extremes.ts';
import { expect, test } from './app.ts';

async function showSql(window) {
  await window.menu('showSql');
  const editor = window.page.getByRole('textbox', { name: 'Query' });
  const selectAll = () => editor.press('ControlOrMeta+a');
  async function ask(query) {
    await selectAll();
    await window.page.keyboard.insertText(query);
    await editor.press('ControlOrMeta+Enter');
  }
  return { ...window, editor, selectAll, ask, cells: window.page.getByRole('gridcell') };
}

test('a query is answered exactly, copied and exported', async ({ scratch, start }) => {
  const { page, ask, cells, clipboard, answerDialogs } = await showSql(await start(await extremesArchive(scratch)));
  await ask('SELECT max(most) AS most FROM s');
  await expect(cells).toHaveText(['18,446,744,073,709,551,615']);
  await page.getByRole('grid').press('ControlOrMeta+c');
  await expect.poll(clipboard).toBe(String(GREATEST));

  await answerDialogs(scratch.path('most.jsonl'));
  await page.getByRole('button', { name: 'Export result…' }).click();
  await expect(page.getByText('Saved most.jsonl')).toBeVisible();
  expect(readFileSync(scratch.path('most.jsonl'), 'utf8')).toBe(`{"most":${GREATEST}}\n`);
});

test('a query follows the range, and its result is charted', async ({ scratch, start }) => {
  const { page, ask, cells } = await showSql(await start(scratch.fixture('json-v5')));
  await page.getByLabel('Range end').fill('start+10s');
  await page.getByLabel('Range end').press('Enter');
  await ask('SELECT count(*) FROM "sensor/00"');
  await expect(cells).toHaveText(['20']);
  await page.getByLabel('Limit to range').uncheck();
  await page.getByRole('button', { name: 'Run' }).click();
  await expect(cells).toHaveText(['200']);

  await ask('SELECT _time, _source, n FROM "sensor/00" ORDER BY ALL');
  await page.getByRole('checkbox', { name: 'Chart' }).check();
  await expect(page.getByRole('figure')).toContainText(/n web-01\s+n web-02/);
});

test('names complete, a mistake is marked at its place, and a long query is cancelled', async ({ scratch, start }) => {
  const { page, editor, selectAll, ask } = await showSql(await start(scratch.fixture('json-v5')));
  await selectAll();
  await editor.pressSequentially('FROM sens');
  await page.getByRole('option', { name: 'sensor/01' }).click();
  await expect(editor).toHaveText('FROM "sensor/01"');

  await ask('SELECT n, nope FROM "sensor/01"');
  await expect(page.getByRole('alert')).toContainText('Referenced column "nope" not found');
  await expect(editor.locator('.cm-lintRange-error')).toHaveText(/^n(ope)?$/);

  await ask('SELECT sum(hash(range)) FROM range(1000000000000000)');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByRole('button', { name: 'Run' })).toBeVisible();
});
