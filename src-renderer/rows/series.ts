import { spellSelector } from '../../src-main/common/promql/expression.ts';
import { type ChartDefinition, expressionFor, ownKey, RUN_LABELS } from '../../src-main/contract/boards.ts';
import { tellingKeys } from '../../src-main/contract/labels.ts';
import type { ColumnInfo, ColumnKind, Series } from '../../src-main/contract/tables.ts';
import { labelsOf } from '../../src-main/contract/totals.ts';

export const KIND_NAMES: Record<ColumnKind, string> = {
  counter: 'Counter',
  gauge: 'Gauge',
  histogram: 'Histogram',
  gaugeHistogram: 'Gauge histogram',
  number: 'Number',
  other: 'Other value',
};

export interface Metric {
  key: string;
  name: string;
  kind: ColumnKind;
  unit: string | null;
  series: Series[];
}

export const isHistogram = (kind: ColumnKind): boolean => kind === 'histogram' || kind === 'gaugeHistogram';

export function metricsOf(series: readonly Series[]): Metric[] {
  return [...Map.groupBy(series, ({ kind, metric }) => `${kind} ${metric}`)].flatMap(([key, own]) =>
    own[0] ? { key, name: own[0].metric, kind: own[0].kind, unit: own[0].unit, series: own } : [],
  );
}

/** Every word must be in its metric, a label or its stored name. */
export function matching<Column extends ColumnInfo>(columns: readonly Column[], search: string): readonly Column[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return columns;
  return columns.filter((column) => {
    const text = [column.metric, column.name, ...labelsOf(column)].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export const wholeMetrics = (all: readonly Series[], ids: ReadonlySet<string>): Set<string> =>
  new Set(metricsOf(all).flatMap(({ name, series }) => (series.every(({ id }) => ids.has(id)) ? name : [])));

/** Charts of the chosen series, which they name by metric and labels, as stored names and ids differ between runs. */
export function chartsOf(
  all: readonly Series[],
  ids: ReadonlySet<string>,
  sourceLabels: ReadonlyMap<string, string>,
): ChartDefinition[] {
  return metricsOf(all).flatMap(({ name, kind, series }) => {
    const chosen = series.filter(({ id }) => ids.has(id));
    if (chosen.length === 0 || kind === 'other') return [];
    const telling = tellingKeys(series);
    const lasting = telling.filter((key) => !RUN_LABELS.includes(key));
    const keys = lasting.includes('name') ? lasting : telling;
    const matchers = (chosen.length < series.length ? keys : []).map(
      (key) => [ownKey(key, sourceLabels), [...new Set(chosen.map(({ labels }) => labels.get(key) ?? ''))]] as const,
    );
    const metric = {
      name,
      kind: kind === 'number' ? 'gauge' : kind,
      varying: keys.map((key) => ownKey(key, sourceLabels)),
    };
    return { title: name, expression: expressionFor(metric, metric.varying, spellSelector(name, matchers)) };
  });
}
