// This process's own locks on archives. A change waits for our readers, and holds off new ones.

import { realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { isOpenElsewhere } from '../archive/sidecars.ts';
import { getOrAdd } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import type { Locks } from '../contract/operations/declaration.ts';
import { unlessCancelled } from './waiting.ts';

/** Removes the companion files that reading created. It is called when an archive's last lock is released. */
type Tidy = (path: string) => Promise<void>;
type Unlock = (outcome: { hasChanged: boolean }) => Promise<void>;

interface Archive {
  /** Whether someone had left a `-wal` beside it before the first of the current locks. That is not ours to remove. */
  hadWal: Promise<boolean>;
  /** How many hold a lock on it, or wait for one. */
  users: number;
  /** How many of those are open readers, editors and writers. A change cannot wait for them. */
  handles: number;
  /** Settles once the latest change or tidying is over. */
  lastChange: Promise<unknown>;
  readers: Set<Promise<unknown>>;
}

const archives = new Map<string, Archive>();

const realPaths = (files: readonly string[]): Promise<string[]> =>
  Promise.all(files.map((file) => realpath(file).catch(() => resolve(file))));

/** All the archives are queued for at once, so two calls cannot wait for each other. */
export async function lock({ reads, changes }: Locks, tidy: Tidy, signal: AbortSignal | undefined): Promise<Unlock> {
  const [read, changed] = await Promise.all([realPaths(reads), realPaths(changes)]);
  const locked = [...new Set([...read, ...changed])].map((path) => ({
    path,
    archive: addUser(path),
    isChange: changed.includes(path),
  }));
  const granted = Promise.all(
    locked.flatMap(({ archive, isChange }) => [
      archive.hadWal,
      archive.lastChange,
      ...(isChange ? archive.readers : []),
    ]),
  );
  const unlocking = Promise.withResolvers<{ hasChanged: boolean }>();
  // A call that is cancelled in the queue keeps its place there, so that later ones still wait for earlier ones.
  const released = granted.then(() => unlocking.promise);
  for (const { archive, isChange } of locked) {
    if (isChange) archive.lastChange = released;
    else archive.readers.add(released);
  }
  const tidied = released.then(async ({ hasChanged }) => {
    for (const { path, archive, isChange } of locked) {
      archive.readers.delete(released);
      if (isChange && hasChanged) archive.hadWal = Promise.resolve(false);
      await removeUser(path, archive, tidy);
    }
  });
  const unlock: Unlock = (outcome) => (unlocking.resolve(outcome), tidied);

  await unlessCancelled(granted, signal).catch((error: unknown) => {
    void unlock({ hasChanged: false });
    throw error;
  });
  const held = locked.find(({ archive, isChange }) => isChange && archive.handles > 0);
  if (!held) return unlock;
  await unlock({ hasChanged: false });
  const cause = 'this program has it open in a reader, an editor or a writer';
  throw new CambiumError('in-use', `${basename(held.path)} is in use: ${cause}. Close that first.`);
}

/** Runs `open` under a lock. The archive then counts as open in a handle, until the returned function is called. */
export async function lockForHandle(
  file: string,
  { isExclusive, tidy, signal }: { isExclusive: boolean; tidy: Tidy; signal: AbortSignal | undefined },
  open: () => Promise<void>,
): Promise<() => Promise<void>> {
  const unlock = await lock({ reads: [file], changes: isExclusive ? [file] : [] }, tidy, signal);
  await open().catch(async (error: unknown) => {
    await unlock({ hasChanged: false });
    throw error;
  });
  const [path = file] = await realPaths([file]);
  const archive = addUser(path);
  archive.handles++;
  await unlock({ hasChanged: true });
  return () => {
    archive.handles--;
    return removeUser(path, archive, tidy);
  };
}

function addUser(path: string): Archive {
  const archive = getOrAdd(archives, path, () => ({
    // An empty one that another program has open is only that program's reader's, and the last to close removes it.
    hadWal: stat(`${path}-wal`)
      .then(({ size }) => size > 0 || !isOpenElsewhere(path))
      .catch(() => false),
    users: 0,
    handles: 0,
    lastChange: Promise.resolve(),
    readers: new Set<Promise<unknown>>(),
  }));
  archive.users++;
  return archive;
}

async function removeUser(path: string, archive: Archive, tidy: Tidy): Promise<void> {
  if (--archive.users > 0) return;
  const tidied = Promise.allSettled([archive.hadWal.then((hadWal) => (hadWal ? undefined : tidy(path)))]);
  archive.lastChange = tidied;
  await tidied;
  // A call that came meanwhile has waited for this, and now has the record.
  if (archive.users === 0 && archive.lastChange === tidied) archives.delete(path);
}
