import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { ROOT } from '../support/files.ts';
import { expect, FLAGS, test } from './app.ts';

test('a bad file is explained, a dropped one opens, and it is then a recent file', async ({ scratch, start }) => {
  const file = scratch.fixture('json-v4');
  const first = await start(scratch.write('notes.txt', 'hello'));
  await expect(first.page.getByRole('alert')).toContainText('notes.txt is not a dendro archive');
  await first.drop(file);
  await expect(first.lane('sensor/00')).toBeVisible();
  await first.menu('seal');
  await first.app.close();

  const { page, lane } = await start();
  await expect(page.getByRole('region', { name: 'Recent files' }).getByRole('button')).toHaveText(/json-v4.dendro/);
  await page.getByRole('button', { name: /json-v4.dendro/ }).click();
  await expect(lane('sensor/00')).toBeVisible();
  rmSync(file);
  await expect(page.getByText(/json-v4.dendro does not exist/)).toBeVisible();
});

test('several dropped files are offered to Combine, which names two copies of a source', async ({ scratch, start }) => {
  for (const folder of ['monday', 'friday']) mkdirSync(scratch.path(folder));
  const files = [
    scratch.fixture('json-v4', 'monday/a'),
    scratch.fixture('json-v4', 'friday/a'),
    scratch.fixture('json-v5', 'c'),
  ];
  const { page, sheet, inspector, drop, run } = await start();
  await expect(page.getByRole('heading', { name: 'Cambium' })).toBeVisible();
  await drop(...files);
  await expect(sheet).toContainText('2 copies of db-01 become one source');
  await sheet.getByLabel('Labels for monday/a').fill('site');
  await expect(sheet).toContainText('Write the labels for monday/a like');
  await sheet.getByLabel('Labels for monday/a').fill('site=New York, arm = b');
  await expect(sheet).toContainText('with 4 sources');
  await sheet.getByRole('button', { name: 'Remove friday/a' }).click();
  await run('Combine');
  await expect(inspector).toContainText('Rows combined');
  await expect(page.getByRole('treegrid')).toContainText(/arm=b.*site=New York|site=New York.*arm=b/);
  await expect(page).toHaveTitle('combined.dendro – Cambium');
});

test('each archive on the command line gets its own window', async ({ scratch, start }) => {
  const { app } = await start(scratch.fixture('json-v4'), scratch.fixture('json-v5'));
  const titles = async () => (await Promise.all(app.windows().map((page) => page.title()))).sort();
  await expect.poll(titles).toEqual(['json-v4.dendro – Cambium', 'json-v5.dendro – Cambium']);
});

test('the page is sandboxed, and its calls are checked', async ({ start }) => {
  const { app, page, errors } = await start();
  await expect(page.getByRole('heading', { name: 'Cambium' })).toBeVisible();
  const inPage = await page.evaluate(async () => ({
    node: [typeof require, typeof process],
    bridge: Object.keys(globalThis.cambium).sort(),
    unknownCall: (await globalThis.cambium.engine(1, 'constructor', {})).failure.kind,
    wrongArgument: (await globalThis.cambium.engine(2, 'info', { file: 7 })).failure.kind,
    wrongShellArgument: (await globalThis.cambium.shell('copyText', {})).failure.kind,
    newWindow: globalThis.open('about:blank'),
    ownFile: await fetch('app://cambium/index.html').then(
      () => 'fetched',
      () => 'refused',
    ),
    permission: await globalThis.Notification.requestPermission(),
  }));
  expect(inPage).toEqual({
    node: ['undefined', 'undefined'],
    bridge: ['cancel', 'engine', 'listen', 'pathOf', 'shell'],
    unknownCall: 'usage',
    wrongArgument: 'usage',
    wrongShellArgument: 'usage',
    newWindow: null,
    ownFile: 'refused',
    permission: 'denied',
  });
  expect(errors.splice(0).join()).toContain('Content Security Policy');

  const outside = await app.evaluate(
    async ({ net }) => (await net.fetch('app://cambium/..%2Fdesktop%2Fmain.js')).status,
  );
  expect(outside).toBe(404);
});

test('a second launch ends, and the first opens its file', async ({ scratch, start }) => {
  const { page, home } = await start();
  scratch.fixture('json-v4');
  const second = spawn(process.env.CAMBIUM_ELECTRON, [...FLAGS, ROOT, 'json-v4.dendro'], {
    cwd: scratch.folder,
    env: { ...process.env, CAMBIUM_HOME: home },
    stdio: 'ignore',
  });
  expect(await once(second, 'exit')).toEqual([0, null]);
  await expect(page.getByRole('heading', { name: 'json-v4.dendro', level: 1 })).toBeVisible();
});
