// The two ways to get an Editor: an existing archive held exclusively, or a new one that nobody else can see yet.

import { basename } from 'node:path';
import { CambiumError, refuse } from '../common/errors.ts';
import { Connection } from './connection.ts';
import { exists, isEditable, isWritable } from './disk.ts';
import { Editor } from './editor.ts';
import { inUseMessage } from './failures.ts';
import { locate } from './identify.ts';
import { lockFileOf, takeLock } from './lock.ts';
import { createTables, readLayout, type SchemaVersion } from './schema.ts';
import { isOpenElsewhere } from './sidecars.ts';

export const LOCK_WAIT_MILLISECONDS = 1000;

/** Without the two `fullfsync` settings, macOS leaves a commit in the drive's cache. */
export const DURABLE_SETTINGS = `
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA checkpoint_fullfsync = ON;
  PRAGMA foreign_keys = ON;
  PRAGMA trusted_schema = OFF;`;

/** Why `editArchive` would refuse the file, as far as can be seen without trying. */
export function obstacleToEditing(file: string): CambiumError | undefined {
  const path = locate(file);
  if (isOpenElsewhere(path)) return new CambiumError('in-use', inUseMessage(basename(file)));
  return writeProtection(path, file);
}

/** As `holdExclusively`, while `change` runs. */
export function editArchive<Value>(file: string, change: (editor: Editor) => Value): Value {
  const editor = holdExclusively(file);
  try {
    return change(editor);
  } finally {
    editor.close();
  }
}

/**
 * Holds the archive exclusively until the editor is closed, and starts a transaction. Taking the lock folds in a
 * crashed archive's `-wal`, and would do so for any other SQLite file, so read the file with `readArchive` first.
 */
export function holdExclusively(file: string): Editor {
  const path = locate(file);
  refuse(writeProtection(path, file));
  const lock = exists(lockFileOf(path)) ? takeLock(path, file) : undefined;
  let db: Connection | undefined;
  try {
    db = new Connection(path, file, 'write', LOCK_WAIT_MILLISECONDS);
    db.exec(`PRAGMA locking_mode = EXCLUSIVE; ${DURABLE_SETTINGS} BEGIN EXCLUSIVE`);
    return new Editor(db, path, { lock });
  } catch (error) {
    db?.close();
    lock?.release();
    throw error;
  }
}

/** Builds an archive at the temporary `path`, with no journal and no syncing: the caller syncs it, or deletes it. */
export async function buildArchive<Value>(
  path: string,
  name: string,
  version: SchemaVersion,
  fill: (editor: Editor, db: Connection) => Value | Promise<Value>,
): Promise<Value> {
  using db = new Connection(path, name, 'create');
  db.dropJournal();
  // A salvage stores records before, or without, the source that they name.
  db.exec('PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF');
  createTables(db, version);
  db.shrinkCache();
  db.exec('BEGIN');
  const editor = new Editor(db, path, { layout: readLayout(db, version) });
  const value = await fill(editor, db);
  editor.commit();
  return value;
}

export function switchToWal(path: string, name: string): void {
  using db = new Connection(path, name, 'write');
  enterWal(db);
}

/** With any other journal, a reader would block a recorder that resumes the archive. */
export function enterWal(db: Connection): void {
  if (db.pragma('journal_mode = WAL') === 'wal') return;
  throw new CambiumError('unsupported', `The disk that holds ${basename(db.name)} does not support SQLite's WAL mode.`);
}

export function writeProtection(path: string, file: string): CambiumError | undefined {
  if (isEditable(path)) return undefined;
  const cause = isWritable(path)
    ? 'is in a read-only folder'
    : "is read-only: it is write-protected, or another user's";
  return new CambiumError('read-only', `${basename(file)} ${cause}. Save a copy, and work on that.`);
}
