// Tells an archive from any other file, and says what the other file is.

import { opendirSync, realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { CambiumError, isKind } from '../common/errors.ts';
import { formatCount } from '../common/words.ts';
import type { Connection } from './connection.ts';
import { damaged, explaining } from './failures.ts';
import { readNode } from './pages/node.ts';
import { RawFile } from './pages/raw-file.ts';
import { headingOf } from './pages/record.ts';
import { tableOf } from './salvage/tables.ts';
import { APPLICATION_ID, type Layout, readLayout } from './schema.ts';
import { walBytes } from './sidecars.ts';

export const SQLITE_MAGIC = 'SQLite format 3\0';
const HEADER_BYTES = 100;
const SMALLEST_ARCHIVE_BYTES = 4096;
const USUAL_PAGE_BYTES = 4096;
const SAMPLED_BYTES = 256 * USUAL_PAGE_BYTES;
const REQUIRED_TABLES = ['sources', 'segments', 'wal', 'clock_offsets'];

/** The real path of `file`, which is where SQLite keeps its companion files. */
export function locate(file: string): string {
  const stats = explaining(file, () => statSync(file));
  if (stats.isDirectory()) {
    // A scan of a tree names each folder that it could not list.
    explaining(file, () => opendirSync(file).closeSync());
    throw notAnArchive(file, 'is a folder, not an archive');
  }
  if (!stats.isFile()) throw notAnArchive(file, 'is a pipe or a device. An archive must be a regular file');
  if (stats.size === 0 && walBytes(realpathSync(file)) > 0)
    throw new CambiumError('damaged', `${basename(file)} is empty, but its -wal file is not.`);
  if (stats.size === 0) throw notAnArchive(file, 'is empty (0 bytes), so it is not a dendro archive');
  return realpathSync(file);
}

/** What is known of a file, or of an image in memory, without SQLite. */
interface Outside {
  size: number;
  hasWal: boolean;
  start: () => Uint8Array;
}

export function identify(db: Connection, path: string): Layout {
  return identifyFrom(db, { size: statSync(path).size, hasWal: walBytes(path) > 0, start: () => readStart(path) });
}

export function identifyImage(db: Connection, image: Uint8Array): Layout {
  return identifyFrom(db, { size: image.length, hasWal: false, start: () => image.subarray(0, SAMPLED_BYTES) });
}

function identifyFrom(db: Connection, outside: Outside): Layout {
  const file = db.name;
  let id: number;
  let version: number;
  try {
    id = Number(db.pragma('application_id'));
    version = Number(db.pragma('user_version'));
    db.value('SELECT count(*) FROM sqlite_schema');
  } catch (error) {
    throw isKind(error, 'damaged') ? (diagnose(outside, file) ?? error) : error;
  }

  if (id !== APPLICATION_ID) {
    if (outside.size < HEADER_BYTES) throw diagnose(outside, file) ?? notAnArchive(file, 'is not a dendro archive');
    throw notAnArchive(file, 'is a SQLite file, but not a dendro archive');
  }
  if (version !== 4 && version !== 5) {
    const advice = version > 5 ? 'It was written by a newer dendro, and needs a newer Cambium' : 'It is too old';
    throw new CambiumError(
      'unsupported',
      `${basename(file)} has schema ${version}, but Cambium reads 4 and 5. ${advice}.`,
    );
  }
  // SQLite pads a last page that is cut short with zeros, and reports nothing.
  if (!outside.hasWal && outside.size % Number(db.pragma('page_size')) !== 0) {
    const expected = Number(db.pragma('page_count')) * Number(db.pragma('page_size'));
    if (outside.size < expected) throw truncated(file, outside.size, expected);
  }

  const layout = readLayout(db, version);
  const missing = REQUIRED_TABLES.find((table) => !layout.tables.has(table));
  if (missing) throw damaged(file, `it has no ${missing} table`);
  return layout;
}

/** Closing a descriptor drops this process's SQLite locks on the file, so this is only for one that SQLite refused. */
function readStart(path: string): Uint8Array {
  using file = new RawFile(path);
  return file.read(0, SAMPLED_BYTES);
}

function diagnose({ size, start: read }: Outside, file: string): CambiumError | undefined {
  const sample = Buffer.from(read());
  const header = Buffer.concat([sample], HEADER_BYTES);
  const start = header.toString('latin1', 0, Math.min(size, SQLITE_MAGIC.length));
  if (start.startsWith('PAR1')) return notAnArchive(file, 'is a Parquet file, not a dendro archive. Import it first');
  if (/^\x37\x7f.[\x82\x83]/s.test(start)) {
    return notAnArchive(file, 'is the companion file of an archive. Open the file without "-wal" in its name');
  }
  const wrongLetters = Array.from(start).filter((letter, index) => letter !== SQLITE_MAGIC[index]).length;
  if (
    size >= SMALLEST_ARCHIVE_BYTES &&
    wrongLetters > 0 &&
    (wrongLetters < 8 || /^\0+$/.test(start) || holdsRecords(sample))
  )
    return damaged(file, 'its header is overwritten');
  if (!SQLITE_MAGIC.startsWith(start)) return notAnArchive(file, 'is not a dendro archive: it is not a SQLite file');

  // A page size of 1 stands for 65,536.
  const pageSize = header.readUInt16BE(16) === 1 ? 65536 : header.readUInt16BE(16);
  const expected = Math.max(pageSize * header.readUInt32BE(28), HEADER_BYTES);
  return size < expected ? truncated(file, size, expected) : undefined;
}

/** Whether some page still has a segment or a row on it, whatever became of the first. */
function holdsRecords(sample: Buffer): boolean {
  for (let at = USUAL_PAGE_BYTES; at < sample.length; at += USUAL_PAGE_BYTES) {
    const node = readNode(sample.subarray(at, at + USUAL_PAGE_BYTES), at / USUAL_PAGE_BYTES + 1, USUAL_PAGE_BYTES);
    const tables = node?.cells.map((cell) => tableOf(headingOf(cell)?.shape ?? '', cell.rowid !== undefined));
    if (node?.isWhole && tables?.some((table) => table === 'segments' || table === 'wal')) return true;
  }
  return false;
}

function truncated(file: string, size: number, expected: number): CambiumError {
  return new CambiumError(
    'damaged',
    `${basename(file)} is truncated: it has ${formatCount(size)} of its ${formatCount(expected)} bytes. ` +
      'If it is a copy, copy it again, together with its -wal file if there is one.',
  );
}

function notAnArchive(file: string, what: string): CambiumError {
  return new CambiumError('not-an-archive', `${basename(file) || file} ${what}.`);
}
