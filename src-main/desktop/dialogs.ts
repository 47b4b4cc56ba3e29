// The native file dialogs. From Electron 43, one that is given no folder starts in Downloads every time.

import { dirname, resolve } from 'node:path';
import { app, dialog, type OpenDialogOptions } from 'electron';
import { isFolder } from '../archive/disk.ts';
import { attempt } from '../common/errors.ts';
import { readSettings } from './settings.ts';
import type { AppWindow } from './windows.ts';

/** Where each window's last dialog ended. */
const lastFolders = new WeakMap<AppWindow, string>();

function startingFolder(window: AppWindow): string {
  const near = [window.file ?? [], readSettings().recentFiles].flat();
  const folders = [lastFolders.get(window) ?? [], near.flatMap((path) => [path, dirname(path)])].flat();
  return folders.find((path) => attempt(() => isFolder(path))) ?? app.getPath('home');
}

export async function chooseToOpen(window: AppWindow, options: OpenDialogOptions): Promise<string[]> {
  const { filePaths } = await dialog.showOpenDialog(window.browser, {
    ...options,
    defaultPath: startingFolder(window),
  });
  if (filePaths[0] !== undefined) lastFolders.set(window, dirname(filePaths[0]));
  return filePaths;
}

/** `suggested` is a whole path, or only a name. */
export async function chooseToSave(window: AppWindow, suggested: string): Promise<string | null> {
  const { canceled, filePath } = await dialog.showSaveDialog(window.browser, {
    defaultPath: resolve(startingFolder(window), suggested),
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  });
  if (canceled) return null;
  lastFolders.set(window, dirname(filePath));
  return filePath;
}
