// Chooses the samples of one series that thinning keeps. Which those are may show only in a later batch.

import type { MetricKind } from '../../contract/metrics.ts';
import { GAP_INTERVALS } from '../../stream/interval.ts';

export type Integers = BigInt64Array | BigUint64Array;

export interface Sample {
  /** A histogram's buckets, or a single number. */
  value: Integers;
}

/** One column of a batch of rows. */
export interface Values<Own extends Sample> {
  /** Of each row: its time, the number of its interval, and its stream's usual time between rows there. */
  times: Float64Array;
  intervals: Float64Array;
  paces: Float64Array;
  /** A view into the batch. */
  at(row: number): Integers;
  /** A copy, which outlasts the batch. */
  sampleAt(row: number): Own;
}

/** A row of the current batch, or a copy of an earlier one. */
type Held<Own> = number | Own;

/**
 * It keeps the first and the last sample, the last of each interval, those on both sides of a reset or a gap, and of a gauge,
 * each interval's least and greatest.
 */
export class Picker<Own extends Sample> {
  readonly #kind: MetricKind;
  readonly #keep: (sample: Own) => void;
  /** These are held while a later sample of the same interval may still take their place. */
  #latest: Held<Own> | undefined;
  #least: Held<Own> | undefined;
  #greatest: Held<Own> | undefined;
  #time = NaN;
  #interval = NaN;
  /** Between two of its samples, or 0. A series may have them less often than its stream has rows. */
  #shortest = 0;

  constructor(kind: MetricKind, keep: (sample: Own) => void) {
    [this.#kind, this.#keep] = [kind, keep];
  }

  /** `rows` are those in which the series has a value. */
  add(values: Values<Own>, rows: Iterable<number>): void {
    const valueOf = (held: Held<Own>): Integers => (typeof held === 'number' ? values.at(held) : held.value);
    const numberOf = (held: Held<Own>): bigint => valueOf(held)[0] ?? 0n;
    const isRunning = this.#kind === 'counter' || this.#kind === 'histogram';
    for (const row of rows) {
      const [time = 0, interval = 0, pace = 0] = [values.times[row], values.intervals[row], values.paces[row]];
      const elapsed = time - this.#time;
      const isNext = elapsed > 0 && elapsed <= Number(GAP_INTERVALS) * Math.max(pace, this.#shortest);
      const isBreak = !isNext || (isRunning && hasFallen(valueOf(this.#latest ?? row), values.at(row)));
      if (isBreak || interval !== this.#interval) this.#release(values);
      if (isBreak) this.#keep(values.sampleAt(row));
      if (elapsed > 0) this.#shortest = Math.min(this.#shortest || elapsed, elapsed);
      if (this.#kind === 'gauge') {
        // Of equal values the later stands, so that a steady gauge needs no row of its own.
        if (numberOf(row) <= numberOf(this.#least ?? row)) this.#least = row;
        if (numberOf(row) >= numberOf(this.#greatest ?? row)) this.#greatest = row;
      }
      [this.#latest, this.#time, this.#interval] = [row, time, interval];
    }
    const copied = (held: Held<Own> | undefined): Own | undefined =>
      typeof held === 'number' ? values.sampleAt(held) : held;
    [this.#latest, this.#least, this.#greatest] = [this.#latest, this.#least, this.#greatest].map(copied);
  }

  finish(): void {
    this.#release(undefined);
  }

  #release(values: Values<Own> | undefined): void {
    for (const held of new Set([this.#latest, this.#least, this.#greatest])) {
      const sample = typeof held === 'number' ? values?.sampleAt(held) : held;
      if (sample) this.#keep(sample);
    }
    this.#latest = this.#least = this.#greatest = undefined;
  }
}

function hasFallen(before: Integers, now: Integers): boolean {
  if (before.length !== now.length) return true;
  for (let place = 0; place < now.length; place++) if ((now[place] ?? 0n) < (before[place] ?? 0n)) return true;
  return false;
}
