// Stands in for a Rezolus agent. As any producer does, it hands over rows as bytes, and the encoder makes segments of them.

import { pack } from 'msgpackr';
import { sortedEntries } from '../../common/collections.ts';
import { wander } from './noise.ts';

/** What a host is doing. */
export interface Moment {
  /** The share of the full rate of requests that it gets. */
  load: number;
  /** How hard the backup runs on this host, from 0 to 1. */
  backup: number;
  /** The same for the host that has it, which a client feels. */
  backupAnywhere: number;
  /** Seconds since it started. */
  uptime: number;
}

/** Observations in nanoseconds. */
export interface Latencies {
  perSecond: number;
  p50: number;
  p99: number;
}

/** A counter's reading is its rise per second. `noise` is the spread of the series' own noise. */
export type Series = { labels?: Record<string, string>; noise?: number } & (
  | { kind: 'Counter' | 'Gauge'; read: (moment: Moment) => number }
  | { kind: 'Histogram'; read: (moment: Moment) => Latencies }
);

export interface Metric {
  name: string;
  help: string;
  unit?: string;
  series: Series[];
}

export const INTERVAL_SECONDS = 5;

/** Buckets as fine as an agent's. They stop at 4 s, since each one costs time in every row. */
const [GROUPING_POWER, MAX_VALUE_POWER] = [3, 32];
const BUCKET_ENDS = Array.from({ length: (MAX_VALUE_POWER - GROUPING_POWER + 1) << GROUPING_POWER }, (_, bucket) => {
  const [group, place] = [bucket >> GROUPING_POWER, bucket % 2 ** GROUPING_POWER];
  return group === 0 ? place + 1 : (2 ** GROUPING_POWER + place + 1) * 2 ** (group - 1);
});

/** One sampler's rows. Its totals start at 0, as after a boot. */
export function startSampler(
  seed: string,
  sampler: string,
  metrics: readonly Metric[],
): (moment: Moment, isFirstOfSegment: boolean) => Uint8Array {
  const cells = metrics.flatMap(({ name: metric, unit, series: all }) =>
    all.map((series) => {
      const name = [metric, ...Object.values(series.labels ?? {})].join('_').replace(/[\W_]+/g, '_');
      const powers = { grouping_power: String(GROUPING_POWER), max_value_power: String(MAX_VALUE_POWER) };
      const facts = { metric, sampler, ...(unit && { unit }), ...(series.kind === 'Histogram' && powers) };
      const metadata = new Map(sortedEntries(new Map(Object.entries({ ...facts, ...series.labels }))));
      return { name, metadata, kind: series.kind, next: valuesOf(series, `${seed} ${name}`) };
    }),
  );
  return (moment, isFirstOfSegment) =>
    pack(
      cells.map(({ name, metadata, kind, next }) => [
        name,
        isFirstOfSegment ? metadata : null,
        { [kind]: next(moment) },
        null,
      ]),
    );
}

function valuesOf(series: Series, seed: string): (moment: Moment) => unknown {
  const noise = wander(seed, series.noise ?? 0.04);
  if (series.kind === 'Histogram') {
    const counts = BUCKET_ENDS.map(() => 0);
    return (moment) => {
      const [{ perSecond, p50, p99 }, factor] = [series.read(moment), noise()];
      // A tail wanders more than a median.
      observe(counts, { perSecond, p50: p50 * factor, p99: p99 * factor ** 3 });
      return [GROUPING_POWER, MAX_VALUE_POWER, counts];
    };
  }
  let total = 0;
  return (moment) => {
    const value = series.read(moment) * noise();
    total += value * INTERVAL_SECONDS;
    return BigInt(Math.round(series.kind === 'Counter' ? total : value));
  };
}

/** Adds an interval's observations, from the log-logistic distribution that has those percentiles. */
function observe(counts: number[], { perSecond, p50, p99 }: Latencies): void {
  const [all, shape] = [Math.round(perSecond * INTERVAL_SECONDS), Math.log(99) / Math.log(p99 / p50)];
  for (let [bucket, added] = [0, 0]; bucket < counts.length && added < all; bucket++) {
    const below = Math.round(all / (1 + (p50 / (BUCKET_ENDS[bucket] ?? Infinity)) ** shape));
    counts[bucket] = (counts[bucket] ?? 0) + below - added;
    added = below;
  }
}
