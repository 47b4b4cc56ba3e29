import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app, nativeTheme } from 'electron';
import { z } from 'zod';
import { readers } from '../api/threads.ts';
import { system } from '../archive/system.ts';
import { home } from '../archive/user-folders.ts';
import { callsSettled, listenToWindows } from './ipc.ts';
import { buildMenu, enableCommands } from './menu.ts';
import { restrictContents, servePage } from './security.ts';
import { readSettings } from './settings.ts';
import { AppWindow } from './windows.ts';

/** From source, the first operand is the app itself. A Linux desktop may give a `file:` URL. */
function filesOnCommandLine(): string[] {
  const operands = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
  return operands
    .slice(app.isPackaged ? 0 : 1)
    .map((file) => (file.startsWith('file://') ? fileURLToPath(file) : resolve(file)));
}

function start(): void {
  readers.warmUp('catalog', 'metrics', 'following', 'tables', 'wasm');
  nativeTheme.themeSource = readSettings().theme;
  servePage();
  listenToWindows();
  buildMenu();
  for (const file of filesOnCommandLine()) AppWindow.open(file);
  showAWindow();
}

function showAWindow(): AppWindow {
  return AppWindow.current() ?? new AppWindow(null);
}

app.setPath('userData', join(home, 'window'));
restrictContents();

// A second launch hands its files to the first, so that only one process ever has an archive open.
if (!app.requestSingleInstanceLock(filesOnCommandLine())) app.exit();

// Awaiting this at the top level would deadlock: Electron is not ready until its entry module has finished.
const started = app.whenReady().then(start);

app.on('open-file', (event, file) => {
  event.preventDefault();
  void started.then(() => AppWindow.open(file));
});
app.on('second-instance', (_event, _argv, _folder, files) => {
  void started.then(() => {
    const paths = z.array(z.string()).catch([]).parse(files);
    if (paths.length === 0) showAWindow().show();
    for (const file of paths) AppWindow.open(file);
  });
});
app.on('activate', () => void started.then(showAWindow));
app.on('browser-window-focus', enableCommands);
app.on('window-all-closed', () => {
  if (system.isMac) enableCommands();
  else app.quit();
});
app.on('will-quit', (event) => {
  const settled = callsSettled();
  if (!settled) return;
  event.preventDefault();
  void settled.then(() => app.exit());
});
