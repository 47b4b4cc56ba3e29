// Series as an expression has them, and where their points lie.

import type { Grouping } from '../common/promql/expression.ts';
import { sortedEntries } from '../common/collections.ts';
import { factorBetween, smallestUnit } from '../common/units.ts';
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

type Valued = Pick<Series, 'unit' | 'values'> & { increases?: Float64Array };

/** The unit that they all can be put in, if they differ. One import may have a column in ms that another has in s. */
export function unitForAll(all: readonly Pick<Series, 'unit'>[]): string | null {
  const units = [...new Set(all.flatMap(({ unit }) => unit ?? []))];
  return (units.length > 1 ? smallestUnit(units) : undefined) ?? null;
}

/** It stays as it is where its unit does not convert to that one. */
export function inUnit<Own extends Valued>(own: Own, unit: string | null): Own {
  if (unit === null || own.unit === null || own.unit === unit || !smallestUnit([own.unit, unit])) return own;
  const factor = factorBetween(own.unit, unit);
  const scaled = (values: Float64Array): Float64Array => values.map((value) => value * factor);
  return { ...own, unit, values: scaled(own.values), ...(own.increases && { increases: scaled(own.increases) }) };
}

/** A view of its points in the range. */
export function within(series: Series, { from, to }: Pick<Frame, 'from' | 'to'>): Series {
  const [start, end] = [countBefore(series.times, from), countBefore(series.times, to)];
  return { ...series, times: series.times.subarray(start, end), values: series.values.subarray(start, end) };
}

/** Undefined if it has no value. Where time was thinned, the mean weighs each point by the time since the one before. */
export function summaryOf({ times, values, pace }: Series, clock: Clock): Summary | undefined {
  let [count, total, weights, min, max, maxAt] = [0, 0, 0, Infinity, -Infinity, 0];
  const weightAt = (place: number): number =>
    Math.min((times[place || 1] ?? Infinity) - (times[(place || 1) - 1] ?? 0), 2 * pace.longest);
  for (let place = 0; place < values.length; place++) {
    const value = values[place] ?? NaN;
    if (!Number.isFinite(value)) continue;
    count++;
    const weight = pace.longest > pace.usual ? weightAt(place) : 1;
    total += value * weight;
    weights += weight;
    if (value < min) min = value;
    if (value > max) [max, maxAt] = [value, times[place] ?? 0];
  }
  return count > 0 ? { count, min, mean: total / weights, max, maxAt: clock.timeOf(maxAt) } : undefined;
}
