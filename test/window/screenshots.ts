// Retakes the manual's pictures from the real app.

import { join } from 'node:path';
import { ROOT, Scratch } from '../support/files.ts';
import { launch } from './app.ts';

const scratch = new Scratch();
const { app, page, sheet, lane, pointOn, drag, menu } = await launch(scratch.path('recordings'));
const save = (name) => page.screenshot({ path: join(ROOT, 'docs/images', `${name}.png`), animations: 'disabled' });

await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(1280, 780));
await menu('theme-light');
await page.getByRole('button', { name: 'Open a sample' }).click();
await drag(await pointOn(lane('cache_hits'), 0.495), await pointOn(lane('memory'), 0.738));
await save('timeline');

await page.keyboard.press('Escape');
await menu('showRows');
await page.getByRole('checkbox', { name: 'Charts' }).check();
await page
  .getByRole('figure')
  .getByRole('img', { name: /values/ })
  .first()
  .waitFor();
await page.getByRole('grid').getByRole('gridcell').filter({ hasText: /\d/ }).first().waitFor();
await save('rows');
await menu('showTimeline');
await menu('theme-dark');
await menu('evict');
await sheet.getByRole('table', { name: 'Preview' }).waitFor();
// The command line would show this machine's temporary folder.
await sheet.locator('code').evaluate((code) => (code.textContent = code.textContent.replace(/\S*recordings\//g, '')));
await save('retention');

await app.close();
scratch.remove();
