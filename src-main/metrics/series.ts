// Series as an expression has them, and where their points lie.

import type { Grouping } from '../common/promql/expression.ts';
import { sortedEntries } from '../common/collections.ts';
import type { Summary } from '../contract/metrics.ts';
import { type Clock, countBefore } from './clock.ts';
import type { Pace } from './pace.ts';
import type { Labels } from './series-stream.ts';

export interface Series {
  labels: Labels;
  unit: string | null;
  pace: Pace;
  times: Float64Array;
  /** NaN where there is a sample but no value, as at a rate's first. A join needs those times too. */
  values: Float64Array;
}

export interface Frame {
  clock: Clock;
  /** The times that points may have. `to` is excluded. */
  from: number;
  to: number;
  /** That of the newest row, or of the range's end if that is earlier. */
  end: number;
  /** Without it, points lie at the samples' own times. */
  step: Step | undefined;
}

export interface Step {
  length: number;
  /** Its multiples from the first that is not before `from`, to the last that is not after `to`. */
  within(from: number, to: number): Float64Array;
}

/** Those that a grouping keeps. Without one, none is kept. */
export function groupedLabels(labels: Labels, grouping: Grouping | undefined): Labels {
  const isListed = (key: string): boolean => grouping?.labels.some(({ name }) => name === key) ?? false;
  const isKept = (key: string): boolean =>
    grouping?.isExcept ? !isListed(key) && !key.startsWith('__') : isListed(key);
  return new Map([...labels].filter(([key]) => isKept(key)));
}

export const keyOf = (labels: Labels): string => JSON.stringify(sortedEntries(labels));

export function groupsOf<Member extends { labels: Labels }>(
  all: readonly Member[],
  grouping: Grouping | undefined,
): [Labels, Member[]][] {
  const groups = Map.groupBy(all, ({ labels }) => keyOf(groupedLabels(labels, grouping)));
  return Array.from(groups.values(), (members) => [groupedLabels(members[0]?.labels ?? new Map(), grouping), members]);
}

/** The one that all have, if they do. */
export const commonUnit = ([first, ...others]: readonly { unit: string | null }[]): string | null =>
  others.every(({ unit }) => unit === first?.unit) ? (first?.unit ?? null) : null;

/** A view of its points in the range. */
export function within(series: Series, { from, to }: Pick<Frame, 'from' | 'to'>): Series {
  const [start, end] = [countBefore(series.times, from), countBefore(series.times, to)];
  return { ...series, times: series.times.subarray(start, end), values: series.values.subarray(start, end) };
}

/** Undefined if it has no value. */
export function summaryOf({ times, values }: Series, clock: Clock): Summary | undefined {
  let [count, total, min, max, maxAt] = [0, 0, Infinity, -Infinity, 0];
  for (let place = 0; place < values.length; place++) {
    const value = values[place] ?? NaN;
    if (!Number.isFinite(value)) continue;
    count++;
    total += value;
    if (value < min) min = value;
    if (value > max) [max, maxAt] = [value, times[place] ?? 0];
  }
  return count > 0 ? { count, min, mean: total / count, max, maxAt: clock.timeOf(maxAt) } : undefined;
}
