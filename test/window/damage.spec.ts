import { existsSync, statSync, truncateSync } from 'node:fs';
import { recorded } from '../faults/archives.ts';
import { change, PAGE, pagesOf, zero } from '../support/damage.ts';
import { crash } from '../support/recorder.ts';
import { execute } from '../support/sql.ts';
import { stored } from '../support/writing.ts';
import { expect, test } from './app.ts';
import { sealing } from './sealing.ts';

test('verify marks a damaged segment, and recover accounts for it', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  execute(file, "UPDATE segments SET bytes = substr(bytes, 1, 99) WHERE stream = 'sensor/01' AND seq = 1");
  const { page, sheet, inspector, menu, run, lane, pointOn } = await start(await crash(file, 9));
  await menu('verify');
  await sheet.getByRole('button', { name: 'Verify' }).click();
  await expect(inspector).toContainText('Found 1 problem');
  await page.mouse.move(...(await pointOn(lane('sensor/01'), 0.4)));
  await expect(page.getByText('Segment 1 is damaged', { exact: true })).toBeVisible();

  await inspector.getByRole('button', { name: 'Recover…' }).click();
  await expect(sheet).toContainText('9 rescued rows will be moved into the archive, with 30 rows lost');
  await run('Recover');
  await expect(lane('sensor/00').getByRole('gridcell')).toContainText(['9', '–']);
  await expect(lane('sensor/01').getByRole('gridcell')).toContainText(['0', '30']);
  await expect(inspector.getByRole('button', { name: 'json-v4.dendro.damaged' })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Zoom to lost rows' })).toBeVisible();
});

test('a click on an event takes the inspector back from a verification', async ({ start }) => {
  const { page, sheet, inspector, menu } = await start();
  await menu('openSample');
  await menu('verify');
  await sheet.getByRole('button', { name: 'Verify' }).click();
  await expect(inspector).toContainText('No damage was found');
  await page.getByRole('group', { name: 'Events' }).getByRole('button').first().click();
  await expect(inspector).toContainText('Event of');
});

test('a file that will not open is salvaged from the welcome screen', async ({ scratch, start }) => {
  const file = await recorded(scratch.path('cut.dendro'));
  truncateSync(file, statSync(file).size - 100_000);
  const garbled = change(scratch.fixture('json-v4', 'garbled'), (bytes) => bytes.fill('garbled', 0, PAGE));
  const unstamped = change(scratch.fixture('json-v4', 'unstamped.dendro'), (bytes) => bytes.fill(7, 68, 72));
  const { page, inspector, run, lane, drop } = await start(unstamped);
  await expect(page.getByRole('button', { name: 'Recover unstamped.dendro…' })).toBeVisible();
  await drop(garbled);
  await expect(page.getByRole('button', { name: 'Recover garbled…' })).toBeVisible();
  await drop(file);
  await expect(page.getByRole('alert')).toContainText('is truncated');
  await page.getByRole('button', { name: 'Recover cut.dendro…' }).click();
  await run(/^Save [\d,]+ rows/);
  await expect(inspector).toContainText('cut-recovered.dendro');
  await expect(lane('a/large').getByRole('gridcell').nth(1)).toHaveText(/^[1-9]/);
  await expect(page.getByRole('main').getByText('Saved', { exact: true }).first()).toBeVisible();
});

test('a partly damaged archive opens, and a folder is verified as a whole', async ({ scratch, start }) => {
  const file = await recorded(scratch.path('bad.dendro'));
  zero(file, pagesOf(file, 'segments', 'leaf')[2]);
  const one = await start(file);
  await expect(one.page.getByText('Part of this archive is damaged.')).toBeVisible();
  await one.page.getByRole('button', { name: 'Recover…' }).click();
  await expect(one.sheet.getByRole('radio', { name: /new file/ })).toBeChecked();
  await expect(one.sheet.getByRole('columnheader', { name: 'Saved' })).toBeVisible();
  await one.run(/^Save [\d,]+ rows/);
  await expect(one.page.getByText('Part of this archive is damaged.')).toBeVisible();
  await expect(one.page.getByText(/^Recovered|Rescued/)).toBeHidden();
  await one.app.close();

  scratch.fixture('json-v4');
  const { sheet, menu } = await start(scratch.folder);
  await menu('verify');
  await sheet.getByRole('button', { name: 'Verify' }).click();
  await expect(sheet).toContainText('1 archive did not pass');
  await expect(sheet.getByRole('region', { name: 'bad.dendro' })).toContainText('cannot be read');
});

test('a job that runs out of memory fails with a message, and the app carries on', async ({ scratch, start }) => {
  const hoard = () => `process.getBuiltinModule('fs').rmSync(${JSON.stringify(scratch.path('armed'))});
                             for (const all = []; ; ) all.push(Array(1e5).fill(0.5));`;
  const { sheet, run, file } = await sealing({ scratch, start }, hoard);
  await expect(sheet.getByRole('alert')).toContainText('ran out of memory', { timeout: 60_000 });
  await run('Seal 3 rows');
  expect(stored(file)).toEqual({ segments: ['1,2,3'], wal: [] });
});

test('closing or quitting during a job asks first, and loses nothing', async ({ scratch, start }) => {
  const { app, sheet, file } = await sealing({ scratch, start }, (exists) => `while (!${exists('go')});`);
  await expect(sheet.getByRole('progressbar')).toBeVisible();
  const answering = (response, how) =>
    app.evaluate(
      ({ app, dialog, BrowserWindow }, [response, how]) =>
        new Promise((resolve) => {
          dialog.showMessageBox = async (_, { message }) => (resolve(message), { response });
          if (how === 'quit') app.quit();
          else BrowserWindow.getAllWindows()[0].close();
        }),
      [response, how],
    );
  expect(await answering(0, 'close')).toBe('A job is still running.');
  await expect(sheet.getByRole('progressbar')).toBeVisible();

  const [windowClosed, exited] = [
    app.windows()[0].waitForEvent('close'),
    new Promise((resolve) => app.process().on('exit', resolve)),
  ];
  await answering(1, 'quit');
  await windowClosed;
  scratch.write('go', '');
  await exited;
  expect([existsSync(`${file}-wal`), stored(file)]).toEqual([false, { segments: [], wal: [1, 2, 3] }]);
});
