import { accessSync, constants, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { explaining } from './failures.ts';

export function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** SQLite writes to the folder as well as the file, since it keeps its companion files there. */
export const isEditable = (path: string): boolean => isWritable(path) && isWritable(dirname(path));

export function freeBytes(folder: string): number {
  const { bavail, bsize, blocks } = explaining(folder, () => statfsSync(folder));
  // Some virtual file systems report no size at all, which does not mean that they are full.
  return blocks === 0 ? Number.MAX_SAFE_INTEGER : bavail * bsize;
}

/** Equal for every name of one file, and undefined where there is none. */
export function identityOf(path: string): string | undefined {
  const stats = explaining(path, () => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return stats && `${stats.dev}:${stats.ino}`;
}
