import { createHash, randomBytes } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  fsyncSync,
  lstatSync,
  openSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { CambiumError } from '../common/errors.ts';
import { codeOf, explain, explaining } from './failures.ts';
import { system } from './system.ts';

export const { isWritable } = system;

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

export const isOnOneDisk = (a: string, b: string): boolean =>
  identityOf(a)?.split(':')[0] === identityOf(b)?.split(':')[0];

/** True of a broken link too. */
export const exists = (path: string): boolean =>
  explaining(path, () => lstatSync(path, { throwIfNoEntry: false })) !== undefined;

export const isFolder = (path: string): boolean =>
  explaining(path, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() ?? false;

export const temporaryIn = (folder: string): string => join(folder, `.cambium-${randomBytes(6).toString('hex')}.tmp`);

export function folderObstacle(folder: string): CambiumError | undefined {
  if (!isFolder(folder)) return new CambiumError('not-found', `The folder ${folder} does not exist.`);
  return isWritable(folder)
    ? undefined
    : new CambiumError('read-only', `The folder ${folder} is read-only. Choose another.`);
}

/** Hidden files, and what a file manager leaves in any folder that it shows. */
export const isClutter = (name: string): boolean => /^\.|^(thumbs\.db|desktop\.ini)$/i.test(name);

/** A virus scanner or an indexer holds a new file for a moment. */
const PINNED_PAUSES = system.pinsOpenFiles ? [20, 80, 400, 1500, 3000] : [];

export function onceUnpinned(change: () => void): void {
  for (const milliseconds of PINNED_PAUSES) {
    try {
      change();
      return;
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)), 0, 0, milliseconds);
    }
  }
  change();
}

export const rename = (from: string, to: string): void => onceUnpinned(() => renameSync(from, to));

/** Does nothing where there is no such file. */
export const remove = (path: string, { recursive = false } = {}): void =>
  onceUnpinned(() => rmSync(path, { recursive, force: true }));

export function syncFile(path: string): void {
  sync(path, 'r+');
}

/** Makes a rename durable, where the system and the folder's permissions allow that. */
export function syncFolder(folder: string): void {
  try {
    sync(folder, 'r');
  } catch (error) {
    if (!['EACCES', 'EPERM', 'EISDIR', 'EINVAL', 'ENOTSUP'].includes(codeOf(error))) throw error;
  }
}

function sync(path: string, flags: string): void {
  const descriptor = openSync(path, flags);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Never for an archive, whose locks the closing of this descriptor would drop. */
export async function digestOfFile(path: string, advance: (bytes: number) => void): Promise<string> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      advance(chunk.length);
    }
  } catch (error) {
    throw explain(error, path);
  }
  return hash.digest('hex');
}
