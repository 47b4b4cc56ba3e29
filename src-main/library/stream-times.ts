// Gives each row of a stream a time of its own, as near to the one that it came with as the archive allows.

import { DAY } from '../common/duration.ts';
import { later } from '../common/span.ts';
import { now } from '../common/time-parse.ts';

export class StreamTimes {
  newest: bigint | undefined;
  /** No row can be stored at or before this. */
  #edge: bigint | undefined;
  /** Times in use since the edge, each with the next that may be free. */
  readonly #taken = new Map<bigint, bigint>();
  #hasJustLeapt = false;

  /** `newest` is the last row of earlier sessions. */
  constructor(newest: bigint | undefined) {
    this.newest = this.#edge = newest;
  }

  /** One row from the far future would make every later one late. A leap is believed once the next row follows it. */
  believed(time: bigint): bigint {
    const { newest = time } = this;
    const leaps = time > newest + DAY && time > now() + DAY && newest <= now();
    const isDoubted = leaps && !this.#hasJustLeapt;
    this.#hasJustLeapt = leaps;
    return isDoubted ? newest + 1n : time;
  }

  place(time: bigint): bigint {
    const start = this.#edge === undefined ? time : later(time, this.#edge + 1n);
    let ts = start;
    for (let next = this.#taken.get(ts); next !== undefined; next = this.#taken.get(ts)) ts = next;
    this.#taken.set(start, ts + 1n).set(ts, ts + 1n);
    this.newest = later(this.newest ?? ts, ts);
    return ts;
  }

  sealed(): void {
    this.#edge = this.newest;
    this.#taken.clear();
  }
}
