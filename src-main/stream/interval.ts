// How often a stream has rows.

import { ascending } from '../common/collections.ts';
import { later, overlap, type Span } from '../common/span.ts';
import type { Thinned } from '../contract/catalog.ts';

export type CountedSpan = Span & { rows: number };

/** A break counts as a gap once it is longer than this many of the usual intervals, which allows for jitter. */
export const GAP_INTERVALS = 3n;

export function breaksBetween(runs: readonly CountedSpan[]): Span[] {
  let reached: bigint | undefined;
  return runs.flatMap(({ first, last }) => {
    const before = reached;
    reached = later(reached ?? last, last);
    return before !== undefined && before < first ? { first: before, last: first } : [];
  });
}

/** The median, so that one segment with a long pause inside does not set it. Of thinned time, it is what it was before. */
export function usualInterval(runs: readonly CountedSpan[], thinned: readonly Thinned[] = []): bigint {
  const latest = thinned.at(-1);
  if (latest)
    return usualInterval(runs.filter((run) => !thinned.some((span) => overlap(span, run)))) || latest.interval;
  const within = runs.filter(({ rows }) => rows > 1).map(({ first, last, rows }) => (last - first) / BigInt(rows - 1));
  const intervals = within.length > 0 ? within : breaksBetween(runs).map(({ first, last }) => last - first);
  return intervals.sort(ascending)[(intervals.length - 1) >> 1] ?? 0n;
}
