import { Menu, type MenuItemConstructorOptions as Item, nativeTheme } from 'electron';
import { system } from '../archive/system.ts';
import { type Preferences, THEMES } from '../contract/bridge.ts';
import { type Command, COMMANDS } from '../contract/commands.ts';
import { changeSettings, readSettings } from './settings.ts';
import { AppWindow } from './windows.ts';

const SEPARATOR: Item = { type: 'separator' };
const { isMac } = system;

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

  const openRecent = { ...menu('Open Recent', recent, [forget]), enabled: recent.length > 0 };

  const template: Item[] = [
    ...(isMac ? [macAppMenu()] : []),
    menu(
      '&File',
      ['open', 'openFolder', openRecent, 'openSample'],
      ['import', 'combine', 'trim', 'export', 'report', 'copy', 'checkExport', 'showInFolder'],
      isMac ? [] : ['settings'],
      [{ role: 'close' }, ...(isMac ? [] : [{ role: 'quit', label: 'Exit' } as const])],
    ),
    menu(
      '&Edit',
      [{ role: 'undo' }, { role: 'redo' }],
      [{ role: 'cut' }, { role: 'copy' }, { role: 'paste' }, { role: 'selectAll' }],
      ['find', 'goToTime', 'palette'],
    ),
    menu(
      '&View',
      [
        'showTimeline',
        'showCharts',
        'showCompare',
        'showRows',
        'showSql',
        'showCallerStore',
        'showSize',
        'showSchema',
        'showReceipts',
        'showProvenance',
        'showDocuments',
        'showSpans',
      ],
      ['compareWith', 'whatChanged'],
      ['saveBoard', 'importBoard', 'exportBoard'],
      ['zoomIn', 'zoomOut', 'fit'],
      ['toggleInspector', 'chooseZone', menu('Theme', themes), { role: 'togglefullscreen' }],
    ),
    menu(
      '&Archive',
      ['seal', 'compact', 'thin', 'evict', 'restore', 'maintain'],
      ['verify', 'recover'],
      ['edit', 'addEvent', 'pin', 'unpin'],
      ['sign', 'annotate'],
      ['drop'],
    ),
    ...(isMac ? [{ role: 'windowMenu' } as const] : []),
    { ...menu('&Help', ['glossary', 'shortcuts', ...(isMac ? [] : [{ role: 'about' } as const])]), role: 'help' },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
  enableCommands();
}

/** Electron's own has no place for the settings. */
const macAppMenu = (): Item =>
  menu(
    'Cambium',
    [{ role: 'about' }],
    ['settings'],
    [{ role: 'services' }],
    [{ role: 'hide' }, { role: 'hideOthers' }, { role: 'unhide' }],
    [{ role: 'quit' }],
  );

/** The one menu bar follows the window in front. */
export function enableCommands(): void {
  const window = AppWindow.current();
  for (const command of Object.keys(COMMANDS)) {
    const entry = Menu.getApplicationMenu()?.getMenuItemById(command);
    if (entry) entry.enabled = window ? window.enabledCommands.has(command) : command === 'open';
  }
}

/** A separator goes between each section and the next. */
function menu(label: string, ...sections: (Command | Item)[][]): Item {
  const entries = sections.flatMap((section) => (section.length > 0 ? [SEPARATOR, ...section] : [])).slice(1);
  return { label, submenu: entries.map((entry) => (typeof entry === 'string' ? item(entry) : entry)) };
}

function item(command: Command): Item {
  const click = (): void => {
    // Only macOS has a menu without a window. There, Open leads to the welcome screen.
    (AppWindow.current() ?? new AppWindow(null)).send({ type: 'command', command });
  };
  return { id: command, ...COMMANDS[command], click };
}
