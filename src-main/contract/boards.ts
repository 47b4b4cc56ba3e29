// Boards of charts, as they are saved and shared, and the chart that suits a metric.

import { spellBy, spellSelector } from '../common/promql/expression.ts';

export const MOST_CHARTS = 200;
export const MOST_BOARD_BYTES = 10e6;

export interface ChartDefinition {
  title: string;
  expression: string;
  /** In place of the one that the expression has. */
  unit?: string;
  isLog?: boolean;
  isHeatMap?: boolean;
}

export interface Board {
  name: string;
  charts: ChartDefinition[];
}

/** Within one source, these tell machines or processes apart, whose values are never added up unasked. */
export const HOST_LABELS = ['node', 'instance', 'endpoint', 'stream'];

/** These differ between runs for no reason. */
export const RUN_LABELS = ['id', 'index', 'pid', 'tgid', 'instance', 'endpoint'];

/** A series' own label gives way to its source's, and is kept under another key. */
export const ownKey = (key: string, sourceLabels: ReadonlyMap<string, string>): string =>
  sourceLabels.has(key) ? `exported_${key}` : key;

/** An import keeps its time column, which measures nothing. */
export const isTimeName = (name: string): boolean => /^[_@]?(t|ts|ts_ns|time|time_?stamp|epoch)$/i.test(name);

interface Charted {
  name: string;
  kind: string;
  varying: readonly string[];
}

export const hostLabelsOf = ({ varying }: Pick<Charted, 'varying'>): string[] =>
  HOST_LABELS.filter((key) => varying.includes(key));

/** A counter's rate, a histogram's percentiles, or a gauge as it is, with a line for each host and each value of `by`. */
export function expressionFor(
  metric: Charted,
  by: readonly string[] = [],
  selector = spellSelector(metric.name),
): string {
  const grouping = spellBy([...hostLabelsOf(metric), ...by.filter((key) => metric.varying.includes(key))]);
  if (metric.kind === 'gauge') return selector;
  return metric.kind === 'counter'
    ? `sum${grouping}(irate(${selector}[5s]))`
    : `histogram_quantiles${grouping}([0.5, 0.99], ${selector})`;
}
