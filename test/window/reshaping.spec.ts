import { evict, openRecorder, sample } from '../../dist/index.js';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { append, column, emptyArchive, execute, numbered } from '../support/sql.ts';
import { expect, test } from './app.ts';

const segmentsIn = (file) => Number(column(file, 'SELECT count(*) FROM segments')[0]);

test('retention moves rows by default, shows their time as removed, and can be undone', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  const { page, sheet, inspector, lane, pointOn, menu, run } = await start(file);
  await menu('evict');
  await expect(sheet).toContainText('will move to json-v4.cold.dendro');
  await run(/^Move /);
  expect([segmentsIn(file), segmentsIn(scratch.path('json-v4.cold.dendro'))]).toEqual([4, 2]);
  await page.mouse.move(...(await pointOn(lane('sensor/00'), 0.1)));
  await expect(page.getByText('Removed by retention')).toBeVisible();

  await inspector.getByRole('button', { name: 'Undo…' }).click();
  await run('Restore 60 rows');
  expect(segmentsIn(file)).toBe(6);
  await page.mouse.move(...(await pointOn(lane('sensor/00'), 0.12)));
  await expect(page.getByText(/^Segment 0/)).toBeVisible();
  await expect(page.getByText(/^Removed/)).toBeHidden();
});

test('a pin holds retention back until it is overridden', async ({ scratch, start }) => {
  const { sheet, menu, run } = await start(scratch.fixture('json-v4'));
  await menu('pin');
  await sheet.getByLabel('Reason').fill('incident');
  await expect(sheet).toContainText('--pin incident');
  await run('Pin Range');
  await menu('evict');
  await expect(sheet).toContainText('A pin, "incident", holds it back');
  await sheet.getByLabel('Remove pinned time too').check();
  await expect(sheet).toContainText('60 rows and');
});

test('a range is trimmed into a new archive', async ({ scratch, start }) => {
  const { page, sheet, run } = await start(scratch.fixture('json-v4'));
  await page.getByLabel('Range start').fill('start+10s');
  await page.keyboard.press('Enter');
  await page.getByLabel('Range end').fill('start+95s');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Trim…' }).click();
  await sheet.getByLabel('Columns').fill('count*');
  await expect(sheet).toContainText('--column');
  await run('Copy 170 rows');
  expect(column(scratch.path('json-v4-trimmed.dendro'), 'SELECT sum(rows) FROM segments')).toEqual([170n]);
});

test('the inspector suggests compacting many small segments', async ({ scratch, start }) => {
  const file = scratch.path('small.dendro');
  const recorder = await openRecorder(file, { policy: { maxRows: 1 } });
  await Promise.all([...numbered(0, 20).map(([ts, row]) => recorder.record('s', row, BigInt(ts))), recorder.close()]);

  const { inspector, run } = await start(file);
  await inspector.getByRole('button', { name: 'Compact…' }).click();
  await run('Merge into 1 segment');
  await inspector.getByRole('button', { name: 'Done' }).click();
  await expect(inspector.getByRole('button', { name: 'Compact…' })).toBeHidden();
  expect(segmentsIn(file)).toBe(1);
});

test('copies that disagree cannot be combined until one is believed', async ({ scratch, start }) => {
  const [a, b] = ['a', 'b'].map((name) => emptyArchive(scratch, `${name}.dendro`));
  append(a, 's', numbered(0, 4));
  append(b, 's', [[2, '{"n":99}'], ...numbered(3, 2)]);
  const { page, sheet, drop, run } = await start();
  await page.getByRole('button', { name: 'Open archive…' }).waitFor();
  await drop(a, b);
  await expect(sheet.getByRole('alert')).toContainText('disagree about 1 row');
  await expect(sheet.getByRole('button', { name: 'Combine', exact: true })).toBeDisabled();
  await sheet.getByRole('radio', { name: 'b.dendro' }).check();
  await expect(sheet.getByRole('table', { name: 'Result' })).toContainText('Joined from 2 copies');
  await run(/^Combine$/);
  expect(
    column(scratch.path('combined.dendro'), "SELECT CAST(row AS TEXT) ->> 'n' FROM wal ORDER BY ts").map(Number),
  ).toEqual([0, 1, 99, 3, 4]);
});

test('a source is relabelled, given an event, and deleted', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v5');
  const { sheet, inspector, lane, menu, run } = await start(file);
  await lane('web-02').getByRole('rowheader').click();
  await inspector.getByRole('button', { name: 'Edit…' }).click();
  await sheet.getByRole('group', { name: 'Labels' }).getByLabel('Value').fill('renamed');
  await run('Save');
  await menu('addEvent');
  await sheet.getByLabel('Description').fill('deploy');
  await run('Add Event');
  expect(column(file, "SELECT labels FROM sources WHERE metadata LIKE '%deploy%'")).toEqual(['{"host":"renamed"}']);

  await menu('drop');
  await run('Delete 200 rows');
  expect(column(file, 'SELECT id FROM sources')).toEqual([1n]);
});

test('the second of two retentions is undone alone, and a double-click runs a job', async ({ scratch, start }) => {
  const file = scratch.path('sample.dendro');
  await sample({ output: file });
  const sealedRows = () => Number(column(file, 'SELECT sum(rows) FROM segments')[0]);
  await evict({ files: [file], keep: '30m', cold: scratch.path('sample.cold.dendro') });
  const before = sealedRows();
  const { sheet, inspector, menu, run } = await start(file);
  await menu('evict');
  await sheet.getByLabel('Unit').selectOption('m');
  await sheet.getByLabel('Amount').fill('15');
  await expect(sheet).toContainText('--keep 15m');
  await sheet.getByRole('button', { name: /^Move / }).dblclick({ delay: 20 });
  await inspector.getByRole('button', { name: 'Undo…' }).click();
  await run(`Restore ${(before - sealedRows()).toLocaleString('en-US')} rows`);
  expect(sealedRows()).toBe(before);
});

test('another recording becomes the cold archive only once the user agrees', async ({ scratch, start }) => {
  const [file, other] = [scratch.fixture('json-v4'), scratch.fixture('json-v5')];
  const { sheet, menu, run } = await start(file);
  await menu('evict');
  await sheet.getByLabel('Cold archive', { exact: true }).fill(other);
  await expect(sheet).toContainText('web-01 and web-02');
  await expect(sheet.getByRole('button', { name: /^Move / })).toBeDisabled();
  await sheet.getByLabel('Add the rows to the recording json-v5.dendro').check();
  await run(/^Move /);
  expect(segmentsIn(other)).toBe(14);
});

test('Drop says that it ignores the range, and waits for a consumer', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  const { page, home, sheet, lane, menu, run } = await start(file);
  runProgram([...CAMBIUM, 'follow', file, '--as', 'report', '--limit', '1'], { env: { CAMBIUM_HOME: home } });
  await lane('sensor/00').getByRole('rowheader').click();
  await page.getByLabel('Range start').fill('start+10s');
  await page.keyboard.press('Enter');
  await menu('drop');
  await expect(sheet).toContainText('the selected time range does not apply');
  await expect(sheet.getByRole('alert')).toContainText('the consumer report');
  await sheet.getByLabel('Remove rows that consumers have yet to read too').check();
  await run('Delete 100 rows');
});

test('a job that meets hidden rows leads to Recover, which brings them back', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  execute(file, "UPDATE segments SET last_ts = last_ts + 5000000000 WHERE stream = 'sensor/00' AND seq = 2");
  const { sheet, inspector, menu, run } = await start(file);
  await menu('compact');
  await expect(sheet).toContainText('hides 5 unsealed rows');
  await sheet.getByRole('button', { name: 'Recover…' }).click();
  await run(/^Recover/);
  await expect(inspector).toContainText('200 rows');
});

test('thinned time shows as thinned and not as a gap, and the thinning is undone', async ({ scratch, start }) => {
  const file = scratch.path('sample.dendro');
  await sample({ output: file });
  const sealedRows = () => Number(column(file, 'SELECT sum(rows) FROM segments')[0]);
  const before = sealedRows();
  const { page, sheet, inspector, run, menu, lane } = await start(file);
  await menu('thin');
  await sheet.getByLabel('Thin before').fill('start+25m');
  await expect(sheet).toContainText('That is 17 Apr 2026 16:25:00 UTC.');
  await run(/^Thin \d/);
  expect(sealedRows()).toBeLessThan(0.8 * before);
  await lane('cpu_usage', 2).getByRole('rowheader').click();
  await expect(inspector).toContainText(/Thinned to 1 min\s*until[^]*Gaps\s*0/);
  await menu('showCharts');
  await expect(page.getByRole('main')).toContainText('Thinned to 1 min');

  await menu('showReceipts');
  await page.getByRole('button', { name: /Thinned [\d,]+ rows/ }).click();
  await inspector.getByRole('button', { name: 'Undo…' }).click();
  await run(/^Restore \d/);
  expect(sealedRows()).toBe(before);
});
