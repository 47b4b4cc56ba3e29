import { readFileSync } from 'node:fs';
import { extremesArchive, GREATEST } from '../support/extremes.ts';
import { clearEditor, expect, test } from './app.ts';

async function showSql(window) {
  await window.menu('showSql');
  const editor = window.page.getByRole('textbox', { name: 'Query' });
  async function ask(query) {
    await clearEditor(editor);
    await window.page.keyboard.insertText(query);
    await editor.press('ControlOrMeta+Enter');
  }
  return { ...window, editor, ask, cells: window.page.getByRole('gridcell') };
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
  await expect(page.getByRole('figure')).toContainText(/n web-01[^]*n web-02/);

  await ask(`SELECT _time::TIMESTAMPTZ, (n % 20)::TEXT, n FROM "sensor/00"`);
  await expect(page.getByRole('figure')).toContainText('and 12 more');
});

test('a query reads only the selected source, unless told otherwise', async ({ scratch, start }) => {
  const window = await start(scratch.fixture('json-v5'));
  await window.lane('sensor/00', 1).getByRole('rowheader').click();
  const { page, ask, cells } = await showSql(window);
  await ask('SELECT DISTINCT _source FROM "sensor/01" ORDER BY 1');
  await expect(cells).toHaveText(['web-02']);
  await page.getByLabel('Only web-02').uncheck();
  await page.getByRole('button', { name: 'Run' }).click();
  await expect(cells).toHaveText(['web-01', 'web-02']);
});

test('an export has the rows shown, or all where those are cut short, and none after a failure', async ({
  scratch,
  start,
}) => {
  const { page, ask, cells, answerDialogs } = await showSql(await start(scratch.fixture('json-v4')));
  const button = page.getByRole('button', { name: 'Export result…' });
  async function exported(name, message = `Saved ${name}`) {
    await answerDialogs(scratch.path(name));
    await button.click();
    await expect(page.getByText(message)).toBeVisible();
    return scratch.names().includes(name) && readFileSync(scratch.path(name), 'latin1');
  }

  await ask("SELECT 'r' || random() AS a, 2 AS b");
  const shown = (await cells.first().textContent()).trim();
  expect(await exported('r.xlsx', 'End the name in .csv')).toBe(false);
  expect(await exported('r.csv')).toBe(`a,b\n${shown},2\n`);
  expect(await exported('r.TSV')).toBe(`a\tb\n${shown}\t2\n`);
  expect(await exported('r.parquet')).toMatch(/^PAR1/);

  await ask('FROM range(10001)');
  await expect(page.getByText('The first 10,000 rows')).toBeVisible();
  expect(await exported('all.csv', 'saved all 10,001 rows')).toMatch(/\n10000\n$/);

  await ask('SELECT nope');
  await expect(page.getByRole('alert')).toContainText('nope');
  await expect(button).toBeDisabled();
});

test('names complete, a mistake is marked at its place, and a long query is cancelled', async ({ scratch, start }) => {
  const { page, editor, ask } = await showSql(await start(scratch.fixture('json-v5')));
  await clearEditor(editor);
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
