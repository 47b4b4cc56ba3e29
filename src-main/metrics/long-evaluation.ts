// Answers expressions over a range of any length, a stretch at a time, so that memory does not grow with it.

import { ascending, getOrAdd } from '../common/collections.ts';
import { partsOf, type Ranking, type Selector, type Vector } from '../common/promql/expression.ts';
import { earlier, later, type Range, type Span } from '../common/span.ts';
import { inBaseUnit } from '../common/units.ts';
import { Clock } from './clock.ts';
import { bestOf, Evaluation, selectionsOf } from './evaluation.ts';
import { mayPause, type Pause, pausesIn } from './load.ts';
import type { Selection } from './selection.ts';
import { keyOf, summaryOf, within } from './series.ts';
import type { Labels, SeriesStream } from './series-stream.ts';

/** A stretch ends once its pieces have this many values. */
const STRETCH_VALUES = 3e6;
/** A stretch is evaluated for this many rows past its end, so that a series which stops there is not taken to go on. */
const ROWS_BEYOND = 4n;

export interface Extent {
  streams: readonly SeriesStream[];
  /** Those of the streams that touch the range, with how many values a row has. */
  pieces: readonly (Span & { rows: number; width: number })[];
  range: Range;
  step: bigint | undefined;
}

type StretchRange = Range & { beyond: bigint };

export interface Stretch {
  clock: Evaluation['frame']['clock'];
  answer: Evaluation['answer'];
}

export class LongEvaluation {
  readonly #extent: Extent;
  readonly #throwIfCancelled: () => void;
  readonly #winners = new Map<Ranking, Set<string>>();
  readonly #pauses: Pause[] = [];
  /** Those whose pauses are known. */
  readonly #scanned = new Set<Selector>();

  constructor(extent: Extent, throwIfCancelled: () => void) {
    [this.#extent, this.#throwIfCancelled] = [extent, throwIfCancelled];
  }

  /** Call it for each expression first. A ranking goes by means over the whole range, which take a pass of their own. */
  rank(expression: Vector): void {
    for (const part of partsOf(expression).toReversed())
      if (part.type === 'ranking') this.#winners.set(part, this.#winnersOf(part));
  }

  /** In time order. Together they give each point of the range once. */
  forEachStretch(expressions: readonly Vector[], visit: (stretch: Stretch) => void): void {
    for (const range of rangesOf(expressions, this.#extent)) {
      let stretch: Stretch | undefined;
      while (!stretch) stretch = this.#stretchOf(expressions, range);
      visit(stretch);
    }
  }

  /**
   * An answer in or after a pause needs the samples at both its ends, which may lie in other stretches. Finding them takes
   * a pass over the whole range, so it waits until a selector shows the need. Returns whether it found any more.
   */
  #findPauses(pausing: readonly Selection[]): boolean {
    const selections = pausing.filter(({ selector }) => !this.#scanned.has(selector));
    if (selections.length === 0) return false;
    for (const { selector } of selections) this.#scanned.add(selector);
    const { streams, range, step = 0n } = this.#extent;
    const [known, read] = [this.#pauses.length, { ...range, from: range.from - step }];
    for (const stream of streams)
      for (const pause of pausesIn(stream, selections, read, new Clock(stream.reader.stream.first)))
        this.#pauses.push(pause);
    return this.#pauses.length > known;
  }

  /** Undefined if it led to more pauses, and so must be read again. */
  #stretchOf(expressions: readonly Vector[], { from, to, beyond }: StretchRange): Stretch | undefined {
    const { streams, step } = this.#extent;
    const [selections, isLast] = [expressions.flatMap(selectionsOf), to === beyond];
    const part = { range: { from, to: beyond }, step, pauses: this.#pauses };
    const evaluation = new Evaluation(streams, selections, part, this.#throwIfCancelled);
    evaluation.winners = this.#winners;
    const { clock } = evaluation.frame;
    const own = { from: -Infinity, to: isLast ? Infinity : clock.offsetOf(to) };
    const pausing = selections.filter(({ series }) => series.some((samples) => mayPause(samples, own.to)));
    if (!isLast && this.#findPauses(pausing)) return undefined;
    return { clock, answer: (expression) => evaluation.answer(expression).map((series) => within(series, own)) };
  }

  #winnersOf(ranking: Ranking): Set<string> {
    const measured = new Map<string, { labels: Labels; count: number; mean: number }>();
    this.forEachStretch([ranking.of], ({ clock, answer }) => {
      for (const series of answer(ranking.of)) {
        const [{ labels }, summary] = [series, summaryOf(series, clock)];
        if (!summary) continue;
        const own = getOrAdd(measured, keyOf(labels), () => ({ labels, count: 0, mean: 0 }));
        own.count += summary.count;
        own.mean += (inBaseUnit(summary.mean, series.unit) - own.mean) * (summary.count / own.count);
      }
    });
    return new Set(bestOf(ranking, [...measured.values()]).map(({ labels }) => keyOf(labels)));
  }
}

/** Each starts at a piece's last row, so that a break in the recording lies within one, which then sees both its sides. */
function* rangesOf(expressions: readonly Vector[], { pieces, range, step }: Extent): Generator<StretchRange> {
  // Each stretch reads this far back, so shorter ones would read the same rows many times.
  const shortest = expressions.flatMap(selectionsOf).reduce((most, { reach }) => later(most, reach), step ?? 1n);
  const sorted = pieces.toSorted((a, b) => ascending(a.last, b.last));
  let [from, values] = [range.from, 0];
  for (const { first, last, rows, width } of sorted.slice(0, -1)) {
    values += width * Math.max(rows, step ? Number((last - first) / step) : 0);
    if (values < STRETCH_VALUES || last - later(from, sorted[0]?.first ?? from) < shortest || last >= range.to)
      continue;
    yield { from, to: last, beyond: earlier(range.to, last + (ROWS_BEYOND * (last - first)) / BigInt(rows || 1) + 1n) };
    [from, values] = [last, 0];
  }
  yield { from, to: range.to, beyond: range.to };
}
