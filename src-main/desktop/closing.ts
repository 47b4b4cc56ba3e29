import { app, type BrowserWindow, dialog } from 'electron';

/** A window that refuses to close also ends a quit, so one that was under way is begun again. */
let isQuitting = false;
app.on('before-quit', () => (isQuitting = true));

/** Asks before a window closes on a running job. Quitting closes each window, so it asks too. */
export function guardClosing(browser: BrowserWindow, isBusy: () => boolean): void {
  let state: 'open' | 'asking' | 'agreed' = 'open';
  browser.on('close', (event) => {
    if (state === 'agreed' || !isBusy()) return;
    event.preventDefault();
    const wasQuitting = isQuitting;
    isQuitting = false;
    if (state === 'asking') return;
    state = 'asking';
    void ask(browser).then((agrees) => {
      state = agrees ? 'agreed' : 'open';
      if (agrees && wasQuitting) app.quit();
      else if (agrees && !browser.isDestroyed()) browser.close();
    });
  });
}

async function ask(browser: BrowserWindow): Promise<boolean> {
  const { response } = await dialog.showMessageBox(browser, {
    type: 'question',
    message: 'A job is still running.',
    detail: 'Closing cancels it. No row is lost, and no half-made file is left.',
    buttons: ['Keep Working', 'Cancel the Job and Close'],
    defaultId: 0,
    cancelId: 0,
  });
  return response === 1;
}
