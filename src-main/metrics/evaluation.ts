// Evaluates expressions over some streams, which are read once for them all.

import { getOrAdd } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { hint } from '../common/hints.ts';
import { Misplaced, nearName, suggestion } from '../common/promql/errors.ts';
import { partsOf, type Ranking, type Selector, type Vector } from '../common/promql/expression.ts';
import { earlier, floorDivide, later, type Range, spanOf } from '../common/span.ts';
import { inBaseUnit } from '../common/units.ts';
import { formatCount } from '../common/words.ts';
import { LIMITS } from '../contract/limits.ts';
import { Clock, countBefore } from './clock.ts';
import { ofHistograms } from './histograms.ts';
import { aggregate, combine, withNumber } from './joins.ts';
import { load, type Pause } from './load.ts';
import { overTime, storedValues } from './over-time.ts';
import type { Reading, Samples } from './samples.ts';
import { Selection } from './selection.ts';
import { type Frame, groupsOf, keyOf, type Series, type Step, summaryOf, within } from './series.ts';
import type { SeriesStream } from './series-stream.ts';

const COUNTER_FUNCTIONS = ['rate', 'irate', 'increase'];

/** What each selector of an expression must read. It throws for a pattern that is not one. */
export function selectionsOf(expression: Vector): Selection[] {
  const parts = partsOf(expression);
  return parts.flatMap((part) => {
    if (part.type !== 'selector') return [];
    const reader = parts.find((each) => 'of' in each && each.of === part);
    if (reader?.type !== 'over-time')
      return new Selection(part, reader?.type === 'histogram' ? 'observations' : 'values');
    return new Selection(part, COUNTER_FUNCTIONS.includes(reader.name) ? 'increases' : 'values', reader.range);
  });
}

export class Evaluation {
  readonly frame: Frame;
  /** Where this is part of a longer range: the keys of the series that each ranking keeps over all of that. */
  winners: ReadonlyMap<Ranking, ReadonlySet<string>> = new Map();
  readonly #selections: Map<Selector, Selection>;
  readonly #throwIfCancelled: () => void;

  /** The selections are new, and become its own. */
  constructor(
    streams: readonly SeriesStream[],
    selections: readonly Selection[],
    { range, step, pauses }: { range: Range; step?: bigint; pauses?: readonly Pause[] },
    throwIfCancelled: () => void,
  ) {
    const { first, last } = spanOf(streams.map(({ reader }) => reader.stream)) ?? { first: 0n, last: 0n };
    const [from, end] = [later(range.from, first), earlier(range.to - 1n, last)];
    const to = earlier(range.to, last + (step ?? 1n));
    const clock = new Clock(from);
    const offsets = {
      from: clock.offsetOf(from),
      to: Math.max(clock.offsetOf(to), clock.offsetOf(end) * (1 + Number.EPSILON)),
      end: clock.offsetOf(end),
    };
    this.frame = { clock, ...offsets, step: step === undefined ? undefined : stepOf(step, clock, { from, to }) };
    this.#selections = new Map(selections.map((selection) => [selection.selector, selection]));
    this.#throwIfCancelled = throwIfCancelled;
    if (from <= end) load(streams, selections, { from: from - (step ?? 0n), to: end + 1n }, clock, pauses);
  }

  /** With only their points in the range. Some may have no value there. */
  answer(expression: Vector): Series[] {
    return this.#series(expression).map((series) => within(series, this.frame));
  }

  /** Those of a selector that can be read as it asks. It throws if there are only others. */
  samplesOf(selector: Selector): Samples[] {
    const { series = [], reading = 'values' } = this.#selections.get(selector) ?? {};
    const fitting = series.filter((samples) => canRead(samples, reading));
    const [other] = series;
    if (other && fitting.length === 0 && selector.metric !== undefined)
      throw new Misplaced(misfit(other, reading), selector);
    if (selector.metric !== undefined) return fitting;
    return fitting.map((samples) => ({
      ...samples,
      labels: new Map([['__name__', samples.metric], ...samples.labels]),
    }));
  }

  /** The keys that the series of its metric have. Undefined if no stream has the metric in the range. */
  labelKeysOf(selector: Selector): ReadonlySet<string> | undefined {
    return this.#selections.get(selector)?.labelKeys;
  }

  #series(vector: Vector): Series[] {
    this.#throwIfCancelled();
    const { frame } = this;
    switch (vector.type) {
      case 'selector':
        return this.samplesOf(vector).map((samples) => storedValues(samples, frame));
      case 'over-time':
        return this.samplesOf(vector.of).map((samples) => overTime(vector, samples, frame));
      case 'histogram':
        return ofHistograms(vector, this.samplesOf(vector.of), frame);
      case 'aggregation':
        return aggregate(vector, this.#series(vector.of), frame);
      case 'ranking':
        return this.#ranked(vector);
      case 'binary': {
        const [left = [], right = []] = [vector.left, vector.right].map((side) =>
          typeof side === 'number' ? side : this.#series(side),
        );
        if (typeof left === 'number')
          return typeof right === 'number' ? [] : right.map((each) => withNumber(vector, each, left));
        return typeof right === 'number'
          ? left.map((each) => withNumber(vector, each, right))
          : combine(vector, left, right, frame);
      }
    }
  }

  #ranked(ranking: Ranking): Series[] {
    const [all, winners] = [this.#series(ranking.of), this.winners.get(ranking)];
    if (winners) return all.filter(({ labels }) => winners.has(keyOf(labels)));
    const measured = all.flatMap((series) => {
      const mean = summaryOf(within(series, this.frame), this.frame.clock)?.mean;
      return mean === undefined ? [] : { labels: series.labels, series, mean: inBaseUnit(mean, series.unit) };
    });
    return bestOf(ranking, measured).map(({ series }) => series);
  }
}

export function bestOf<Measured extends Pick<Series, 'labels'> & { mean: number }>(
  { name, count, grouping }: Ranking,
  measured: readonly Measured[],
): Measured[] {
  return groupsOf(measured, grouping).flatMap(([, members]) =>
    members.sort((a, b) => (name === 'topk' ? b.mean - a.mean : a.mean - b.mean)).slice(0, Math.max(0, count)),
  );
}

function canRead({ kind, isTyped }: Samples, reading: Reading): boolean {
  const isHistogram = kind === 'histogram' || kind === 'gaugeHistogram';
  return reading === 'increases' ? kind === 'counter' || !isTyped : isHistogram === (reading === 'observations');
}

function misfit({ metric, kind }: Samples, reading: Reading): string {
  if (kind !== 'counter' && kind !== 'gauge')
    return `${metric} is a histogram. Read it with a function such as histogram_quantile(0.99, …).`;
  return reading === 'increases'
    ? `${metric} is a gauge, and this function reads a counter. deriv gives a gauge's slope.`
    : `${metric} is a ${kind}, not a histogram.`;
}

function stepOf(step: bigint, clock: Clock, range: Range): Step {
  const first = -floorDivide(-range.from, step) * step;
  const count = Math.max(0, Number(floorDivide(range.to - 1n - first, step)) + 1);
  if (count > LIMITS.queryPoints) {
    const cause = `That step gives a series over ${formatCount(LIMITS.queryPoints)} points`;
    throw new CambiumError('limit', `${cause}. Choose a longer one${hint({ field: 'step' })}.`);
  }
  const times = Float64Array.from({ length: count }, (_, place) => clock.offsetOf(first + BigInt(place) * step));
  // Series with the same points get the same array, which spares joining them.
  const parts = new Map<string, Float64Array>();
  return {
    length: Number(step),
    within(from, to) {
      const [start, end] = [countBefore(times, from), countBefore(times, to + 1)];
      return getOrAdd(parts, `${start} ${end}`, () => times.subarray(start, Math.max(start, end)));
    },
  };
}

/**
 * Throws for a metric or a label that is probably a slip. `keysOf` gives the label keys of a selector's metric, or undefined
 * if there is no such metric, and `metrics` lists those that there are.
 */
export function checkNames(
  expression: Vector,
  keysOf: (selector: Selector) => ReadonlySet<string> | undefined,
  metrics: () => string[],
): void {
  for (const part of partsOf(expression).toReversed()) {
    const selectors = partsOf(part).filter((each) => each.type === 'selector');
    const keys = [...new Set(selectors.flatMap((each) => [...(keysOf(each) ?? [])])), 'quantile'].filter(
      (key) => !key.startsWith('__'),
    );
    const isUnknown = ({ name }: { name: string }): boolean =>
      keys.length > 1 && !keys.includes(name) && !name.startsWith('__');
    if (part.type === 'selector') {
      const names = keysOf(part) || part.metric === undefined ? undefined : metrics();
      if (names && !names.includes(part.metric ?? ''))
        throw new Misplaced(`There is no metric ${part.metric}.${suggestion(part.metric ?? '', names)}`, part);
      const { label } =
        part.matchers.find(
          (each) => each.operator.startsWith('=') && !/^(\.\*)?$/.test(each.value) && isUnknown(each.label),
        ) ?? {};
      if (label)
        throw new Misplaced(
          `${part.metric ?? 'The metric'} has no label ${label.name}.${suggestion(label.name, keys.slice(0, -1))}`,
          label,
        );
    }
    // A dashboard may group by a label that only some recordings have.
    const grouping = 'grouping' in part ? part.grouping : part.type === 'binary' ? part.matching : undefined;
    const slip = grouping?.labels.find((label) => isUnknown(label) && nearName(label.name, keys));
    if (slip) throw new Misplaced(`There is no label ${slip.name}.${suggestion(slip.name, keys)}`, slip);
  }
}
