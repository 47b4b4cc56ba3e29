// Retakes the manual's pictures, and the icon's bitmap, from the real app.

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sample, thin, trim } from '../../dist/index.js';
import { execute } from '../support/sql.ts';
import { ROOT, Scratch } from '../support/files.ts';
import { asUser } from '../support/signing.ts';
import { launch } from './app.ts';

const scratch = new Scratch();

async function open(height, ...files) {
  const window = await launch(scratch.path('recordings'), ...files);
  await window.app.evaluate(
    ({ BrowserWindow }, height) => BrowserWindow.getAllWindows()[0].setContentSize(1280, height),
    height,
  );
  await window.menu('theme-light');
  const save = (name) =>
    window.page.screenshot({ path: join(ROOT, 'docs/images', `${name}.png`), animations: 'disabled' });
  return { ...window, save };
}

const { app, page, sheet, lane, pointOn, drag, menu, save, run, answerDialogs } = await open(780);
await page.getByRole('button', { name: 'Open a sample' }).click();
await page.getByRole('button', { name: 'Dismiss' }).click();
const cpu = page.getByRole('figure', { name: 'CPU', exact: true });
await cpu
  .getByRole('row', { name: /^cache-01 user/ })
  .getByRole('button')
  .click();
await page.mouse.move(0, 0);
await save('charts');

await page.getByRole('button', { name: /^Slow responses/ }).click();
await menu('whatChanged');
await page.getByRole('table', { name: 'Legend' }).waitFor();
await save('compare');

await menu('report');
await answerDialogs(scratch.path('report.html'));
await sheet.getByRole('button', { name: 'Choose where…' }).click();
await sheet.getByText('A report will be written to report.html').waitFor();
await run('Save Report');
await page.keyboard.press('Escape');
const opening = app.waitForEvent('window');
await app.evaluate(
  ({ BrowserWindow }, file) =>
    new BrowserWindow({
      width: 1280,
      height: 860,
      useContentSize: true,
      webPreferences: { partition: 'report' },
    }).loadFile(file),
  scratch.path('report.html'),
);
const report = await opening;
await report.screenshot({ path: join(ROOT, 'docs/images/report.png') });
await report.close();

await menu('showTimeline');
await drag(await pointOn(lane('cache_hits'), 0.535), await pointOn(lane('memory'), 0.775));
for (const [name, time] of [
  ['Range start', '16:33'],
  ['Range end', '16:48'],
]) {
  await page.getByLabel(name).fill(time);
  await page.keyboard.press('Enter');
}
await page.getByText('Reading the rows’ times…').waitFor({ state: 'hidden' });
await save('timeline');

await page.keyboard.press('Escape');
await menu('theme-dark');
await menu('evict');
await sheet.getByRole('table', { name: 'Preview' }).waitFor();
// The command line would show this machine's temporary folder.
await sheet.locator('code').evaluate((code) => (code.textContent = code.textContent.replace(/\S*recordings\//g, '')));
await save('retention');

// Installers need the icon as a bitmap, on a tile that shows on any desktop.
const icon = await page.evaluate(
  async (svg) => {
    const image = Object.assign(new globalThis.Image(), { src: svg });
    await image.decode();
    const canvas = Object.assign(globalThis.document.createElement('canvas'), { width: 1024, height: 1024 });
    const context = canvas.getContext('2d');
    context.fillStyle = '#1c1f24';
    context.roundRect(100, 100, 824, 824, 185);
    context.fill();
    context.drawImage(image, 192, 192, 640, 640);
    return canvas.toDataURL().replace(/.*,/, '');
  },
  readdirSync(join(ROOT, 'dist/renderer')).find((name) => /^icon.*\.svg$/.test(name)),
);
writeFileSync(join(ROOT, 'assets/icon.png'), Buffer.from(icon, 'base64'));

await app.close();

for (const command of [
  'sample -o before.dendro',
  'sample -o after.dendro',
  'seal before.dendro --sign',
  'seal after.dendro --sign',
  'combine before.dendro after.dendro -o both.dendro --sign',
  'trim both.dendro -o recordings/incident.dendro --from end-10m --sign',
])
  asUser(scratch, 'sender', ...command.split(' '));
const received = await open(640, scratch.path('recordings/incident.dendro'));
await received.menu('showProvenance');
await received.page.getByText('is unchanged since it was signed').waitFor();
await received.save('provenance');
await received.app.close();

// The sample's two caches stand for a fleet, and its quarters of an hour for days.
await sample({ output: scratch.path('whole.dendro') });
for (const host of ['cache-01', 'cache-02']) {
  mkdirSync(scratch.path(`fleet/${host}`), { recursive: true });
  for (const minute of [0, 15, 30, 45]) {
    const output = scratch.path(`fleet/${host}/16-${String(minute).padStart(2, '0')}.dendro`);
    const range = { from: `start+${minute}m`, to: `start+${minute + 15}m` };
    await trim({ file: scratch.path('whole.dendro'), output, sources: [host], ...range });
    if (minute === 0) await thin({ file: output, every: '1m' });
    if (minute < 45) execute(output, 'UPDATE sources SET complete = 1');
  }
}
const fleet = await open(460, scratch.path('fleet'));
await fleet.page.getByRole('option', { name: 'Group by host', includeHidden: true }).waitFor({ state: 'attached' });
await fleet.page.getByLabel('Group by').selectOption('host');
await fleet.page.getByLabel('Find', { exact: true }).fill('histogram_quantile(0.99, cache_latency) > 1e6');
await fleet.page.keyboard.press('Enter');
await fleet.page.getByText('1 of 8 match', { exact: true }).waitFor();
await fleet.save('folder');
await fleet.app.close();
scratch.remove();
