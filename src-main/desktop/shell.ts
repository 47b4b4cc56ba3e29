// What a window asks of the desktop itself: dialogs, menus and the clipboard.

import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { clipboard, Menu, shell } from 'electron';
import { readBoard } from '../archive/board-file.ts';
import { exists } from '../archive/disk.ts';
import { explain } from '../archive/failures.ts';
import { system } from '../archive/system.ts';
import { home } from '../archive/user-folders.ts';
import { pick } from '../common/collections.ts';
import {
  type Preferences,
  type ShellCall,
  type ShellRequest,
  shellRequests,
  type ShellResult,
} from '../contract/bridge.ts';
import { chooseToOpen, chooseToSave } from './dialogs.ts';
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
    isMac: system.isMac,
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

  chooseArchives: ({ several }, window) =>
    chooseToOpen(window, { filters: FILTERS, properties: several ? ['openFile', 'multiSelections'] : ['openFile'] }),

  chooseInputs: (_request, window) => chooseToOpen(window, { properties: ['openFile', 'multiSelections'] }),

  chooseFolder: (_request, window) => chooseToOpen(window, { properties: ['openDirectory', 'createDirectory'] }),

  async chooseBoard(_request, window) {
    const filters = [{ name: 'Views', extensions: ['json'] }];
    const [file] = await chooseToOpen(window, { filters, properties: ['openFile'] });
    return file === undefined ? null : readBoard(file);
  },

  chooseOutput: ({ suggested }, window) => chooseToSave(window, suggested),

  async saveAs({ name, content }, window) {
    const file = await chooseToSave(window, name);
    if (file !== null) await writeFile(file, content).catch(failingAt(file));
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

  async installEncoder(_request, window) {
    await installEncoder(window);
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
