// Boards of charts, as they are saved and shared, and the chart that suits a metric.

import { z } from 'zod';
import { spellBy, spellSelector } from '../common/promql/expression.ts';

export const MOST_CHARTS = 200;
export const MOST_BOARD_BYTES = 10e6;

export const chartDefinition = z.object({
  title: z.string().max(200),
  expression: z.string().regex(/\S/, 'must not be empty'),
  /** In place of the one that the expression has. */
  unit: z.string().optional(),
  isLog: z.boolean().optional(),
  isHeatMap: z.boolean().optional(),
});
export const board = z.object({
  name: z.string().trim().min(1).max(200),
  charts: z.array(chartDefinition).max(MOST_CHARTS),
});

export type ChartDefinition = z.infer<typeof chartDefinition>;
export type Board = z.infer<typeof board>;

/** Within one source, these tell machines or processes apart, whose values are never added up unasked. */
const HOST_LABELS = ['node', 'instance', 'endpoint', 'stream'];

/** These differ between runs for no reason. */
export const RUN_LABELS = ['id', 'index', 'pid', 'tgid', 'instance', 'endpoint'];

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
