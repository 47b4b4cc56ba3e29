// Gives a finished temporary file its name, without replacing anything but what its job saw there.

import { closeSync, linkSync, lstatSync, openSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { CambiumError, isKind } from '../common/errors.ts';
import { Connection } from './connection.ts';
import { exists, onceUnpinned, remove, syncFile, syncFolder } from './disk.ts';
import { LOCK_WAIT_MILLISECONDS } from './edit.ts';
import { codeOf, explaining } from './failures.ts';
import { SQLITE_MAGIC } from './identify.ts';
import { RawFile } from './pages/raw-file.ts';
import { removeSidecars, revisionOf, SIDECAR_SUFFIXES } from './sidecars.ts';
import { system } from './system.ts';
import { isVacant } from './vacancy.ts';

/** Stands for whatever has the name now, which may be nothing. It differs once a file appears there, or changes. */
export function occupantOf(path: string): string {
  return explaining(
    path,
    () => `${lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ino ?? ''}/${revisionOf(path)}`,
  );
}

export const nameTaken = (path: string): CambiumError =>
  new CambiumError('output-exists', `${path} appeared or changed while the job ran, so it is not replaced.`);

/** `path` is absolute. `onPublished` is called as soon as the file has it, though what follows may still fail. */
export function publishFile(temporary: string, path: string, occupant: string, onPublished?: () => void): void {
  explaining(path, () => {
    syncFile(temporary);
    // Beside any other kind of file, those names are the user's own.
    const suffixes = isDatabase(temporary) ? SIDECAR_SUFFIXES : [];
    const [isTaken, sidecars] = [exists(path), suffixes.map((suffix) => path + suffix).filter(exists)];
    if (occupantOf(path) !== occupant) throw nameTaken(path);
    if (isTaken) replace(temporary, path, occupant, suffixes.length > 0);
    else create(temporary, path, sidecars);
    onPublished?.();
    remove(temporary);
    syncFolder(dirname(path));
  });
}

function isDatabase(path: string): boolean {
  using file = new RawFile(path);
  return file.read(0, SQLITE_MAGIC.length).toString('latin1') === SQLITE_MAGIC;
}

/** A link fails where a rename would replace. */
function create(temporary: string, path: string, sidecars: readonly string[]): void {
  // SQLite would replay an older archive's `-wal` into the new one.
  for (const sidecar of sidecars) rmSync(sidecar, { force: true });
  try {
    linkSync(temporary, path);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw nameTaken(path);
    // Each system has its own error for a disk without hard links, such as FAT. Any other cause stops this too.
    closeSync(openSync(path, 'wx'));
    replace(temporary, path, occupantOf(path), false);
  }
}

/** SQLite's lock on the old file keeps other jobs from changing or replacing it between the check and the rename. */
function replace(temporary: string, path: string, occupant: string, isNewDatabase: boolean): void {
  using lock = lockOf(path);
  if (occupantOf(path) !== occupant) throw nameTaken(path);
  // So that a failed rename loses none of the rows in its `-wal`.
  lock?.pragma('wal_checkpoint(TRUNCATE)');
  if (system.pinsOpenFiles) lock?.close();
  // The rename then fails on a file that another program has opened. By the next try, that may have written to it.
  const unlocked = system.pinsOpenFiles ? occupantOf(path) : undefined;
  onceUnpinned(() => {
    if (unlocked !== undefined && occupantOf(path) !== unlocked) throw nameTaken(path);
    if (isNewDatabase || lock) removeSidecars(path);
    renameSync(temporary, path);
  });
}

/** Undefined for a file that SQLite cannot write, and that no job can therefore be changing. */
function lockOf(path: string): Connection | undefined {
  let db: Connection | undefined;
  try {
    // Whoever holds an empty file is replacing it. After a wait, SQLite would delete the new file's `-wal` as stale.
    db = new Connection(path, path, 'write', isVacant(path) ? 0 : LOCK_WAIT_MILLISECONDS);
    db.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK');
    return db;
  } catch (error) {
    db?.close();
    if (error instanceof CambiumError && !isKind(error, 'in-use')) return undefined;
    throw error;
  }
}
