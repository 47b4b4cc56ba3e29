import { renameSync } from 'node:fs';
import { AxeBuilder } from '@axe-core/playwright';
import { deleteDocument } from '../../src-main/index.ts';
import { variedArchive } from '../support/varied.ts';
import { expect, test } from './app.ts';

test('schema history, sizes and revisions tell what changed and what it costs', async ({ scratch, start }) => {
  const { page, menu, sheet } = await start(await variedArchive(scratch));
  await menu('showSchema');
  await page.getByRole('button', { name: /^1 appears/ }).click();
  await expect(page.getByRole('row', { name: /^none fresh/ })).toBeVisible();

  await menu('showDocuments');
  await expect(page.locator('del')).toContainText('First');
  await expect(page.locator('ins')).toContainText('Second');

  await menu('showSize');
  const size = page.getByRole('region', { name: 'Size' });
  await size.getByRole('button', { name: /^s / }).click();
  await expect(size).toContainText(/Footers of 1 segment[^]*old/);
  await size.getByRole('button', { name: 'Retention…' }).click();
  await expect(sheet).toHaveAccessibleName('Retention');
});

test("a deleted document's revisions can be read", async ({ scratch, start }) => {
  const file = await variedArchive(scratch);
  await deleteDocument({ file, kind: 'dashboard', name: 'main' });
  const { page } = await start(file);
  await page.getByRole('tab', { name: 'History' }).click();
  await page.getByText('Documents', { exact: true }).click();
  await expect(page.getByRole('button', { name: 'main Deleted' })).toBeVisible();
  await page.getByLabel('Revision', { exact: true }).selectOption({ index: 0 });
  await expect(page.locator('pre')).toContainText('First');
});

test('a gap inside a segment is on the timeline, and counts against coverage', async ({ scratch, start }) => {
  const { page, menu, sheet, lane, inspector } = await start(await variedArchive(scratch));
  await lane('s').getByRole('rowheader').click();
  const coverage = inspector.getByRole('region', { name: 'Coverage' });
  await coverage.getByLabel('Bucket').fill('1s');
  await coverage.getByLabel('Window').fill('10s');
  await expect(coverage).toContainText(/Covered\s*75(\.0)?%\s*Longest gap\s*20 s/);

  await menu('showSpans');
  await expect(sheet.getByRole('row', { name: /gap/i })).toContainText(/00:00:19.*00:00:40/);
  await page.keyboard.press('Escape');
  await coverage.getByRole('button', { name: /00:01:10/ }).click();
  await expect(page.getByLabel('Range start')).toHaveValue('1970-01-01 00:01:10');
});

test('a receipt outlasts its window, and follows its archive with its Undo', async ({ scratch, start }) => {
  const [file, moved] = [scratch.fixture('json-v4'), scratch.path('moved.dendro')];
  const first = await start(file);
  await first.menu('evict');
  await first.sheet.getByText('Since', { exact: true }).click();
  await first.sheet.getByRole('group', { name: 'What to keep' }).getByRole('textbox').fill('end+1h');
  await first.sheet.getByLabel('Older rows that are not yet sealed').selectOption('Move them too');
  await first.run(/^Move /);
  await expect(first.page.getByText('Retention has left no rows in this archive.')).toBeVisible();
  await expect(first.page.getByText('Stopped without finishing')).toBeVisible();
  await first.app.close();

  renameSync(file, moved);
  const { page, menu, inspector, run } = await start(moved);
  await menu('showReceipts');
  await page
    .getByRole('region', { name: 'Receipts' })
    .getByRole('button', { name: /Retention/ })
    .click();
  await inspector.getByRole('button', { name: 'Undo…' }).click();
  await run('Restore 200 rows');
});

test('the inspector is offered only where it has something to describe', async ({ scratch, start }) => {
  const { page, menu, inspector } = await start(scratch.fixture('json-v5'));
  await menu('toggleInspector');
  await expect(inspector).toBeHidden();
  await menu('showSchema');
  await expect(page.getByRole('button', { name: 'Inspector' })).toBeDisabled();
  await menu('showTimeline');
  await page.getByRole('button', { name: 'Inspector' }).click();
  await expect(inspector).toBeVisible();
});

test('the palette runs a command or says why not, and F6 and arrows move around', async ({ scratch, start }) => {
  const { page, menu, sheet } = await start(scratch.fixture('json-v4'));
  await page.getByRole('treegrid').waitFor();
  await menu('palette');
  await sheet.getByRole('combobox').fill('pins');
  await expect(sheet.getByRole('option', { name: /There are no pins/ })).toBeDisabled();
  await sheet.getByRole('combobox').fill('gloss');
  await page.keyboard.press('Enter');
  await expect(sheet).toContainText('Caller store');
  await page.keyboard.press('Escape');

  await page.getByRole('tab', { name: 'Timeline' }).press('ArrowRight');
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowRight');
  await page.getByRole('grid').waitFor();
  await page.keyboard.press('F6');
  await expect(page.getByRole('combobox', { name: 'Stream' })).toBeFocused();
  await page.keyboard.press('F6');
  await expect(page.getByRole('grid')).toBeFocused();
});

for (const theme of ['light', 'dark']) {
  test(`every view passes axe and fits 960 × 600, in the ${theme} theme`, async ({ scratch, start }) => {
    test.slow();
    const { app, page, menu, sheet } = await start(await variedArchive(scratch));
    await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(960, 600));
    await menu(`theme-${theme}`);

    async function check(name, ready) {
      await ready.first().waitFor();
      // Electron cannot open the blank page that axe would otherwise use.
      const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
      const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect.soft(grave.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}: ${id} ${html}`))).toEqual([]);
      const outside = await page
        .locator('button, input, select')
        .evaluateAll((controls) =>
          controls
            .filter((each) => each.getBoundingClientRect().right > globalThis.innerWidth)
            .map((each) => each.outerHTML),
        );
      expect.soft(outside).toEqual([]);
    }

    await check('Timeline', page.getByRole('treegrid'));
    await menu('showRows');
    await check('Rows', page.getByRole('gridcell'));
    await menu('showSql');
    await page.getByRole('button', { name: 'Run' }).click();
    await check('SQL', page.getByRole('gridcell'));
    for (const [command, text] of Object.entries({
      showSchema: '1 appears',
      showSize: 'in all',
      showCallerStore: /caller store/,
      showDocuments: 'Second',
      showReceipts: 'No job',
    })) {
      await menu(command);
      await check(command, page.getByRole('main').getByText(text));
    }
    for (const command of [
      'palette',
      'settings',
      'glossary',
      'shortcuts',
      'showSpans',
      'seal',
      'evict',
      'export',
      'import',
    ]) {
      await menu(command);
      await check(command, sheet);
      await page.keyboard.press('Escape');
      await expect(sheet).toBeHidden();
    }
  });
}
