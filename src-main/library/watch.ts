// Tells a follower when to look at an archive again. Its files' sizes and times cost far less to ask for than a snapshot.

import { locate } from '../archive/identify.ts';
import { revisionOf } from '../archive/sidecars.ts';
import { isKind } from '../common/errors.ts';

export const TICK_MILLISECONDS = 50;
const LONGEST_WAIT_MILLISECONDS = 2000;

export class Watch {
  readonly #path: string;
  #revision: string;
  #changedAt = performance.now();
  #lookedAt = -Infinity;

  constructor(file: string) {
    this.#path = locate(file);
    this.#revision = revisionOf(this.#path);
  }

  /** A commit shows in the files before a reader can see it, so looks go on after a change, ever further apart. */
  isWorthALook(): boolean {
    const [revision, now] = [revisionOf(this.#path), performance.now()];
    if (revision !== this.#revision) [this.#revision, this.#changedAt, this.#lookedAt] = [revision, now, -Infinity];
    const wait = Math.min(LONGEST_WAIT_MILLISECONDS, (now - this.#changedAt) / 2);
    if (now - this.#lookedAt < wait) return false;
    this.#lookedAt = now;
    return true;
  }
}

/** A change in place has the archive for a while, and a follower waits for it. */
export function unlessInUse(error: unknown): undefined {
  if (!isKind(error, 'in-use')) throw error;
}
