// What a series' samples mean: a counter's rate, a histogram's percentile, or the value itself.

import type { Column } from '../stream/outline.ts';

type Buckets = ArrayLike<bigint>;

/** Observations since the previous sample, by bucket. */
export interface Observations {
  counts: Float64Array;
  upperBound: (bucket: number) => bigint;
}

/** Follows one series from sample to sample. */
export class Meter {
  #time = 0n;
  #value: unknown;

  /** Undefined where the sample gives no point, as a counter's first does. */
  read(time: bigint, value: unknown, { kind, upperBound, isJson }: Column): number | Observations | undefined {
    const then = this.#time;
    const before = this.#value;
    this.#time = time;
    this.#value = value;
    if (kind === 'counter') {
      if (typeof value !== 'bigint' || typeof before !== 'bigint' || time <= then) return undefined;
      // After a reset, all that the counter has is new.
      return (Number(value < before ? value : value - before) * 1e9) / Number(time - then);
    }
    if (upperBound) {
      const [now, earlier] = [value as Buckets, kind === 'histogram' ? (before as Buckets | undefined) : undefined];
      return kind === 'gaugeHistogram' || earlier?.length === now.length
        ? { counts: increase(now, earlier), upperBound }
        : undefined;
    }
    const isNumber = typeof value === 'bigint' || typeof value === 'number' || (isJson && /^-?\d/.test(String(value)));
    const number = isNumber ? Number(value) : NaN;
    return Number.isFinite(number) ? number : undefined;
  }
}

function increase(now: Buckets, before: Buckets | undefined): Float64Array {
  const counts = new Float64Array(now.length);
  for (let bucket = 0; bucket < now.length; bucket++) {
    const [count, earlier] = [now[bucket] ?? 0n, before?.[bucket] ?? 0n];
    if (count > earlier) counts[bucket] = Number(count - earlier);
  }
  return counts;
}

/** The upper bound of the bucket in which that share of the observations is reached. Undefined if there are none. */
export function quantileOf({ counts, upperBound }: Observations, quantile: number): bigint | undefined {
  const wanted = Math.max(1, Math.ceil(quantile * counts.reduce((total, count) => total + count, 0)));
  let reached = 0;
  for (const [bucket, count] of counts.entries()) {
    reached += count;
    if (reached >= wanted) return upperBound(bucket);
  }
  return undefined;
}
