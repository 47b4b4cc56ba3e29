import { sortedEntries } from '../../src-main/common/collections.ts';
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

/** The keys of the labels that tell these series apart. */
export function tellingKeys(series: readonly Series[]): string[] {
  const keys = new Set(series.flatMap(({ labels }) => [...labels.keys()]));
  return [...keys].filter((key) => series.some(({ labels }) => labels.get(key) !== series[0]?.labels.get(key)));
}

export const labelText = ({ labels }: Series, keys: readonly string[]): string =>
  keys.flatMap((key) => (labels.has(key) ? `${key}=${labels.get(key)}` : [])).join(' ');

export const wholeMetrics = (all: readonly Series[], ids: ReadonlySet<string>): Set<string> =>
  new Set(metricsOf(all).flatMap(({ name, series }) => (series.every(({ id }) => ids.has(id)) ? name : [])));

/** The other source's series for those chosen: all of a metric that is chosen whole, and else those with equal labels. */
export function counterparts(chosen: readonly Series[], all: readonly Series[], others: readonly Series[]): Series[] {
  const likeness = ({ metric, labels }: Series): string => JSON.stringify([metric, sortedEntries(labels)]);
  const whole = wholeMetrics(all, new Set(chosen.map(({ id }) => id)));
  const alike = new Set(chosen.map(likeness));
  return others.filter((series) => whole.has(series.metric) || alike.has(likeness(series)));
}
