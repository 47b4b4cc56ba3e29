// Says where in one archive an expression has points, and how high it comes.

import { sum } from '../common/collections.ts';
import { pointingInto } from '../common/promql/errors.ts';
import { parseExpression } from '../common/promql/parse.ts';
import { ALL_TIME, type Span } from '../common/span.ts';
import type { Found } from '../contract/maintenance.ts';
import { unionOf } from '../metrics/clock.ts';
import { Evaluation, selectionsOf } from '../metrics/evaluation.ts';
import { slowestPace } from '../metrics/pace.ts';
import { summaryOf } from '../metrics/series.ts';
import { GAP_INTERVALS } from '../stream/interval.ts';
import type { ReadContext } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';
import { NameCheck } from './metrics.ts';

/** An archive's matches are joined until there are about this many at the most, which is more than its row has pixels for. */
const MOST_MATCHES = 200;

export function findIn(archive: ArchiveReader, text: string, context: ReadContext): Omit<Found, 'file' | 'failure'> {
  const expression = parseExpression(text);
  const isFilter =
    expression.type === 'binary' && !'+-*/'.includes(expression.operator) && typeof expression.left !== 'number';
  const [measured, sign] =
    isFilter && typeof expression.left !== 'number'
      ? [expression.left, expression.operator.startsWith('<') ? -1 : 1]
      : [expression, 1];
  const found: Omit<Found, 'file' | 'failure'> = { peak: null, matches: [], duration: 0n };
  const sources = archive.sources.map((source) => archive.streamsOf(source));
  const names = new NameCheck(sources);
  pointingInto(text, () => {
    for (const streams of sources) {
      const selections = selectionsOf(expression);
      const evaluation = new Evaluation(streams, selections, { range: ALL_TIME }, context.throwIfCancelled);
      const { clock, from, to } = evaluation.frame;
      names.note(selections);
      const answer = evaluation.answer(expression);
      for (const series of measured === expression ? answer : evaluation.answer(measured)) {
        const { max, maxAt = 0n } =
          summaryOf({ ...series, values: series.values.map((value) => sign * value) }, clock) ?? {};
        if (max !== undefined && max > sign * (found.peak?.value ?? -sign * Infinity))
          found.peak = { value: sign * max, time: maxAt, unit: series.unit };
      }
      if (answer.length === 0) continue;
      const pace = slowestPace(answer);
      const times = unionOf(
        answer.map((series) => series.times.filter((_, place) => Number.isFinite(series.values[place]))),
      );
      const spans: [number, number][] = [];
      for (const time of times) {
        const latest = spans.at(-1);
        if (latest && time - latest[1] <= Math.max(Number(GAP_INTERVALS) * pace.at(time), (to - from) / MOST_MATCHES))
          latest[1] = time;
        else spans.push([time, time]);
      }
      found.matches.push(
        ...spans.map(([first, last]): Span => ({ first: clock.timeOf(first), last: clock.timeOf(last) })),
      );
      found.duration += BigInt(
        Math.round(
          sum([...times.keys()], (place) =>
            Math.min(pace.at(times[place] ?? 0), (times[place] ?? 0) - (times[place - 1] ?? -Infinity)),
          ),
        ),
      );
    }
    names.check(expression);
  });
  return found;
}
