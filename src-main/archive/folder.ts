// The archives in a folder.

import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { byUtf8 } from '../common/collections.ts';
import { attempt, ignoring, isCambiumError } from '../common/errors.ts';
import { isColdArchive } from '../contract/cold.ts';
import { Connection } from './connection.ts';
import { explaining } from './failures.ts';
import { APPLICATION_ID } from './schema.ts';
import { Snapshot } from './snapshot.ts';

/** By name, without those of its subfolders. One that is named as an archive counts even if it does not open. */
export function archivesIn(folder: string): string[] {
  const names = explaining(folder, () => readdirSync(folder));
  return names
    .filter((name) => !name.startsWith('.') && !/-(wal|shm|journal|lock)$/.test(name))
    .sort(byUtf8)
    .map((name) => join(folder, name))
    .filter((file) => isFile(file) && (/\.dendro$/i.test(file) || isStamped(file)));
}

const isFile = (file: string): boolean => attempt(() => statSync(file).isFile()) ?? false;

const isStamped = (file: string): boolean =>
  holds(file, (db) => Number(db.pragma('application_id')) === APPLICATION_ID);

export const isCold = (file: string): boolean =>
  holds(file, (db) => isColdArchive(file, new Snapshot(db, resolve(file)).sources()));

/** Through SQLite, which knows not to drop this process's locks, and as immutable, which leaves no trace. */
function holds(file: string, test: (db: Connection) => boolean): boolean {
  const answer = ignoring(isCambiumError, () => {
    using db = new Connection(resolve(file), file, 'immutable');
    return test(db);
  });
  return answer ?? false;
}
