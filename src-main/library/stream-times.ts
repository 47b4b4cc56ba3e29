// Gives each row of a stream a time of its own, as near to the one that it came with as the archive allows.

import { DAY, MILLISECOND, MINUTE } from '../common/duration.ts';
import { CambiumError } from '../common/errors.ts';
import { later } from '../common/span.ts';
import { isoTime } from '../common/time-format.ts';
import { now } from '../common/time-parse.ts';

/** How far before the edge a row may be, and still be moved past it. */
const TOLERANCE = {
  /** Logs are often a little out of order, and where a seal happens to fall must not decide which rows are kept. */
  afterSeal: MINUTE,
  /** Only rows that share the last one's time. Older ones are likely to be a file that is recorded twice. */
  afterResume: MILLISECOND,
};

export class StreamTimes {
  newest: bigint | undefined;
  /** No row can be stored at or before this. */
  #edge: bigint | undefined;
  #oldestAccepted: bigint | undefined;
  /** Times in use since the edge, each with the next that may be free. */
  readonly #taken = new Map<bigint, bigint>();
  #hasJustLeapt = false;

  /** `newest` is the last row of earlier sessions. */
  constructor(newest: bigint | undefined) {
    this.newest = this.#edge = newest;
    this.#oldestAccepted = newest === undefined ? undefined : newest - TOLERANCE.afterResume;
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
    if (this.#edge !== undefined && time < (this.#oldestAccepted ?? time)) throw tooOld(time, this.#edge);
    const start = this.#edge === undefined ? time : later(time, this.#edge + 1n);
    let ts = start;
    for (let next = this.#taken.get(ts); next !== undefined; next = this.#taken.get(ts)) ts = next;
    this.#taken.set(start, ts + 1n).set(ts, ts + 1n);
    this.newest = later(this.newest ?? ts, ts);
    return ts;
  }

  sealed(): void {
    if (this.newest === undefined) return;
    const oldest = this.newest - TOLERANCE.afterSeal;
    this.#edge = this.newest;
    this.#oldestAccepted = later(this.#oldestAccepted ?? oldest, oldest);
    this.#taken.clear();
  }
}

export function tooOld(time: bigint, edge?: bigint): CambiumError {
  const reach = edge === undefined ? 'past it' : `up to ${isoTime(edge)}`;
  return new CambiumError('time-backwards', `The time ${isoTime(time)} is too old: the stream is sealed ${reach}.`);
}
