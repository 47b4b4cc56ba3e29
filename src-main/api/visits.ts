// Knows which archives this process has open. A change waits for our own readers, and holds off new ones.

import { realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { isOpenElsewhere } from '../archive/sidecars.ts';
import { getOrAdd } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import type { Access } from './access.ts';
import { unlessCancelled } from './waiting.ts';

interface Visit extends Access {
  /** Removes the companion files that visits created. It is called when the last one ends. */
  tidy: (path: string) => Promise<void>;
  signal: AbortSignal | undefined;
}

interface Archive {
  /** Whether someone had left a `-wal` beside it before the first of the current visits. That is not ours to remove. */
  hadWal: Promise<boolean>;
  visitors: number;
  /** How many of the visitors are open readers, editors and writers. A change cannot wait for those. */
  handles: number;
  /** Settles once the latest change or tidying is over. */
  lastChange: Promise<unknown>;
  readers: Set<Promise<unknown>>;
}

const archives = new Map<string, Archive>();

const realPaths = (files: readonly string[]): Promise<string[]> =>
  Promise.all(files.map((file) => realpath(file).catch(() => resolve(file))));

/** Runs `work` in its turn. All its archives are queued for at once, so two visits cannot wait for each other. */
export async function visit<Value>(
  { reads, changes, tidy, signal }: Visit,
  work: () => Promise<Value>,
): Promise<Value> {
  const [read, changed] = await Promise.all([realPaths(reads), realPaths(changes)]);
  const visited = [...new Set([...read, ...changed])].map((path) => ({
    path,
    archive: enter(path),
    isChange: changed.includes(path),
  }));

  const turn = Promise.all(
    visited.flatMap(({ archive, isChange }) => [
      archive.hadWal,
      archive.lastChange,
      ...(isChange ? archive.readers : []),
    ]),
  );
  const result = turn.then(() => {
    const held = visited.find(({ archive, isChange }) => isChange && archive.handles > 0);
    if (!held) return work();
    const cause = 'this program has it open in a reader, an editor or a writer';
    throw new CambiumError('in-use', `${basename(held.path)} is in use: ${cause}. Close that first.`);
  });
  const over = Promise.allSettled([result]);
  for (const { archive, isChange } of visited) {
    if (isChange) archive.lastChange = over;
    else archive.readers.add(over);
  }

  const left = over.then(async ([{ status }]) => {
    for (const { path, archive, isChange } of visited) {
      archive.readers.delete(over);
      if (isChange && status === 'fulfilled') archive.hadWal = Promise.resolve(false);
      await leave(path, archive, tidy);
    }
  });
  // A call cancelled in the queue keeps its place there, and does nothing when its turn comes.
  await unlessCancelled(turn, signal);
  await left;
  return result;
}

/** A visit that begins with `open`, and lasts until the returned function is called. */
export function stay(
  file: string,
  { isExclusive, tidy, signal }: Pick<Visit, 'tidy' | 'signal'> & { isExclusive: boolean },
  open: () => Promise<void>,
): Promise<() => Promise<void>> {
  return visit({ reads: [file], changes: isExclusive ? [file] : [], tidy, signal }, async () => {
    if (signal?.aborted) throw new CambiumError('cancelled', 'Cancelled.');
    await open();
    const [path = file] = await realPaths([file]);
    const archive = enter(path);
    archive.handles++;
    return () => {
      archive.handles--;
      return leave(path, archive, tidy);
    };
  });
}

function enter(path: string): Archive {
  const archive = getOrAdd(archives, path, () => ({
    // An empty one that another program has open is only that program's reader's, and the last to close removes it.
    hadWal: stat(`${path}-wal`)
      .then(({ size }) => size > 0 || !isOpenElsewhere(path))
      .catch(() => false),
    visitors: 0,
    handles: 0,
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
