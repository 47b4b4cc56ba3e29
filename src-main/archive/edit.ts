// The two ways to get an Editor: an existing archive held exclusively, or a new one that nobody else can see yet.

import { basename } from 'node:path';
import { CambiumError } from '../common/errors.ts';
import { Connection } from './connection.ts';
import { isEditable, isWritable } from './disk.ts';
import { Editor } from './editor.ts';
import { inUseMessage } from './failures.ts';
import { locate } from './identify.ts';
import { createTables, readLayout, type SchemaVersion } from './schema.ts';
import { isOpenElsewhere } from './sidecars.ts';

const LOCK_WAIT_MILLISECONDS = 1000;

/** Why `editArchive` would refuse the file, as far as can be seen without trying. */
export function obstacleToEditing(file: string): CambiumError | undefined {
  const path = locate(file);
  if (isOpenElsewhere(path)) return new CambiumError('in-use', inUseMessage(basename(file)));
  return writeProtection(path, file);
}

/**
 * Holds the archive exclusively, in a transaction, while `change` runs. Taking the lock folds in a crashed archive's
 * `-wal`, and would do so for any other SQLite file, so read the file with `readArchive` first.
 */
export function editArchive<Value>(file: string, change: (editor: Editor) => Value): Value {
  const path = locate(file);
  const protection = writeProtection(path, file);
  if (protection) throw protection;
  const db = new Connection(path, file, 'write', LOCK_WAIT_MILLISECONDS);
  try {
    db.exec(`
      PRAGMA locking_mode = EXCLUSIVE;
      PRAGMA synchronous = FULL;
      PRAGMA fullfsync = ON;
      PRAGMA checkpoint_fullfsync = ON;
      PRAGMA foreign_keys = ON;
      PRAGMA trusted_schema = OFF;
      BEGIN EXCLUSIVE;
    `);
    return change(new Editor(db, path));
  } finally {
    db.close();
  }
}

/** Builds an archive at the temporary `path`, with no journal and no syncing: the caller syncs it, or deletes it. */
export async function buildArchive<Value>(
  path: string,
  name: string,
  version: SchemaVersion,
  fill: (editor: Editor) => Value | Promise<Value>,
): Promise<Value> {
  const db = new Connection(path, name, 'create');
  try {
    db.dropJournal();
    db.exec('PRAGMA page_size = 4096; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA synchronous = OFF; BEGIN');
    createTables(db, version);
    const editor = new Editor(db, path, { layout: readLayout(db, version) });
    const value = await fill(editor);
    editor.commit();
    return value;
  } finally {
    db.close();
  }
}

/** With any other journal, a reader would block a recorder that resumes the archive. */
export function switchToWal(path: string, name: string): void {
  const db = new Connection(path, name, 'write');
  try {
    if (db.pragma('journal_mode = WAL') !== 'wal') {
      throw new CambiumError(
        'unsupported',
        `The disk that holds ${basename(name)} does not support SQLite's WAL mode.`,
      );
    }
  } finally {
    db.close();
  }
}

function writeProtection(path: string, file: string): CambiumError | undefined {
  if (isEditable(path)) return undefined;
  const cause = isWritable(path)
    ? 'is in a read-only folder'
    : "is read-only: it is write-protected, or another user's";
  return new CambiumError('read-only', `${basename(file)} ${cause}. Save a copy, and work on that.`);
}
