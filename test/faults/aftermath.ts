// Judges what an interrupted operation has left, with plain SQLite, another Parquet reader, and dendro.

import { hash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { dendro } from '../interop/oracles.ts';
import { Scratch } from '../support/files.ts';
import { readManifest, readParquet } from '../support/parquet.ts';
import { column, rows } from '../support/sql.ts';

const decoded = new Map();

async function timesIn(bytes) {
  const key = hash('sha1', bytes);
  if (!decoded.has(key))
    decoded.set(
      key,
      await readParquet(bytes).then(
        (segment) => segment.rows.map((row) => `${row._ts} ${row.n} ${row.text}`),
        () => [key],
      ),
    );
  return decoded.get(key);
}

/** A line for each row that a reader sees, which starts with its source's id. */
async function rowLines(file) {
  const lines = [];
  for (const [id, stream, bytes] of rows(file, 'SELECT source_id, stream, bytes FROM segments'))
    lines.push(...(await timesIn(bytes)).map((row) => `${id} ${stream} ${row}`));
  const live = `SELECT source_id, stream, ts, CAST(row AS TEXT) FROM wal
                WHERE ts > ifnull((SELECT max(last_ts) FROM segments WHERE source_id = wal.source_id AND stream = wal.stream), 0)`;
  for (const [id, stream, ts, row] of rows(file, live)) {
    // The sample's rows are Rezolus's.
    const { n, text } = row.startsWith('{') ? JSON.parse(row) : {};
    lines.push(`${id} ${stream} ${ts} ${n} ${text}`);
  }
  return lines;
}

/** The same rows give the same lines in any archive. */
export const rowsIn = async (file) => (await rowLines(file)).map((line) => line.replace(/^\d+ /, ''));

/** Equal for archives with the same rows, labels and documents, however the rows are sealed. */
async function describeArchive(file) {
  const lines = [...column(file, 'SELECT labels FROM sources'), ...(await rowLines(file))];
  const isSchema5 = column(file, 'PRAGMA user_version')[0] === 5n;
  if (isSchema5) lines.push(...column(file, 'SELECT body FROM documents'));
  if (column(file, 'PRAGMA integrity_check')[0] !== 'ok') throw new Error('it fails its integrity check');
  return lines.sort().join('\n');
}

async function describe(path, isInputDamaged) {
  if (statSync(path).isDirectory()) {
    const files = await Promise.all(
      readManifest(path).files.map((file) => timesIn(readFileSync(join(path, file.path)))),
    );
    return files.join('\n');
  }
  if (path.endsWith('.csv')) return readFileSync(path);
  if (path.endsWith('.damaged')) return column(path, 'SELECT hex(bytes) FROM damaged').join();
  if (isInputDamaged && path.endsWith('archive')) return readFileSync(path);
  // dendro looks first, since SQLite would tidy up.
  for (const release of process.env.CAMBIUM_ORACLE ? releasesFor(path) : []) dendro(...release, 'verify', path);
  return describeArchive(path);
}

const releasesFor = (path) => (readFileSync(path).readUInt32BE(60) === 4 ? [[], ['--v4']] : [[]]);

/** A digest of each file that a user sees in the folder. */
export async function stateOf(folder, name) {
  const copy = new Scratch();
  try {
    cpSync(folder, copy.folder, { recursive: true });
    const visible = readdirSync(copy.folder).filter((file) => !/^\.|-(wal|shm|lock)$/.test(file));
    const state = {};
    for (const file of visible) {
      const description = await describe(copy.path(file), name === 'salvage');
      // A sample is made at the time of asking.
      state[file] = name === 'sample' && file === 'other' ? description.split('\n').length : hash('sha1', description);
    }
    return state;
  } finally {
    copy.remove();
  }
}

/** `not begun`, `done`, `copied` where rows are now in two places, or else what is wrong. */
export function judge(state, before, after) {
  const files = Object.keys({ ...state, ...before, ...after });
  const stray = files.find((file) => state[file] !== before[file] && state[file] !== after[file]);
  if (stray) return `${stray} is neither as it was nor as it should be`;
  if (files.every((file) => state[file] === after[file])) return 'done';
  if (files.every((file) => state[file] === before[file])) return 'not begun';
  return state.archive === before.archive ? 'copied' : 'rows left the archive before they were safe elsewhere';
}

export const SAFE = ['not begun', 'copied', 'done'];
