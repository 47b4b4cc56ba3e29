// The archives in a folder.

import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { byUtf8 } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { Connection } from './connection.ts';
import { explaining } from './failures.ts';
import { APPLICATION_ID } from './schema.ts';

/** By name, without those of its subfolders. One that is named as an archive counts even if it does not open. */
export function archivesIn(folder: string): string[] {
  const names = explaining(folder, () => readdirSync(folder));
  return names
    .filter((name) => !name.startsWith('.') && !/-(wal|shm|journal|lock)$/.test(name))
    .sort(byUtf8)
    .map((name) => join(folder, name))
    .filter((file) => isFile(file) && (/\.dendro$/i.test(file) || isStamped(file)));
}

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Through SQLite, which knows not to drop this process's locks, and as immutable, which leaves no trace. */
function isStamped(file: string): boolean {
  try {
    using db = new Connection(resolve(file), file, 'immutable');
    return Number(db.pragma('application_id')) === APPLICATION_ID;
  } catch (error) {
    if (error instanceof CambiumError) return false;
    throw error;
  }
}
