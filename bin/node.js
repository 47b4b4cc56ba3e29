// Which Node the command needs, and where a clone's set-up puts one.

import { fileURLToPath } from 'url';

/** What better-sqlite3 needs. An older one crashes as it loads. */
export const LEAST_NODE = '22.18';

export const isNewEnough = process.versions.node.localeCompare(LEAST_NODE, 'en', { numeric: true }) >= 0;

const program = process.platform === 'win32' ? 'node.exe' : 'bin/node';
export const providedNode = fileURLToPath(new URL(`../.toolchain/node/${program}`, import.meta.url));
