// What a window asks of the desktop itself: dialogs, menus and the clipboard.

import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { clipboard, dialog, Menu, shell } from 'electron';
import { readBoard } from '../archive/board-file.ts';
import { exists } from '../archive/disk.ts';
import { explain } from '../archive/failures.ts';
import { home } from '../archive/user-folders.ts';
import { pick } from '../common/collections.ts';
import {
  type Preferences,
  type ShellCall,
  type ShellRequest,
  shellRequests,
  type ShellResult,
} from '../contract/bridge.ts';
import { installedEncoders, installEncoder, removeEncoder } from './encoders.ts';
import { buildMenu, changePreferences, enableCommands, menuLabel } from './menu.ts';
import { pastJobs } from './past-jobs.ts';
import { changeSettings, readSettings } from './settings.ts';
import { AppWindow } from './windows.ts';

const RECENT_FILES = 10;
const FILTERS = [
  { name: 'Recordings', extensions: ['dendro', 'rez', 'parquet', 'csv', 'tsv', 'jsonl', 'ndjson'] },
  { name: 'All files', extensions: ['*'] },
];

type Handler<Name extends ShellCall> = (
  request: ShellRequest<Name>,
  window: AppWindow,
) => ShellResult<Name> | Promise<ShellResult<Name>>;

const failingAt =
  (path: string) =>
  (error: unknown): never => {
    throw explain(error, path);
  };

export const shellHandlers: { [Name in ShellCall]: Handler<Name> } = {
  start: (_request, { file, landing }) => ({
    file,
    landing,
    isMac: process.platform === 'darwin',
    homeFolder: homedir(),
  }),

  recentFiles: () => readSettings().recentFiles,

  setWindow({ file, isShown, enabled }, window) {
    if (file !== null && isShown && !window.isShowingFile) {
      changeSettings({ recentFiles: [...new Set([file, ...readSettings().recentFiles])].slice(0, RECENT_FILES) });
      buildMenu();
    }
    window.file = file;
    window.isShowingFile = isShown;
    window.enabledCommands = new Set(enabled);
    enableCommands();
  },

  openInOwnWindow({ file, landing }) {
    AppWindow.open(file, landing);
  },

  async sample() {
    await mkdir(home, { recursive: true }).catch(failingAt(home));
    const file = join(home, 'sample.dendro');
    return { file, exists: exists(file) };
  },

  async chooseArchives({ several }, { browser, file }) {
    const near = file ?? readSettings().recentFiles[0];
    const { filePaths } = await dialog.showOpenDialog(browser, {
      defaultPath: near && dirname(near),
      filters: FILTERS,
      properties: several ? ['openFile', 'multiSelections'] : ['openFile'],
    });
    return filePaths;
  },

  async chooseInputs(_request, { browser }) {
    return (await dialog.showOpenDialog(browser, { properties: ['openFile', 'multiSelections'] })).filePaths;
  },

  async chooseFolder(_request, { browser }) {
    return (await dialog.showOpenDialog(browser, { properties: ['openDirectory'] })).filePaths;
  },

  async chooseBoard(_request, { browser }) {
    const filters = [{ name: 'Views', extensions: ['json'] }];
    const [file] = (await dialog.showOpenDialog(browser, { filters, properties: ['openFile'] })).filePaths;
    return file === undefined ? null : readBoard(file);
  },

  async chooseOutput({ suggested }, { browser }) {
    const { canceled, filePath } = await dialog.showSaveDialog(browser, {
      defaultPath: suggested,
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    });
    return canceled ? null : filePath;
  },

  async saveAs({ name, content }, { browser }) {
    const { canceled, filePath } = await dialog.showSaveDialog(browser, {
      defaultPath: name,
      properties: ['showOverwriteConfirmation'],
    });
    if (!canceled) await writeFile(filePath, content).catch(failingAt(filePath));
  },

  showInFolder({ path }) {
    shell.showItemInFolder(path);
  },

  async copyText({ text }) {
    // Later Electrons return a promise here, and earlier ones nothing.
    await Promise.resolve(clipboard.writeText(text));
  },

  preferences(change) {
    if (Object.keys(change).length > 0) changePreferences(change);
    return pick(readSettings(), ...shellRequests.preferences.keyof().options) as Preferences;
  },

  pastJobs: ({ file }) => pastJobs(file),

  encoders: installedEncoders,

  async installEncoder(_request, { browser }) {
    await installEncoder(browser);
  },

  removeEncoder({ module }) {
    removeEncoder(module);
  },

  showMenu: ({ items }, { browser }) =>
    new Promise((resolve) => {
      const template = items.map((entry, index) =>
        entry
          ? {
              ...entry,
              label: menuLabel(entry.label),
              click: () => resolve(index),
            }
          : { type: 'separator' as const },
      );
      // The menu closes before the chosen item is clicked.
      Menu.buildFromTemplate(template).popup({ window: browser, callback: () => setTimeout(resolve, 100, null) });
    }),
};
