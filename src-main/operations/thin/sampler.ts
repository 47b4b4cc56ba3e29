// Chooses the samples of one series that thinning keeps. Which those are may show only in a later batch.

import type { MetricKind } from '../../contract/metrics.ts';
import { wordsOf } from '../../metrics/samples.ts';
import { GAP_INTERVALS } from '../../stream/interval.ts';

/** A number, or a histogram's buckets. */
export type Value = bigint | BigUint64Array;

export interface Sample {
  value: Value;
}

/** One column of a batch of rows. */
export interface Values<Own extends Sample> {
  /** Of each row: its time, the number of its interval, and its stream's usual time between rows there. */
  times: Float64Array;
  intervals: Float64Array;
  paces: Float64Array;
  /** Buckets are a view into the batch. */
  at(row: number): Value;
  /** A copy, which outlasts the batch. */
  sampleAt(row: number): Own;
}

/** A row of the current batch, or a copy of an earlier one. */
type Candidate<Own> = number | Own;

const GAP = Number(GAP_INTERVALS);

/**
 * It keeps the first and the last sample, the last of each interval, those on both sides of a reset or a gap, and of a gauge,
 * each interval's least and greatest.
 */
export class Sampler<Own extends Sample> {
  readonly #kind: MetricKind;
  readonly #keep: (sample: Own) => void;
  /** A later sample of the same interval may still take the place of these. */
  #latest: Candidate<Own> | undefined;
  #least: Candidate<Own> | undefined;
  #greatest: Candidate<Own> | undefined;
  #time = NaN;
  #interval = NaN;
  /** Between two of its samples, or 0. A series may have them less often than its stream has rows. */
  #shortest = 0;

  constructor(kind: MetricKind, keep: (sample: Own) => void) {
    this.#kind = kind;
    this.#keep = keep;
  }

  /** `rows` are those in which the series has a value. */
  add(values: Values<Own>, rows: readonly number[]): void {
    const valueOf = (candidate: Candidate<Own>): Value =>
      typeof candidate === 'number' ? values.at(candidate) : candidate.value;
    const isCumulative = this.#kind === 'counter' || this.#kind === 'histogram';
    let previous = this.#latest === undefined ? undefined : valueOf(this.#latest);
    for (const row of rows) {
      const value = values.at(row);
      const time = values.times[row] ?? 0;
      const interval = values.intervals[row] ?? 0;
      const elapsed = time - this.#time;
      const isNext = elapsed > 0 && elapsed <= GAP * Math.max(values.paces[row] ?? 0, this.#shortest);
      const isBreak = !isNext || (isCumulative && hasFallen(previous ?? value, value));
      if (isBreak || interval !== this.#interval) this.#endInterval(values);
      if (isBreak) this.#keep(values.sampleAt(row));
      if (elapsed > 0) this.#shortest = Math.min(this.#shortest || elapsed, elapsed);
      if (this.#kind === 'gauge') {
        // Of equal values the later stands, so that a steady gauge needs no row of its own.
        if (value <= valueOf(this.#least ?? row)) this.#least = row;
        if (value >= valueOf(this.#greatest ?? row)) this.#greatest = row;
      }
      this.#latest = row;
      this.#time = time;
      this.#interval = interval;
      previous = value;
    }
    this.#latest = copied(this.#latest, values);
    this.#least = copied(this.#least, values);
    this.#greatest = copied(this.#greatest, values);
  }

  finish(): void {
    this.#endInterval(undefined);
  }

  #endInterval(values: Values<Own> | undefined): void {
    for (const candidate of new Set([this.#latest, this.#least, this.#greatest])) {
      const sample = copied(candidate, values);
      if (sample) this.#keep(sample);
    }
    this.#latest = this.#least = this.#greatest = undefined;
  }
}

const copied = <Own extends Sample>(
  candidate: Candidate<Own> | undefined,
  values: Values<Own> | undefined,
): Own | undefined => (typeof candidate === 'number' ? values?.sampleAt(candidate) : candidate);

function hasFallen(before: Value, now: Value): boolean {
  if (typeof before !== 'object' || typeof now !== 'object') return now < before;
  if (before.length !== now.length) return true;
  // Reading each bucket as a bigint would take longer than all the rest of the choosing.
  const [old, own] = [wordsOf(before), wordsOf(now)];
  for (let low = 0; low < own.length; low += 2) {
    const rise = (own[low + 1] ?? 0) - (old[low + 1] ?? 0);
    if (rise < 0 || (rise === 0 && (own[low] ?? 0) < (old[low] ?? 0))) return true;
  }
  return false;
}
