// Has the disk take a large new file while the rest is still being written, so that the sync at its end has little left to do.

import { closeSync, fdatasync, openSync } from 'node:fs';
import { promisify } from 'node:util';
import { getOrAdd } from '../common/collections.ts';
import { explain, explaining } from './failures.ts';

/** Says that so many more bytes are in a file, which no other job can see yet. */
export type OnWritten = (path: string, bytes: number) => void;

const FLUSH_BYTES = 16 * 2 ** 20;
/** Each stays open until the work ends, since that work gives the event loop no turn. */
const MOST_FILES = 64;

/** `name` is what messages call the output. The files still need their own sync. */
export async function whileFlushing<Value>(
  name: string,
  work: (onWritten: OnWritten) => Value | Promise<Value>,
): Promise<Value> {
  const descriptors = new Map<string, number>();
  const flushes: Promise<unknown>[] = [];
  const failures: unknown[] = [];
  let unflushed = 0;
  try {
    const value = await work((path, bytes) => {
      if ((unflushed += bytes) < FLUSH_BYTES || descriptors.size >= MOST_FILES) return;
      unflushed = 0;
      const descriptor = getOrAdd(descriptors, path, () => explaining(name, () => openSync(path, 'r+')));
      flushes.push(promisify(fdatasync)(descriptor).catch((error: unknown) => failures.push(error)));
    });
    await Promise.all(flushes);
    // The system reports a failed write only once, so a later sync might pass.
    if (failures.length > 0) throw explain(failures[0], name);
    return value;
  } finally {
    await Promise.all(flushes);
    for (const descriptor of descriptors.values()) closeSync(descriptor);
  }
}
