import { join } from 'node:path';
import { BrowserWindow, nativeTheme, type WebContents } from 'electron';
import { system } from '../archive/system.ts';
import type { Channel, Landing, WindowEvent } from '../contract/bridge.ts';
import type { Call } from '../contract/calls.ts';
import { isOperation } from '../contract/operations.ts';
import { guardClosing } from './closing.ts';
import { PAGE } from './security.ts';

/** One of Cambium's windows. It shows one archive, or the welcome screen. */
export class AppWindow {
  static readonly #all = new Map<WebContents, AppWindow>();

  readonly browser: BrowserWindow;
  /** The engine calls that the page is waiting for, by its id for them. */
  readonly calls = new Map<number, { name: Call; controller: AbortController }>();
  /** The archive that the window shows, or is about to. */
  file: string | null;
  landing: Landing | undefined;
  isShowingFile = false;
  enabledCommands: ReadonlySet<string> = new Set();

  /** A window is trusted from when it is made until it closes. */
  static of(contents: WebContents | undefined): AppWindow | undefined {
    return contents && AppWindow.#all.get(contents);
  }

  static all(): AppWindow[] {
    return [...AppWindow.#all.values()];
  }

  static current(): AppWindow | undefined {
    return AppWindow.of(BrowserWindow.getFocusedWindow()?.webContents) ?? AppWindow.all().at(-1);
  }

  /** Shows `file` in the window that already has it, or a welcome window, or a new one. */
  static open(file: string, landing?: Landing): void {
    const windows = AppWindow.all();
    const window =
      windows.find((each) => each.file === file) ?? windows.find((each) => each.file === null) ?? new AppWindow(file);
    // A page that is still loading misses the event, and asks for this instead.
    [window.file, window.landing] = [file, landing];
    window.send({ type: 'open', file, landing });
    window.show();
  }

  constructor(file: string | null) {
    this.file = file;
    this.browser = new BrowserWindow({
      width: 1440,
      height: 900,
      minWidth: 960,
      minHeight: 600,
      title: 'Cambium',
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#15171b' : '#ffffff',
      ...(system.isMac && { titleBarStyle: 'hiddenInset', trafficLightPosition: { x: 16, y: 16 } }),
      webPreferences: {
        preload: join(import.meta.dirname, 'preload.cjs'),
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        spellcheck: false,
      },
    });
    const contents = this.browser.webContents;
    AppWindow.#all.set(contents, this);
    guardClosing(this.browser, () => this.calls.values().some(({ name }) => isOperation(name)));
    this.browser.on('closed', () => {
      AppWindow.#all.delete(contents);
      for (const { controller } of this.calls.values()) controller.abort();
    });
    void this.browser.loadURL(PAGE);
  }

  show(): void {
    if (this.browser.isMinimized()) this.browser.restore();
    this.browser.focus();
  }

  send(event: WindowEvent): void {
    if (!this.browser.isDestroyed()) this.browser.webContents.send('event' satisfies Channel, event);
  }
}
