// Drives the real app, from the build in dist.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron as electron, test as base, expect } from '@playwright/test';
import { ROOT, Scratch } from '../support/files.ts';

export const FLAGS = ['--disable-gpu', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];

export async function launch(home, ...files) {
  const app = await electron.launch({
    executablePath: process.env.CAMBIUM_ELECTRON,
    args: [...FLAGS, ROOT, ...files],
    env: { ...process.env, CAMBIUM_HOME: home },
    // Playwright would otherwise force the light theme.
    colorScheme: null,
  });
  const page = await app.firstWindow();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));

  const sheet = page.getByRole('dialog');
  const inspector = page.getByRole('complementary', { name: 'Inspector' });
  const lane = (name, index = 0) =>
    page
      .getByRole('treegrid')
      .getByRole('row')
      .filter({ has: page.getByRole('rowheader', { name, exact: true }) })
      .nth(index);

  /** The point on a lane at `share` of the time axis. */
  async function pointOn(row, share) {
    const [axis, box] = [await page.getByTestId('ruler').boundingBox(), await row.boundingBox()];
    return [axis.x + share * axis.width, box.y + box.height / 2];
  }

  return {
    app,
    home,
    page,
    errors,
    sheet,
    inspector,
    lane,
    pointOn,

    async drag(from, to) {
      await page.mouse.move(...from);
      await page.mouse.down();
      await page.mouse.move(...to, { steps: 4 });
      await page.mouse.up();
    },

    /** Chooses a native menu's item, once it is enabled. */
    async menu(id) {
      const item = (click) =>
        app.evaluate(
          ({ Menu }, [id, click]) => {
            const found = Menu.getApplicationMenu().getMenuItemById(id);
            if (click) found.click();
            return found.enabled;
          },
          [id, click],
        );
      await expect.poll(() => item(false)).toBe(true);
      await item(true);
    },

    /** Stands in for the person at the next pop-up menus. */
    chooseFromMenu: (label) =>
      app.evaluate(({ Menu }, label) => {
        Menu.prototype.popup = function () {
          this.items.find((item) => item.label === label).click();
        };
      }, label),

    clipboard: () => app.evaluate(({ clipboard }) => clipboard.readText()),

    /** Stands in for the person at the next native file dialogs. */
    answerDialogs: (...paths) =>
      app.evaluate(({ dialog }, paths) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: paths });
        dialog.showSaveDialog = async () => ({ canceled: false, filePath: paths[0] });
      }, paths),

    /** Presses the sheet's button, and waits for the receipt. */
    async run(button) {
      await sheet.getByRole('button', { name: button }).click();
      await expect(sheet).toBeHidden();
      await expect(inspector.getByRole('heading', { name: /receipt$/ })).toBeVisible();
    },

    async drop(...files) {
      const session = await page.context().newCDPSession(page);
      for (const type of ['dragEnter', 'dragOver', 'drop']) {
        await session.send('Input.dispatchDragEvent', {
          type,
          x: 300,
          y: 300,
          data: { items: [], files, dragOperationsMask: 1 },
        });
      }
    },
  };
}

/** Typing over highlighted code has Chromium try an inline style, which the page's policy reports as an error. */
export async function clearEditor(editor) {
  for (const key of ['ControlOrMeta+a', 'Backspace']) await editor.press(key);
}

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
  async scratch({}, use) {
    const scratch = new Scratch();
    await use(scratch);
    scratch.remove();
  },

  /** Most tests begin with what the timeline shows. */
  settings: [{ firstTab: 'timeline' }, { option: true }],

  /** Starts the app on some files. Any error in its page fails the test. */
  async start({ settings }, use) {
    const home = new Scratch();

    writeFileSync(join(home.folder, 'settings.json'), JSON.stringify(settings));
    const started = [];
    await use(async (...files) => {
      started.push(await launch(home.folder, ...files));
      return started.at(-1);
    });
    for (const { app } of started) await app.close();
    home.remove();
    expect(started.flatMap(({ errors }) => errors)).toEqual([]);
  },
});

export { expect };
