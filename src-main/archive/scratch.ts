// A folder for one call's temporary files.

import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { remove } from './disk.ts';
import { explaining } from './failures.ts';
import { cacheFolder } from './user-folders.ts';

const PREFIX = '.cambium-work-';

/** Only a kill leaves a folder behind. No call runs this long. */
const STALE_MILLISECONDS = 3 * 24 * 3600 * 1000;

export class ScratchFolder implements Disposable {
  readonly path: string;

  /** It is made in `parent`, or else in the user's cache. */
  constructor(parent = cacheFolder) {
    this.path = explaining(parent, () => {
      mkdirSync(parent, { recursive: true });
      for (const name of readdirSync(parent).filter((each) => each.startsWith(PREFIX))) {
        const age = Date.now() - (statSync(join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity);
        if (age > STALE_MILLISECONDS) rmSync(join(parent, name), { recursive: true, force: true });
      }
      return mkdtempSync(join(parent, PREFIX));
    });
  }

  [Symbol.dispose](): void {
    remove(this.path, { recursive: true });
  }
}
