// How often a series has samples, which is less often in time that was thinned.

import type { Thinned } from '../contract/catalog.ts';
import { type Clock, countBefore } from './clock.ts';

export class Pace {
  /** In nanoseconds, where nothing was thinned. */
  readonly usual: number;
  readonly longest: number;
  readonly #thinned: { first: number; every: number }[];
  readonly #lasts: Float64Array;

  constructor(usual: number, thinned: readonly Thinned[], clock: Clock) {
    this.usual = usual;
    this.#thinned = thinned.map(({ first, every }) => ({ first: clock.offsetOf(first), every: Number(every) }));
    this.#lasts = Float64Array.from(thinned, ({ last }) => clock.offsetOf(last));
    this.longest = this.#thinned.reduce((most, { every }) => Math.max(most, every), usual);
  }

  /** The usual time between samples, just before this time. */
  at(time: number): number {
    const stretch = this.#lasts.length > 0 ? this.#thinned[countBefore(this.#lasts, time)] : undefined;
    return stretch && stretch.first < time ? stretch.every : this.usual;
  }
}

/** Of one or more. */
export const slowestPace = (all: readonly { pace: Pace }[]): Pace =>
  all
    .map(({ pace }) => pace)
    .reduce((a, b) => (b.longest > a.longest || (b.longest === a.longest && b.usual > a.usual) ? b : a));
