// The packaged app. Its fuses keep Playwright out of the main process, so this drives only its page.

import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from '@playwright/test';
import { sample } from '../../dist/index.js';
import { ROOT } from '../support/files.ts';
import { column } from '../support/sql.ts';
import { clearEditor, expect, FLAGS, test } from '../window/app.ts';
import { recording } from './recording.ts';

const PROGRAMS = ['linux*/cambium-desktop', 'mac*/Cambium.app/Contents/MacOS/Cambium', 'win*/Cambium.exe'];

async function pageOf(child) {
  for await (const [line] of on(createInterface({ input: child.stderr }), 'line', { close: ['close'] })) {
    const [address] = /ws:\/\/\S+/.exec(line) ?? [];
    const [context] = address ? (await chromium.connectOverCDP(address)).contexts() : [];
    if (context) return context.pages()[0] ?? context.waitForEvent('page');
  }
  throw new Error('The app ended without opening a window.');
}

test('the packaged app opens a file that a second launch names, seals, signs, exports, charts and compares', async ({
  scratch,
}) => {
  const file = recording(scratch);
  const [program] = globSync(PROGRAMS.map((pattern) => join(ROOT, 'release', pattern)));
  const launch = (...args) =>
    spawn(process.env.CAMBIUM_APP ?? program, [...FLAGS, ...args], {
      env: { ...process.env, CAMBIUM_HOME: scratch.path('home') },
    });
  const app = launch('--remote-debugging-port=0');
  const exited = once(app, 'exit');
  try {
    const page = await pageOf(app);
    const sheet = page.getByRole('dialog');
    await expect(page.getByRole('button', { name: 'Open a sample' })).toBeVisible();
    await once(launch(file), 'exit');

    for (const [job, button] of [
      ['Seal…', /^Seal \d/],
      ['Export…', /^Export /],
    ]) {
      await page.getByRole('banner').getByRole('button', { name: job }).click();
      await sheet.getByLabel('Sign', { exact: true }).check();
      await expect(sheet).toContainText('--sign');
      await sheet.getByRole('button', { name: button }).click();
      await expect(sheet).toBeHidden();
    }
    await page.getByRole('tab', { name: 'SQL' }).click();
    await clearEditor(page.getByRole('textbox', { name: 'Query' }));
    await page.keyboard.insertText('SELECT 6 * 7 AS answer');
    await page.getByRole('button', { name: /^Run/ }).click();
    await expect(page.getByRole('gridcell', { name: '42' })).toBeVisible();

    await sample({ output: scratch.path('sample.dendro') });
    const opening = page.context().waitForEvent('page');
    launch(scratch.path('sample.dendro'));
    const second = await opening;
    await expect(second.getByRole('figure', { name: 'CPU', exact: true })).toContainText('cache-01 user');
    await second.getByRole('button', { name: /^Slow responses/ }).click();
    await second.getByRole('button', { name: 'What changed here?' }).click();
    await expect(second.getByText('23 of 113 measures changed')).toBeVisible();
  } finally {
    app.kill();
    await exited;
  }
  expect(column(file, 'SELECT count(*) FROM wal')).toEqual([0n]);
  const [receipts] = globSync(scratch.path('*/receipts.json'));
  expect(Object.keys(JSON.parse(readFileSync(receipts, 'utf8')).receipts).length).toBeGreaterThan(3);
});
