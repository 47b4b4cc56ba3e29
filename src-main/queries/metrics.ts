// Lists metrics, and answers an expression, for any number of archives.

import { byName, pick } from '../common/collections.ts';
import { ALL_TIME, type Range } from '../common/span.ts';
import { toStep } from '../common/duration.ts';
import { attempt, CambiumError } from '../common/errors.ts';
import { hint } from '../common/hints.ts';
import { matcher, noMatch } from '../common/patterns.ts';
import { pointingInto } from '../common/promql/errors.ts';
import { partsOf, type Selector, type Vector } from '../common/promql/expression.ts';
import { parseExpression } from '../common/promql/parse.ts';
import { inBaseUnit } from '../common/units.ts';
import { formatCount } from '../common/words.ts';
import { type ChartDefinition, expressionFor, isTimeName, MOST_CHARTS } from '../contract/boards.ts';
import type { Request } from '../contract/calls.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import { LIMITS } from '../contract/limits.ts';
import type { MetricList, Overview, QueryResult } from '../contract/metrics.ts';
import type { Lacking } from '../contract/tables.ts';
import { spanOfSources } from '../contract/totals.ts';
import { metricsIn } from '../metrics/catalog.ts';
import { checkNames, Evaluation, selectionsOf } from '../metrics/evaluation.ts';
import type { Selection } from '../metrics/selection.ts';
import { keyOf, summaryOf } from '../metrics/series.ts';
import { type SeriesStream, shownLabels } from '../metrics/series-stream.ts';
import type { ReadContext } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';
import { resolveRange, selectSources } from './selection.ts';

/** How many columns of plain data an overview shows. */
const COLUMNS_CHARTED = 24;

export interface ChosenSource {
  file: string;
  source: SourceInfo;
  streams: SeriesStream[];
}

function chooseSources(
  archives: readonly ArchiveReader[],
  request: Pick<Request<'metrics'>, 'sources' | 'from' | 'to'>,
): { sources: ChosenSource[]; range: Range } {
  const chosen = new Set(
    selectSources(
      archives.flatMap(({ sources }) => sources),
      request.sources,
    ),
  );
  const sources = archives.flatMap((archive) =>
    archive.sources
      .filter((source) => chosen.has(source))
      .map((source) => ({ file: archive.snapshot.file, source, streams: archive.streamsOf(source) })),
  );
  return { sources, range: resolveRange(request, spanOfSources([...chosen])) };
}

function lackingIn(archives: readonly ArchiveReader[], range: Range): Lacking {
  const each = archives.map((archive) => archive.lacking(range));
  return { leftOut: each.flatMap(({ leftOut }) => leftOut), holes: each.flatMap(({ holes }) => holes), uncut: [] };
}

export function listMetrics(archives: readonly ArchiveReader[], request: Request<'metrics'>): MetricList {
  const { sources, range } = chooseSources(archives, request);
  const all = metricsIn(
    sources.map(({ streams }) => streams),
    () => [range],
  );
  return {
    metrics: all.map((metric) => pick(metric, 'name', 'kind', 'unit', 'description', 'series', 'labels', 'varying')),
    ...lackingIn(archives, range),
  };
}

/** Several archives' metrics as one list, of those with a name that a pattern matches. */
export function joinLists(lists: readonly MetricList[], patterns: readonly string[] = []): Pick<MetricList, 'metrics'> {
  const byName = Map.groupBy(
    lists.flatMap(({ metrics }) => metrics),
    ({ name, kind }) => `${name}\0${kind}`,
  );
  const all = [...byName]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, alike]) =>
      alike.reduce((a, b) => ({
        ...a,
        series: a.series + b.series,
        description: a.description ?? b.description,
        labels: [...new Set([...a.labels, ...b.labels])].sort(),
        varying: [...new Set([...a.varying, ...b.varying])].sort(),
      })),
    );
  const names = new Set(all.map(({ name }) => name));
  const tests = patterns.map((pattern) => {
    const matches = matcher(pattern, names);
    if (!names.values().some(matches)) throw noMatch('metric', pattern, names);
    return matches;
  });
  return { metrics: all.filter(({ name }) => tests.length === 0 || tests.some((matches) => matches(name))) };
}

export function overviewOf(archive: ArchiveReader, isWhole: boolean): Overview {
  const sources = archive.sources.map((source) => archive.streamsOf(source));
  // Live rows must be encoded to be listed, which a first look can leave to the whole one.
  const endsOf = ({ reader: { stream } }: SeriesStream): Range[] =>
    [stream.first, isWhole || stream.seal === null ? stream.last : stream.seal - 1n].map((from) => ({
      from,
      to: from + 1n,
    }));
  const metrics = metricsIn(sources, (stream) => (isWhole ? [ALL_TIME] : endsOf(stream)));
  // A trimmed copy keeps the KPIs of metrics that it no longer has.
  const names = new Set(metrics.map(({ name }) => name));
  const isRecorded = ({ expression }: ChartDefinition): boolean =>
    (attempt(() => partsOf(parseExpression(expression))) ?? []).every(
      (part) => part.type !== 'selector' || part.metric === undefined || names.has(part.metric),
    );
  const own = sources
    .flatMap(([stream]) => stream?.reader.encoder?.overview?.(metrics, stream.reader.source.metadata) ?? [])
    .filter(isRecorded);

  const plain = metricsIn(
    sources.filter(([stream]) => own.length === 0 || !stream?.knowsMetrics),
    endsOf,
  )
    .filter(({ name }) => !isTimeName(name))
    .slice(0, COLUMNS_CHARTED)
    .map((metric) => ({ title: metric.name, expression: expressionFor(metric) }));
  const charts = new Map([...own, ...plain].map((chart) => [chart.expression, chart]));
  return { metrics, charts: [...charts.values()].slice(0, MOST_CHARTS), ...lackingIn([archive], ALL_TIME) };
}

/** What several evaluations have seen of each selector's metric, for telling a slip from a metric that only some sources have. */
export class NameCheck {
  readonly #keys = new Map<Selector, Set<string>>();
  readonly #sources: readonly SeriesStream[][];
  #names: string[] | undefined;

  constructor(sources: readonly SeriesStream[][]) {
    this.#sources = sources;
  }

  note(selections: readonly Selection[]): void {
    for (const { selector, labelKeys } of selections)
      if (labelKeys) this.#keys.set(selector, labelKeys.union(this.#keys.get(selector) ?? new Set()));
  }

  check(expression: Vector): void {
    const names = (): string[] => (this.#names ??= metricsIn(this.#sources, () => [ALL_TIME]).map(({ name }) => name));
    checkNames(expression, (selector) => this.#keys.get(selector), names);
  }
}

export function runExpression(
  archives: readonly ArchiveReader[],
  request: Request<'query'>,
  context: ReadContext,
  budget = { points: LIMITS.queryPoints },
): QueryResult {
  const expression = parseExpression(request.expression);
  const { sources, range } = chooseSources(archives, request);
  const step = request.step === undefined ? undefined : toStep(request.step);
  const names = new NameCheck(sources.map(({ streams }) => streams));
  const scopes = request.together
    ? [{ file: null, source: null, streams: sources.flatMap(({ streams }) => streams) }]
    : sources.map(({ file, source, streams }) => ({ file, source: source.name, streams }));

  const answerIn = ({ streams, ...origin }: (typeof scopes)[number]): QueryResult['series'] => {
    const selections = selectionsOf(expression);
    const evaluation = new Evaluation(streams, selections, { range, step }, context.throwIfCancelled);
    const { clock } = evaluation.frame;
    names.note(selections);
    const answered = evaluation.answer(expression).flatMap((series) => {
      const [summary, own] = [
        summaryOf(series, clock),
        { ...origin, labels: shownLabels(series.labels), unit: series.unit },
      ];
      if (!summary || request.summary) return summary ? { ...own, ...summary } : [];
      if ((budget.points -= summary.count) < 0) throw tooManyPoints();
      const points: [bigint, number][] = [];
      for (const [place, value] of series.values.entries())
        if (Number.isFinite(value)) points.push([clock.timeOf(series.times[place] ?? 0), value]);
      return { ...own, points };
    });
    return expression.type === 'ranking'
      ? answered
      : answered
          .map((each) => [keyOf(each.labels), each] as const)
          .sort(([a], [b]) => byName(a, b))
          .map(([, each]) => each);
  };
  const series = pointingInto(request.expression, () => {
    const found = scopes.flatMap(answerIn);
    names.check(expression);
    return found;
  });
  return { series: joinAnswers([{ series }], request), ...lackingIn(archives, range) };
}

/** Summaries come with the highest peak first. */
export function joinAnswers(
  answers: readonly Pick<QueryResult, 'series'>[],
  { summary }: Request<'query'>,
): QueryResult['series'] {
  const series = answers.flatMap((answer) => answer.series);
  return summary ? series.sort((a, b) => inBaseUnit(b.max ?? 0, b.unit) - inBaseUnit(a.max ?? 0, a.unit)) : series;
}

function tooManyPoints(): CambiumError {
  const advice = `Choose a step${hint({ field: 'step' })}, a summary${hint({ field: 'summary' })} or fewer series`;
  return new CambiumError('limit', `The answer has over ${formatCount(LIMITS.queryPoints)} points. ${advice}.`);
}
