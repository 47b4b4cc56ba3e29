// The `-lock` file, which keeps two appending writers apart. It stays empty and is never deleted: a writer that
// deleted it could leave two others each holding a file of that name.

import { closeSync, openSync } from 'node:fs';
import { basename } from 'node:path';
import { CambiumError, isKind } from '../common/errors.ts';
import { Connection } from './connection.ts';
import { system } from './system.ts';

export interface Lock {
  /** False where the lock that a newer dendro takes could not be taken too. */
  keepsDendroOut: boolean;
  release(): void;
}

export const lockFileOf = (path: string): string => `${path}-lock`;

/** Holds the lock of the archive at the real `path` until it is released, or the process ends. */
export function takeLock(path: string, file: string): Lock {
  const taken = new CambiumError(
    'in-use',
    `${basename(file)} is in use: another writer is recording into it. Stop that one, or use another archive.`,
  );
  if (system.isFlocked(lockFileOf(path))) throw taken;
  const held = new Connection(lockFileOf(path), lockFileOf(file), 'create', 0);
  let descriptor: number | undefined;
  const release = (): void => {
    // First, since closing it drops the SQLite lock of whoever in this process has the file.
    if (descriptor !== undefined) closeSync(descriptor);
    held.close();
  };
  try {
    held.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    if (system.flock) descriptor = openSync(lockFileOf(path), 'r');
    const flock = descriptor === undefined ? 'held' : system.flock?.(descriptor);
    if (flock === 'taken') throw taken;
    return { keepsDendroOut: flock === 'held', release };
  } catch (error) {
    release();
    throw isKind(error, 'in-use') ? taken : error;
  }
}
