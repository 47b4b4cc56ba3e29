// Draws a board's charts from one reading of the archive, and says what a point was made from.

import { LRUCache } from 'lru-cache';
import { sum } from '../common/collections.ts';
import { briefFailure, isKind, toFailure } from '../common/errors.ts';
import { pointingInto } from '../common/promql/errors.ts';
import { partsOf, type Vector } from '../common/promql/expression.ts';
import { parseExpression } from '../common/promql/parse.ts';
import { earlier, later, type Range, spanOf } from '../common/span.ts';
import type { Request } from '../contract/calls.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import { tellingKeys } from '../contract/labels.ts';
import type { Chart, Charts, Contributors, HeatMap, Line } from '../contract/metrics.ts';
import type { Lacking } from '../contract/tables.ts';
import type { Clock } from '../metrics/clock.ts';
import { extremesOf, heatSlots, histogramHeatMap, seriesHeatMap, type Slots } from '../metrics/drawing.ts';
import { Evaluation, selectionsOf } from '../metrics/evaluation.ts';
import { slowestPace } from '../metrics/pace.ts';
import type { Samples } from '../metrics/samples.ts';
import { commonUnit, groupsOf, inUnit, type Series, summaryOf, unitForAll, within } from '../metrics/series.ts';
import { type Labels, shownLabels } from '../metrics/series-stream.ts';
import type { ReadContext } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';
import { NameCheck } from './metrics.ts';

const MOST_HEAT_MAPS = 64;

type Asked = Request<'charts'>['charts'][number];

/** One expression's answer in one source. */
interface Answer {
  range: Range;
  clock: Clock;
  series: Series[];
  /** For heat maps of histograms, one for each group. */
  histograms: [Labels, Samples[]][];
}

/** The part of an answer that is in view. */
interface Cut extends Omit<Answer, 'range'> {
  sourceId: number;
  shift: bigint;
  slots: Slots;
}

/** Each thread keeps these, so that moving within a range that has been read needs no reading. */
const answers = new LRUCache<string, Answer>({
  maxSize: 120e6,
  sizeCalculation: ({ series, histograms }) =>
    1 +
    sum(series, ({ values }) => 200 + 2 * values.buffer.byteLength) +
    sum(
      histograms.flatMap(([, members]) => members),
      ({ observations }) => 12 * observations.counts.length,
    ),
});

class Drawing {
  readonly asked: Asked;
  expression: Vector | undefined;
  failure: Chart['failure'];
  readonly answers: { sourceId: number; shift: bigint; answer: Answer }[] = [];

  constructor(asked: Asked) {
    this.asked = asked;
    this.expression = this.attempt(() => parseExpression(asked.expression));
  }

  /** One faulty expression must not blank the whole board. */
  attempt<Value>(work: () => Value): Value | undefined {
    try {
      return this.failure ? undefined : pointingInto(this.asked.expression, work);
    } catch (error) {
      if (!isKind(error, 'query')) throw error;
      this.failure = briefFailure(toFailure(error));
      return undefined;
    }
  }
}

export function chartsOf(archive: ArchiveReader, request: Request<'charts'>, context: ReadContext): Charts {
  const drawings = request.charts.map((asked) => new Drawing(asked));
  const sources = archive.sources.filter(({ id }) => request.shifts.has(id));
  const names = new NameCheck(sources.map((source) => archive.streamsOf(source)));
  const fresh = new Map<string, { drawing: Drawing; answer: Answer }>();
  for (const source of sources) {
    const shift = request.shifts.get(source.id) ?? 0n;
    const range = clipped({ from: request.from - shift, to: request.to - shift }, source);
    const keyOf = ({ asked }: Drawing): string =>
      JSON.stringify([archive.snapshot.path, archive.snapshot.revision, source.id, asked.expression, asked.isHeatMap]);
    const unread = drawings.flatMap((drawing) => {
      const answer = answers.get(keyOf(drawing));
      if (!answer || answer.range.from > range.from || answer.range.to < range.to) {
        const { expression } = drawing;
        const selections = expression && drawing.attempt(() => selectionsOf(expression));
        return selections ? { drawing, expression, selections } : [];
      }
      drawing.answers.push({ sourceId: source.id, shift, answer });
      return [];
    });
    if (unread.length === 0) continue;
    const selections = unread.flatMap((each) => each.selections);
    const evaluation = new Evaluation(archive.streamsOf(source), selections, { range }, context.throwIfCancelled);
    names.note(selections);
    for (const { drawing, expression } of unread) {
      const answer = drawing.attempt(() => answerOf(evaluation, expression, drawing.asked, range));
      if (answer) drawing.answers.push({ sourceId: source.id, shift, answer });
      // A ranking depends on the range.
      if (answer && partsOf(expression).every(({ type }) => type !== 'ranking'))
        fresh.set(keyOf(drawing), { drawing, answer });
    }
  }
  for (const drawing of drawings) {
    const { expression, answers: own } = drawing;
    if (expression && own.every(({ answer }) => answer.series.length === 0))
      drawing.attempt(() => names.check(expression));
  }
  const lacking: Lacking = { ...archive.lacking(request), uncut: [] };
  // An answer that lacks rows is read again, so that it says so again.
  for (const [key, { drawing, answer }] of lacking.leftOut.length > 0 ? [] : fresh)
    if (!drawing.failure) answers.set(key, answer);
  return { charts: drawings.map((drawing) => draw(drawing, request)), ...lacking };
}

function clipped({ from, to }: Range, { streams }: SourceInfo): Range {
  const { first = from, last = to } = spanOf(streams) ?? {};
  return { from: later(from, first), to: earlier(to, last + 1n) };
}

function answerOf(evaluation: Evaluation, expression: Vector, { isHeatMap }: Asked, range: Range): Answer {
  const histograms =
    isHeatMap && expression.type === 'histogram'
      ? groupsOf(evaluation.samplesOf(expression.of), expression.grouping)
      : [];
  return { range, clock: evaluation.frame.clock, series: evaluation.answer(expression), histograms };
}

function draw({ asked, answers: own, failure }: Drawing, { from, to, slots: count }: Request<'charts'>): Chart {
  const unit = unitForAll(own.flatMap(({ answer }) => answer.series));
  const cut = own.map(({ sourceId, shift, answer: { clock, series, histograms } }): Cut => {
    const slots: Slots = { from: clock.offsetOf(from - shift), width: Number(to - from) / count, count };
    const shown = series.map((each) =>
      inUnit(within(each, { from: slots.from, to: clock.offsetOf(to - shift) }), unit),
    );
    return { sourceId, shift, clock, slots, histograms, series: shown };
  });
  const measured = cut.flatMap((source) =>
    source.series.flatMap((series) => {
      const summary = summaryOf(series, source.clock);
      return summary ? { source, series, summary } : [];
    }),
  );
  const highest = new Set(measured.toSorted((a, b) => b.summary.max - a.summary.max).slice(0, asked.most));
  const lines = measured
    .filter((each) => highest.has(each))
    .map(({ source: { sourceId, shift, clock, slots }, series, summary }): Line => {
      const points = extremesOf(series, slots);
      return {
        ...{ ...summary, maxAt: summary.maxAt + shift, sourceId, labels: shownLabels(series.labels) },
        times: BigInt64Array.from(points, ([time]) => clock.timeOf(time) + shift),
        values: Float64Array.from(points, ([, value]) => value),
      };
    });
  const heatMaps = asked.isHeatMap ? cut.values().flatMap(heatMapsOf).take(MOST_HEAT_MAPS).toArray() : [];
  const keys = tellingKeys(measured.map(({ series }) => ({ labels: shownLabels(series.labels) })));
  return {
    unit: commonUnit(measured.map(({ series }) => series)),
    lines,
    total: measured.length,
    keys,
    heatMaps,
    failure,
  };
}

function* heatMapsOf({ sourceId, slots, series, histograms }: Cut): Generator<HeatMap> {
  if (series.length === 0) return;
  const pace = slowestPace(series);
  const wide = heatSlots(
    slots,
    Math.max(...[0, 0.25, 0.5, 0.75, 1].map((share) => pace.at(slots.from + share * slots.width * slots.count))),
  );
  if (histograms.length === 0) yield { sourceId, labels: new Map(), ...seriesHeatMap(series, wide) };
  for (const [labels, members] of histograms)
    yield { sourceId, labels: shownLabels(labels), ...histogramHeatMap(members, wide) };
}

export function contributorsTo(
  archive: ArchiveReader,
  request: Request<'contributors'>,
  context: ReadContext,
): Contributors {
  const { expression: text, sourceId, labels, time, most } = request;
  const whole = parseExpression(text);
  const expression = ungrouped(whole, Number(labels.get('quantile')));
  const streams = archive.sources.flatMap((source) => (source.id === sourceId ? archive.streamsOf(source) : []));
  const range = { from: time, to: time + 1n };
  const asStored = pointingInto(text, () =>
    new Evaluation(streams, selectionsOf(expression), { range }, context.throwIfCancelled).answer(expression),
  );
  const unit = unitForAll(asStored);
  const series = asStored.map((each) => inUnit(each, unit));
  const found = series
    .filter(
      (each) => Number.isFinite(each.values[0]) && [...labels].every(([key, value]) => each.labels.get(key) === value),
    )
    .map((each) => ({ labels: shownLabels(each.labels), value: each.values[0] ?? 0 }))
    .sort((a, b) => b.value - a.value);
  return { unit: commonUnit(series), series: found.slice(0, most), total: found.length, keys: tellingKeys(found) };
}

/** The same expression with nothing added up, as far as that keeps its meaning. */
function ungrouped(vector: Vector, quantile: number): Vector {
  if (vector.type === 'aggregation' || vector.type === 'ranking') return ungrouped(vector.of, quantile);
  if (vector.type === 'histogram')
    return {
      ...vector,
      quantiles: vector.quantiles.filter((share) => share === quantile),
      grouping: { labels: [], isExcept: true },
    };
  if (vector.type !== 'binary') return vector;
  const { left, right, operator } = vector;
  if (typeof left === 'number')
    return typeof right === 'number' || operator !== '*' ? vector : { ...vector, right: ungrouped(right, quantile) };
  return typeof right === 'number' && '*/'.includes(operator)
    ? { ...vector, left: ungrouped(left, quantile) }
    : ungrouped(left, quantile);
}
