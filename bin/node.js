// Which Node the command needs, and where a clone's set-up puts one.

/** What better-sqlite3 needs. An older one crashes as it loads. */
export const LEAST_NODE = '22.18';

/** @param {string} version */
const rankOf = (version) => version.split('.', 2).reduce((rank, part) => 1000 * rank + Number(part), 0);

export const isNewEnough = rankOf(process.versions.node) >= rankOf(LEAST_NODE);

const program = process.platform === 'win32' ? 'node.exe' : 'bin/node';
export const PROVIDED_NODE = new URL(`../.toolchain/node/${program}`, import.meta.url);
