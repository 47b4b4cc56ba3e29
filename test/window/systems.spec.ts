import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { _electron as electron } from '@playwright/test';
import { ROOT } from '../support/files.ts';
import { expect, FLAGS, test } from './app.ts';

test('on macOS, Ctrl-click opens the menu of the stream under the pointer', async ({ scratch, start }) => {
  const { page, lane, pointOn, chooseFromMenu, clipboard } = await start(scratch.fixture('json-v5'));
  await page.mouse.click(...(await pointOn(lane('sensor/00'), 0.5)));
  await page.evaluate(() => Object.defineProperty(navigator, 'userAgent', { value: 'Mozilla/5.0 (Macintosh)' }));
  await chooseFromMenu('Copy Name');
  const [clientX, clientY] = await pointOn(lane('sensor/01'), 0.5);
  for (const type of ['pointerdown', 'contextmenu', 'pointerup'])
    await lane('sensor/01').evaluate(
      (row, [type, press]) => row.dispatchEvent(new globalThis.PointerEvent(type, press)),
      [type, { bubbles: true, button: 0, ctrlKey: true, clientX, clientY }],
    );
  await expect.poll(clipboard).toBe('sensor/01');
  await expect(lane('sensor/01')).toHaveAttribute('aria-selected', 'true');
  await expect(lane('sensor/00')).toHaveAttribute('aria-selected', 'false');
});

test('a dialog starts beside the archive, and then where the last one ended', async ({ scratch, start }) => {
  const { app, page, lane } = await start(scratch.fixture('json-v5'));
  await expect(lane('sensor/00')).toBeVisible();
  mkdirSync(scratch.path('other'));
  await app.evaluate(
    ({ dialog }, filePath) => {
      globalThis.asked = [];
      const answer = (_window, { defaultPath }) => (globalThis.asked.push(defaultPath), { filePath, filePaths: [] });
      dialog.showOpenDialog = dialog.showSaveDialog = answer;
    },
    scratch.path('other', 'chosen'),
  );
  const calls = [['chooseFolder'], ['installEncoder'], ['saveAs', { name: 'a.txt', content: '' }], ['chooseInputs']];
  for (const call of calls)
    await page.evaluate(([name, request = {}]) => globalThis.cambium.shell(name, request), call);
  expect(await app.evaluate(() => globalThis.asked)).toEqual(
    ['', '', 'a.txt', 'other'].map((name) => scratch.path(name)),
  );
});

test("on macOS, the settings are in the app's menu, and the app outlives its windows", async ({ scratch }) => {
  test.skip(process.platform !== 'linux', 'The stand-in for macOS needs Linux');
  const modules = ['test/support/other-system.js', 'dist/desktop/main.js'];
  const entry = modules.map((path) => `await import(${JSON.stringify(join(ROOT, path))});`).join('\n');
  const app = await electron.launch({
    executablePath: process.env.CAMBIUM_ELECTRON,
    args: [...FLAGS, scratch.write('entry.mjs', entry)],
    env: { ...process.env, CAMBIUM_HOME: scratch.path('home'), CAMBIUM_TEST_SYSTEM: 'darwin' },
  });
  await (await app.firstWindow()).close();
  const found = await app.evaluate(({ Menu }) => {
    const menus = Menu.getApplicationMenu().items;
    const withSettings = menus.filter(({ submenu }) => submenu.getMenuItemById('settings'));
    return [withSettings.map(({ label }) => label), Menu.getApplicationMenu().getMenuItemById('open').enabled];
  });
  await app.close();
  expect(found).toEqual([['Cambium'], true]);
});
