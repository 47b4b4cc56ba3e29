// Measures every series of one side of a comparison, in one pass.

import { getOrAdd } from '../../common/collections.ts';
import type { Selector } from '../../common/promql/expression.ts';
import { PER_SECOND } from '../../common/quantities.ts';
import { ALL_TIME, type Range } from '../../common/span.ts';
import { factorBetween } from '../../common/units.ts';
import { isTimeName } from '../../contract/boards.ts';
import type { Measure } from '../../contract/comparison.ts';
import { Clock } from '../clock.ts';
import type { Slots } from '../drawing.ts';
import { scanSeries } from '../load.ts';
import type { Samples } from '../samples.ts';
import { Selection } from '../selection.ts';
import { inUnit, keyOf, unitForAll } from '../series.ts';
import type { SeriesStream } from '../series-stream.ts';
import { MeanTally, PercentileTally, RateTally, RecordedTime, type Tally, UntypedTally } from './tallies.ts';

/** Neighbouring samples are not independent, so noise is judged from this many blocks of time. */
export const BLOCKS = 10;

export interface Measured extends Measure {
  value: number;
  /** Those that have a value. */
  blocks: number[];
  trend: Float64Array;
  /** The width of a percentile's bucket, and otherwise 0. */
  resolution: number;
  /** The metrics that hold the same for each cgroup or task. */
  breakdowns: string[];
}

export interface Wanted {
  /** Undefined for all. */
  metrics?: readonly string[];
  /** The labels of each measure that a series counts towards. */
  groupsOf: (series: Samples) => Map<string, string>[];
  slotsPerBlock: number;
}

interface Group extends Pick<Measured, 'metric' | 'labels' | 'unit' | 'breakdowns'> {
  tally: Tally;
}

export function measureAll(streams: readonly SeriesStream[], range: Range, wanted: Wanted): Measured[] {
  const [clock, count] = [new Clock(range.from), BLOCKS * wanted.slotsPerBlock];
  const slots = { from: clock.offsetOf(range.from), width: Number(range.to - range.from) / count, count };
  const selectors = (wanted.metrics ?? [undefined]).map((metric): Selector => ({
    type: 'selector',
    from: 0,
    to: 0,
    metric,
    matchers: [],
  }));
  const selections = selectors.flatMap((selector) => [
    new Selection(selector, 'values'),
    new Selection(selector, 'increases'),
  ]);
  const groups = new Map<string, Group>();

  for (const stream of streams) {
    const recorded = new RecordedTime(slots, stream.paceOn(clock, ALL_TIME));
    const groupsBySeries = new Map<object, Group[]>();
    const groupsFor = (series: Samples): Group[] =>
      (isTimeName(series.metric) ? [] : wanted.groupsOf(series)).map((labels) =>
        getOrAdd(groups, JSON.stringify([series.metric, series.kind, keyOf(labels)]), () => ({
          tally: tallyFor(series, slots),
          unit: series.unit,
          metric: series.metric,
          labels,
          breakdowns: stream.reader.encoder?.breakdownsOf?.(series.metric).map(({ metric }) => metric) ?? [],
        })),
      );
    for (const [times, all] of scanSeries(stream, selections, range, clock)) {
      recorded.addRows(times);
      const members = new Map<Group, Samples[]>();
      for (const series of all)
        for (const group of getOrAdd(groupsBySeries, series.labels, () => groupsFor(series)))
          getOrAdd(members, group, () => []).push(inUnit(series, group.unit));
      for (const [{ tally }, own] of members) tally.add(own, recorded);
    }
  }

  const over = (parts: number, read: (start: number, end: number) => number): Float64Array =>
    Float64Array.from({ length: parts }, (_, part) => read((part * count) / parts, ((part + 1) * count) / parts));
  return [...groups.values()].flatMap(({ tally, ...group }) =>
    tally.measures().flatMap(([measure, read]) => {
      const value = read(0, count);
      if (!Number.isFinite(value)) return [];
      return {
        ...group,
        unit: measure === 'rate' ? `${group.unit ?? ''}${PER_SECOND}` : group.unit,
        measure,
        value,
        blocks: [...over(BLOCKS, read).filter(Number.isFinite)],
        trend: over(count, read),
        resolution: tally.resolutionAt?.(value) ?? 0,
      };
    }),
  );
}

function tallyFor({ kind, isTyped }: Samples, slots: Slots): Tally {
  if (kind === 'counter') return new RateTally(slots);
  if (kind !== 'gauge') return new PercentileTally(slots);
  return isTyped ? new MeanTally(slots) : new UntypedTally(slots);
}

/** Each metric's measures in one unit, where the sides or their series have several of one thing. */
export function withOneUnitEach(a: Measured[], b: Measured[]): [Measured[], Measured[]] {
  const idOf = ({ metric, measure }: Measured): string => `${measure} ${metric}`;
  const units = new Map(Array.from(Map.groupBy([...a, ...b], idOf), ([id, all]) => [id, unitForAll(all)]));
  const converted = (own: Measured): Measured => {
    const unit = units.get(idOf(own)) ?? null;
    if (unit === null || own.unit === null) return own;
    const scaled = (value: number): number => value * factorBetween(own.unit, unit);
    const [value, resolution] = [scaled(own.value), scaled(own.resolution)];
    return { ...own, unit, value, resolution, blocks: own.blocks.map(scaled), trend: own.trend.map(scaled) };
  };
  return [a.map(converted), b.map(converted)];
}

/** Of a series with both a mean and a rate, the rate counts if both sides have one. Otherwise it is a level that rose. */
export function withOneMeasureEach(...sides: [Measured[], Measured[]]): [Measured[], Measured[]] {
  const idOf = ({ metric, labels }: Measured): string => JSON.stringify([metric, keyOf(labels)]);
  const having = (side: Measured[], wanted: Measured['measure']): Set<string> =>
    new Set(side.filter(({ measure }) => measure === wanted).map(idOf));
  const totals = having(sides[0], 'rate').intersection(having(sides[1], 'rate'));
  const narrowed = (side: Measured[]): Measured[] => {
    const doubled = having(side, 'rate').intersection(having(side, 'mean'));
    return side.filter((each) => !doubled.has(idOf(each)) || (each.measure === 'rate') === totals.has(idOf(each)));
  };
  return [narrowed(sides[0]), narrowed(sides[1])];
}
