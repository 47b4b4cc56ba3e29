// Runs take turns to change a dataset. A change is first gathered in one folder, so that whoever comes after a crash can
// finish it.

import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { Connection } from '../../../archive/connection.ts';
import { rename, syncFolder } from '../../../archive/disk.ts';
import { isKind } from '../../../common/errors.ts';
import { MANIFEST } from '../../../contract/exports.ts';
import type { Job } from '../../support/job.ts';

const [LOCK, PENDING] = ['.cambium-lock', '.cambium-pending'];
const WAIT_MILLISECONDS = 200;

export const isDataset = (folder: string): boolean => existsSync(join(folder, LOCK));

/** SQLite's lock works on every system, and ends with the process that held it. */
export function inTurn<Value>(folder: string, job: Job, work: () => Value): Value {
  using lock = new Connection(resolve(folder, LOCK), folder, 'create', WAIT_MILLISECONDS);
  while (!tryToTake(lock)) job.step('Waiting for another export to this dataset');
  finishPending(folder);
  return work();
}

function tryToTake(lock: Connection): boolean {
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return true;
  } catch (error) {
    if (isKind(error, 'in-use')) return false;
    throw error;
  }
}

/** `changes` has the files as the dataset will, the manifest included. Call it in turn. */
export function applyChanges(folder: string, changes: string, job: Job): void {
  syncFoldersOf(changes, filesIn(changes));
  rename(changes, join(folder, PENDING));
  job.aftermath = 'changed';
  syncFolder(folder);
  finishPending(folder);
}

function finishPending(folder: string): void {
  const pending = join(folder, PENDING);
  if (!existsSync(pending)) return;
  // The manifest must never name a file that a power cut could take back.
  const { manifest = [], others = [] } = Object.groupBy(filesIn(pending), (path) =>
    path === MANIFEST ? 'manifest' : 'others',
  );
  for (const paths of [others, manifest]) {
    for (const path of paths) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      rename(join(pending, path), join(folder, path));
    }
    syncFoldersOf(folder, paths);
  }
  rmSync(pending, { recursive: true });
}

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? relative(folder, join(entry.parentPath, entry.name)) : [],
  );

function syncFoldersOf(root: string, paths: readonly string[]): void {
  const folders = new Set(paths.map((path) => dirname(path)));
  // A set also visits what is added on the way.
  for (const folder of folders) folders.add(dirname(folder));
  for (const folder of folders) syncFolder(join(root, folder));
}
