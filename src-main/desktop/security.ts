// A window loads only the bundled page, from a protocol that serves a fixed set of files, and can go nowhere else.

import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { app, protocol, session } from 'electron';

const SCHEME = 'app';
const HOST = 'cambium';
export const PAGE = `${SCHEME}://${HOST}/index.html`;

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'";

const CONTENT_TYPES = new Map([
  ['.html', 'text/html'],
  ['.js', 'text/javascript'],
  ['.css', 'text/css'],
  ['.svg', 'image/svg+xml'],
  ['.woff2', 'font/woff2'],
]);

export function isOwnPage(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === `${SCHEME}:` && url.host === HOST;
}

/** Call before the app is ready. */
export function restrictContents(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
  app.on('web-contents-created', (_event, contents) => {
    const refuse = (event: { preventDefault: () => void }): void => event.preventDefault();
    contents.on('will-navigate', refuse).on('will-attach-webview', refuse);
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
}

export function servePage(): void {
  const folder = join(import.meta.dirname, '../renderer');
  const files = new Set(readdirSync(folder));
  protocol.handle(SCHEME, ({ url }) => {
    const name = new URL(url).pathname.slice(1);
    const type = CONTENT_TYPES.get(extname(name));
    if (!isOwnPage(url) || !files.has(name) || !type) return new Response(null, { status: 404 });
    return new Response(readFileSync(join(folder, name)), {
      headers: { 'Content-Type': type, 'Content-Security-Policy': POLICY },
    });
  });

  session.defaultSession.setPermissionCheckHandler(() => false);
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  // The spell checker would download dictionaries.
  session.defaultSession.setSpellCheckerLanguages([]);
  session.defaultSession.setSpellCheckerEnabled(false);
}
