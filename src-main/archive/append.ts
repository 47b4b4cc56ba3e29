// The connection of a writer that appends while others read.

import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { refuse } from '../common/errors.ts';
import { Connection } from './connection.ts';
import { exists, remove, temporaryIn } from './disk.ts';
import { buildArchive, DURABLE_SETTINGS, enterWal, switchToWal, writeProtection } from './edit.ts';
import { Editor } from './editor.ts';
import { identify } from './identify.ts';
import { type Lock, takeLock } from './lock.ts';
import { occupantOf, publishFile } from './publish-file.ts';
import { readArchive } from './read.ts';
import { addHeartbeatColumns, type SchemaVersion } from './schema.ts';
import { removeSidecars } from './sidecars.ts';
import { obstacleToCreating } from './vacancy.ts';
import { walFault } from './wal-faults.ts';

/** The `-wal` is checkpointed at this size, and cut back to it afterwards. */
const WAL_BYTES = 4 * 2 ** 20;
const CACHE_KIBIBYTES = 16 * 1024;

/** The archive appears whole or not at all, so a kill cannot leave a file that neither opens nor can be made again. */
export async function createToAppend(file: string, version: SchemaVersion, busyMilliseconds: number): Promise<Editor> {
  refuse(obstacleToCreating(file));
  const path = exists(file) ? realpathSync(file) : join(realpathSync(dirname(resolve(file))), basename(file));
  const occupant = occupantOf(path);
  const lock = takeLock(path, file);
  const temporary = temporaryIn(dirname(path));
  try {
    await buildArchive(temporary, file, version, () => undefined);
    switchToWal(temporary, file);
    // The name may have been taken before `occupant` was read.
    refuse(obstacleToCreating(file));
    publishFile(temporary, path, occupant);
  } catch (error) {
    lock.release();
    remove(temporary);
    removeSidecars(temporary);
    throw error;
  }
  return connect(path, file, lock, busyMilliseconds);
}

export async function openToAppend(file: string, busyMilliseconds: number): Promise<Editor> {
  // Closing a read-write connection would checkpoint whatever kind of database this turns out to be.
  const path = await readArchive(file, (snapshot) => {
    refuse(walFault(snapshot));
    return snapshot.path;
  });
  refuse(writeProtection(path, file));
  return connect(path, file, takeLock(path, file), busyMilliseconds);
}

function connect(path: string, file: string, lock: Lock, busyMilliseconds: number): Editor {
  let db: Connection | undefined;
  try {
    db = new Connection(path, file, 'write', busyMilliseconds);
    db.exec(`
      ${DURABLE_SETTINGS}
      PRAGMA wal_autocheckpoint = ${WAL_BYTES / Number(db.pragma('page_size'))};
      PRAGMA journal_size_limit = ${WAL_BYTES};
      PRAGMA cache_size = ${-CACHE_KIBIBYTES};
      PRAGMA temp_store = MEMORY;`);
    enterWal(db);
    addHeartbeatColumns(db, identify(db, path));
    if (!lock.keepsDendroOut)
      process.emitWarning(
        `Without util-linux's flock program, nothing stops a newer dendro from recording into ${basename(file)} too.`,
        'CambiumWarning',
      );
    return new Editor(db, path, { lock });
  } catch (error) {
    db?.close();
    lock.release();
    throw error;
  }
}
