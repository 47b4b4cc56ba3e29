// Histograms are added up bucket by bucket, and only then measured.

import type { OfHistograms } from '../common/promql/expression.ts';
import { PER_SECOND } from '../common/quantities.ts';
import { countBefore, unionOf } from './clock.ts';
import { slowestPace } from './pace.ts';
import type { Samples } from './samples.ts';
import { commonUnit, type Frame, groupsOf, type Series } from './series.ts';

/** Several histograms' observations, in the buckets of the one that has the fewest. */
export class Pool {
  readonly bounds: readonly number[];
  readonly counts: Float64Array;
  total = 0;
  /** The buckets from `#first` to `#last` are the only ones that may not be 0. */
  #first = Infinity;
  #last = -1;
  readonly #members: { samples: Samples; places: Int32Array; next: number }[];

  /** It starts with the first samples that are not before `from`. */
  constructor(members: readonly Samples[], from = -Infinity) {
    const coarsest = members
      .map(({ observations }) => observations.bounds)
      .reduce((a, b) => (b.length < a.length ? b : a));
    const wider = members.flatMap(({ observations }) =>
      observations.bounds.filter((bound) => bound > (coarsest.at(-1) ?? 0)),
    );
    const bounds = Float64Array.from(new Set([...coarsest, ...wider])).sort();
    this.bounds = [...bounds];
    this.counts = new Float64Array(bounds.length);
    this.#members = members.map((samples) => {
      const places = Int32Array.from(samples.observations.bounds, (bound) => countBefore(bounds, bound));
      return { samples, places, next: countBefore(samples.times, from) };
    });
  }

  /**
   * Replaces its counts with those of the samples up to `time` that it has not had yet, and returns whether there were any.
   * Of a gauge histogram, only the last counts.
   */
  advanceTo(time: number): boolean {
    this.counts.fill(0, Math.min(this.#first, this.counts.length), this.#last + 1);
    [this.total, this.#first, this.#last] = [0, Infinity, -1];
    let hasSamples = false;
    for (const member of this.#members) {
      const { samples, places, next } = member;
      const { ends, buckets, counts } = samples.observations;
      while ((samples.times[member.next] ?? Infinity) <= time) member.next++;
      if (member.next === next) continue;
      // A running histogram's first sample says nothing of when its observations were made.
      hasSamples ||= member.next > 1 || samples.kind !== 'histogram';
      const start = ends[(samples.kind === 'histogram' ? next : member.next - 1) - 1] ?? 0;
      for (let at = start; at < (ends[member.next - 1] ?? 0); at++)
        this.#add(places[buckets[at] ?? 0] ?? 0, counts[at] ?? 0);
    }
    return hasSamples;
  }

  /** The greatest value of the bucket in which that share of the observations is reached. NaN if there are none. */
  quantile(share: number): number {
    const wanted = Math.max(1, Math.ceil(share * this.total));
    for (let [bucket, reached] = [this.#first, 0]; bucket <= this.#last; bucket++)
      if ((reached += this.counts[bucket] ?? 0) >= wanted) return this.bounds[bucket] ?? NaN;
    return NaN;
  }

  /** Each bucket that is not empty: its greatest value, its count, and how far its values spread. */
  *observed(): Generator<[bound: number, count: number, width: number]> {
    for (let bucket = this.#first; bucket <= this.#last; bucket++) {
      const count = this.counts[bucket] ?? 0;
      const bound = this.bounds[bucket] ?? 0;
      if (count > 0) yield [bound, count, bound - (this.bounds[bucket - 1] ?? -1)];
    }
  }

  /** Each observation counts as the middle of its bucket. */
  get sum(): number {
    let sum = 0;
    for (let bucket = this.#first; bucket <= this.#last; bucket++)
      sum += ((this.counts[bucket] ?? 0) * ((this.bounds[bucket - 1] ?? -1) + 1 + (this.bounds[bucket] ?? 0))) / 2;
    return sum;
  }

  #add(bucket: number, count: number): void {
    this.counts[bucket] = (this.counts[bucket] ?? 0) + count;
    this.total += count;
    if (bucket < this.#first) this.#first = bucket;
    if (bucket > this.#last) this.#last = bucket;
  }
}

export function ofHistograms(
  { name, quantiles, grouping }: OfHistograms,
  all: readonly Samples[],
  frame: Frame,
): Series[] {
  const { step } = frame;
  return groupsOf(all, grouping).flatMap(([labels, members]) => {
    const own = unionOf(members.map((member) => member.times));
    // The last step is kept though the rows end within it, since its observations are in no other.
    const times = step?.within(own[0] ?? 0, (own.at(-1) ?? 0) + step.length - 1) ?? own;
    const pool = new Pool(members, step ? (times[0] ?? 0) - step.length + 1 : -Infinity);
    const isState = members.every(({ kind }) => kind === 'gaugeHistogram');
    const measures: ((seconds: number) => number)[] = {
      histogram_quantile: quantiles.map((share) => () => pool.quantile(share)),
      histogram_quantiles: quantiles.map((share) => () => pool.quantile(share)),
      histogram_mean: [() => pool.sum / pool.total],
      histogram_count: [() => pool.total || (isState ? 0 : NaN)],
      histogram_sum: [() => (pool.total > 0 || isState ? pool.sum : NaN)],
      histogram_irate: [(seconds: number) => pool.total / seconds],
    }[name];

    const results = measures.map(() => new Float64Array(times.length).fill(NaN));
    let before = NaN;
    for (const [place, time] of times.entries()) {
      if (!pool.advanceTo(time)) continue;
      const reached = step ? (own[countBefore(own, time + 1) - 1] ?? time) : time;
      for (const [index, values] of results.entries())
        values[place] = measures[index]?.((reached - before) / 1e9) ?? NaN;
      before = reached;
    }
    const unit = name === 'histogram_irate' ? PER_SECOND : name === 'histogram_count' ? null : commonUnit(members);
    return results.map((values, index) => {
      const share = quantiles[index];
      const all = share === undefined ? labels : new Map([...labels, ['quantile', String(share)]]);
      return { labels: all, unit, pace: slowestPace(members), times, values };
    });
  });
}
