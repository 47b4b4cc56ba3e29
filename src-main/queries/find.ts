// Says where in one archive an expression has points, and how high it comes.

import { ascending } from '../common/collections.ts';
import { pointingInto } from '../common/promql/errors.ts';
import type { Vector } from '../common/promql/expression.ts';
import { parseExpression } from '../common/promql/parse.ts';
import { ALL_TIME, later, type Span } from '../common/span.ts';
import { inBaseUnit } from '../common/units.ts';
import type { Found } from '../contract/maintenance.ts';
import { type Clock, unionOf } from '../metrics/clock.ts';
import { Evaluation, selectionsOf } from '../metrics/evaluation.ts';
import { slowestPace } from '../metrics/pace.ts';
import { type Series, summaryOf } from '../metrics/series.ts';
import { GAP_INTERVALS } from '../stream/interval.ts';
import type { ReadContext } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';
import { NameCheck } from './metrics.ts';

/** An archive's matches are joined until there are about this many at the most, which is more than its row has pixels for. */
const MOST_MATCHES = 200;

type Finding = Omit<Found, 'file' | 'failure'>;

export function findIn(archive: ArchiveReader, text: string, context: ReadContext): Finding {
  const expression = parseExpression(text);
  const { measured, sign } = measureOf(expression);
  const heightOf = ({ value, unit }: NonNullable<Found['peak']>): number => sign * inBaseUnit(value, unit);
  const found: Finding = { peak: null, matches: [], duration: 0n };
  const sources = archive.sources.map((source) => archive.streamsOf(source));
  const [names, held] = [new NameCheck(sources), [] as Span[][]];
  pointingInto(text, () => {
    for (const streams of sources) {
      const selections = selectionsOf(expression);
      const evaluation = new Evaluation(streams, selections, { range: ALL_TIME }, context.throwIfCancelled);
      names.note(selections);
      const answer = evaluation.answer(expression);
      for (const series of measured === expression ? answer : evaluation.answer(measured)) {
        const peak = peakOf(series, sign, evaluation.frame.clock);
        if (peak && (!found.peak || heightOf(peak) > heightOf(found.peak))) found.peak = peak;
      }
      if (answer.length === 0) continue;
      const own = matchesOf(answer, evaluation.frame);
      found.matches.push(...own.matches);
      held.push(own.held);
    }
    names.check(expression);
  });
  return { ...found, duration: lengthOfUnion(held.flat()) };
}

/** Time in which several sources match counts once. */
function lengthOfUnion(spans: readonly Span[]): bigint {
  let [length, end] = [0n, ALL_TIME.from];
  for (const { first, last } of spans.toSorted((a, b) => ascending(a.first, b.first))) {
    length += later(last, end) - later(first, end);
    end = later(last, end);
  }
  return length;
}

/** A comparison's peak is that of what it filters, and is the least value where it asks for low ones. */
function measureOf(expression: Vector): { measured: Vector; sign: number } {
  if (expression.type !== 'binary' || '+-*/'.includes(expression.operator)) return { measured: expression, sign: 1 };
  const { left, right, operator } = expression;
  const sign = operator.startsWith('<') ? -1 : 1;
  if (typeof left !== 'number') return { measured: left, sign };
  return typeof right === 'number'
    ? { measured: expression, sign }
    : { measured: right, sign: operator.startsWith('>') ? -1 : 1 };
}

function peakOf(series: Series, sign: number, clock: Clock): Found['peak'] {
  const { max, maxAt = 0n } = summaryOf({ ...series, values: series.values.map((value) => sign * value) }, clock) ?? {};
  return max === undefined ? null : { value: sign * max, time: maxAt, unit: series.unit };
}

/** `matches` are for drawing. `held` is the time that the points stand for, each reaching back by up to an interval. */
function matchesOf(
  answer: readonly Series[],
  { clock, from, to }: Evaluation['frame'],
): Record<'matches' | 'held', Span[]> {
  const pace = slowestPace(answer);
  const times = unionOf(
    answer.map((series) => series.times.filter((_, place) => Number.isFinite(series.values[place]))),
  );
  const joined = (lead: (time: number) => number, longestBreak: (time: number) => number): Span[] => {
    const spans: { first: number; last: number }[] = [];
    for (const time of times) {
      const latest = spans.at(-1);
      if (latest && time - latest.last <= longestBreak(time)) latest.last = time;
      else spans.push({ first: time - lead(time), last: time });
    }
    return spans.map(({ first, last }) => ({ first: clock.timeOf(first), last: clock.timeOf(last) }));
  };
  const interval = (time: number): number => pace.at(time);
  return {
    matches: joined(
      () => 0,
      (time) => Math.max(Number(GAP_INTERVALS) * interval(time), (to - from) / MOST_MATCHES),
    ),
    held: joined(interval, interval),
  };
}
