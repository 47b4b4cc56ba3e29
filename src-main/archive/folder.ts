// The archives in a folder.

import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { byName } from '../common/collections.ts';
import { attempt, ignoring, isCambiumError } from '../common/errors.ts';
import { isColdArchive } from '../contract/cold.ts';
import type { ListedArchive } from '../contract/maintenance.ts';
import { Connection } from './connection.ts';
import { explaining } from './failures.ts';
import { APPLICATION_ID } from './schema.ts';
import { isOpenElsewhere, revisionOf, walBytes } from './sidecars.ts';
import { Snapshot } from './snapshot.ts';

const RECORDING = /\.(rez|parquet)$/i;

/** An archive may have such a name too. */
export const isRecordingFile = (file: string): boolean => RECORDING.test(file) && isFile(file) && !isStamped(file);

interface Listing {
  recursive?: boolean;
  /** Whether Rezolus's older files count too. */
  withRecordings?: boolean;
}

/**
 * By name. One that is named as an archive counts even if it does not open, and so does a subfolder that cannot be listed,
 * so that whoever tries them says why. Links to folders are not followed.
 */
export function archivesIn(folder: string, listing: Listing = {}): string[] {
  const isNamed = (path: string): boolean =>
    /\.dendro$/i.test(path) || (listing.withRecordings === true && RECORDING.test(path));
  return explaining(folder, () => readdirSync(folder, { withFileTypes: true }))
    .filter(({ name }) => !name.startsWith('.') && !/-(wal|shm|journal|lock)$/.test(name))
    .sort((a, b) => byName(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory())
        return listing.recursive ? (ignoring(isCambiumError, () => archivesIn(path, listing)) ?? path) : [];
      return (entry.isFile() || isFile(path)) && (isNamed(path) || isStamped(path)) ? path : [];
    });
}

export function listedArchive(file: string): ListedArchive {
  const path = attempt(() => realpathSync(file)) ?? file;
  const inUse = attempt(() => isOpenElsewhere(path) ?? walBytes(path) > 0) ?? false;
  return { file, revision: attempt(() => revisionOf(path)) ?? '', inUse };
}

const isFile = (file: string): boolean => attempt(() => statSync(file).isFile()) ?? false;

/** By revision, since a folder that is watched may hold thousands of other files. */
const stamped = new LRUCache<string, boolean>({ max: 50_000 });

function isStamped(file: string): boolean {
  const key = `${file} ${attempt(() => revisionOf(file))}`;
  if (!stamped.has(key))
    stamped.set(
      key,
      holds(file, (db) => Number(db.pragma('application_id')) === APPLICATION_ID),
    );
  return stamped.get(key) ?? false;
}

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
