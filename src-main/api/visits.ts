// Knows which archives this process has open. A change in place waits for our own readers, and holds off new ones.

import { access, realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { getOrAdd } from '../common/collections.ts';

export interface Visit {
  reads: readonly string[];
  changes: readonly string[];
  /** Removes the companion files that visits created. It is called when the last one ends. */
  tidy: (path: string) => Promise<void>;
}

interface Archive {
  /** Whether it had a `-wal` before the first of the current visits. Such a file is not ours to remove. */
  hadWal: Promise<boolean>;
  visitors: number;
  /** Settles once the latest change or tidying is over. */
  lastChange: Promise<unknown>;
  readers: Set<Promise<unknown>>;
}

const archives = new Map<string, Archive>();

const realPaths = (files: readonly string[]): Promise<string[]> =>
  Promise.all(files.map((file) => realpath(file).catch(() => resolve(file))));

/** Runs `work` in its turn. All its archives are queued for at once, so two visits cannot wait for each other. */
export async function visit<Value>({ reads, changes, tidy }: Visit, work: () => Promise<Value>): Promise<Value> {
  const [read, changed] = await Promise.all([realPaths(reads), realPaths(changes)]);
  const visited = [...new Set([...read, ...changed])].map((path) => ({
    path,
    archive: enter(path),
    isChange: changed.includes(path),
  }));

  const turn = visited.flatMap(({ archive, isChange }) => [
    archive.hadWal,
    archive.lastChange,
    ...(isChange ? archive.readers : []),
  ]);
  const result = Promise.all(turn).then(work);
  const over = Promise.allSettled([result]);
  for (const { archive, isChange } of visited) {
    if (isChange) archive.lastChange = over;
    else archive.readers.add(over);
  }

  const [{ status }] = await over;
  for (const { path, archive, isChange } of visited) {
    archive.readers.delete(over);
    if (isChange && status === 'fulfilled') archive.hadWal = Promise.resolve(false);
    await leave(path, archive, tidy);
  }
  return result;
}

function enter(path: string): Archive {
  const archive = getOrAdd(archives, path, () => ({
    hadWal: access(`${path}-wal`).then(
      () => true,
      () => false,
    ),
    visitors: 0,
    lastChange: Promise.resolve(),
    readers: new Set<Promise<unknown>>(),
  }));
  archive.visitors++;
  return archive;
}

async function leave(path: string, archive: Archive, tidy: Visit['tidy']): Promise<void> {
  if (--archive.visitors > 0) return;
  const tidied = Promise.allSettled([archive.hadWal.then((hadWal) => (hadWal ? undefined : tidy(path)))]);
  archive.lastChange = tidied;
  await tidied;
  // A visit that began meanwhile has waited for this, and now has the record.
  if (archive.visitors === 0 && archive.lastChange === tidied) archives.delete(path);
}
