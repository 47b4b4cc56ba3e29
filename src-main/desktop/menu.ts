import { Menu, type MenuItemConstructorOptions as Item, nativeTheme } from 'electron';
import { type Preferences, THEMES } from '../contract/bridge.ts';
import { type Command, COMMANDS } from '../contract/commands.ts';
import { changeSettings, readSettings } from './settings.ts';
import { AppWindow } from './windows.ts';

const SEPARATOR: Item = { type: 'separator' };
const isMac = process.platform === 'darwin';

/** A single ampersand would mark a mnemonic. */
export const menuLabel = (text: string): string => text.replaceAll('&', '&&');

export function changePreferences(change: Partial<Preferences>): void {
  changeSettings(change);
  if (change.theme) {
    nativeTheme.themeSource = change.theme;
    buildMenu();
  }
  for (const window of AppWindow.all()) window.send({ type: 'preferences-changed' });
}

export function buildMenu(): void {
  const { recentFiles, theme } = readSettings();
  const recent = recentFiles.map((file): Item => ({
    label: menuLabel(file),
    click: () => AppWindow.open(file),
  }));
  const forget: Item = {
    label: 'Clear List',
    click: () => {
      changeSettings({ recentFiles: [] });
      buildMenu();
    },
  };
  const themes = THEMES.map((name): Item => ({
    id: `theme-${name}`,
    label: name.charAt(0).toUpperCase() + name.slice(1),
    type: 'radio',
    checked: name === theme,
    click: () => changePreferences({ theme: name }),
  }));

  const template: Item[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        item('open'),
        item('openFolder'),
        { label: 'Open Recent', enabled: recent.length > 0, submenu: [...recent, SEPARATOR, forget] },
        item('openSample'),
        SEPARATOR,
        item('import'),
        item('combine'),
        item('trim'),
        item('export'),
        item('copy'),
        item('checkExport'),
        item('showInFolder'),
        SEPARATOR,
        item('settings'),
        SEPARATOR,
        { role: 'close' },
        ...(isMac ? [] : [{ role: 'quit', label: 'Exit' } as const]),
      ],
    },
    {
      label: '&Edit',
      submenu: [
        { role: 'undo' },
        { role: 'redo' },
        SEPARATOR,
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
        SEPARATOR,
        item('find'),
        item('goToTime'),
        item('palette'),
      ],
    },
    {
      label: '&View',
      submenu: [
        item('showTimeline'),
        item('showRows'),
        item('showSql'),
        item('showSchema'),
        item('showSize'),
        item('showCallerStore'),
        item('showDocuments'),
        item('showReceipts'),
        item('showProvenance'),
        item('showSpans'),
        SEPARATOR,
        item('zoomIn'),
        item('zoomOut'),
        item('fit'),
        SEPARATOR,
        item('toggleInspector'),
        { label: 'Theme', submenu: themes },
        { role: 'togglefullscreen' },
      ],
    },
    {
      label: '&Archive',
      submenu: [
        item('seal'),
        item('compact'),
        item('evict'),
        item('restore'),
        SEPARATOR,
        item('verify'),
        item('recover'),
        SEPARATOR,
        item('edit'),
        item('addEvent'),
        item('pin'),
        item('unpin'),
        SEPARATOR,
        item('sign'),
        item('annotate'),
        SEPARATOR,
        item('drop'),
      ],
    },
    ...(isMac ? [{ role: 'windowMenu' } as const] : []),
    { label: '&Help', submenu: [item('glossary'), item('shortcuts'), ...(isMac ? [] : [{ role: 'about' } as const])] },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
  enableCommands();
}

/** The one menu bar follows the window in front. */
export function enableCommands(): void {
  const window = AppWindow.current();
  for (const command of Object.keys(COMMANDS)) {
    const entry = Menu.getApplicationMenu()?.getMenuItemById(command);
    if (entry) entry.enabled = window ? window.enabledCommands.has(command) : command === 'open';
  }
}

function item(command: Command): Item {
  const click = (): void => {
    // Only macOS has a menu without a window. There, Open leads to the welcome screen.
    (AppWindow.current() ?? new AppWindow(null)).send({ type: 'command', command });
  };
  return { id: command, ...COMMANDS[command], click };
}
