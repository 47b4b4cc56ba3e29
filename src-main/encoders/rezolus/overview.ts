// The charts that a Rezolus recording opens on: those of the board that it has the metrics for, and then its own.

import { z } from 'zod';
import { spellSelector } from '../../common/promql/expression.ts';
import { type ChartDefinition, expressionFor } from '../../contract/boards.ts';
import type { MetricInfo } from '../../contract/metrics.ts';
import { allUnder } from './per-source.ts';

interface Entry {
  title: string;
  metric: string;
  /** A line for each value of these labels. */
  by?: string[];
  /** Only the series with these labels. */
  labels?: Record<string, string>;
  isHeatMap?: true;
}

const BOARD: Entry[] = [
  { title: 'CPU', metric: 'cpu_usage', by: ['state'] },
  { title: 'Run queue latency', metric: 'scheduler_runqueue_latency' },
  { title: 'Context switches', metric: 'scheduler_context_switch', by: ['kind'] },
  { title: 'Memory available', metric: 'memory_available' },
  { title: 'Network', metric: 'network_bytes', by: ['direction'] },
  { title: 'TCP retransmits', metric: 'tcp_retransmit' },
  { title: 'Block I/O', metric: 'blockio_bytes', by: ['op'] },
  { title: 'Block I/O latency', metric: 'blockio_latency' },
  { title: 'System calls', metric: 'syscall', by: ['op'] },
  { title: 'CPU by core', metric: 'cpu_usage', by: ['id'], isHeatMap: true },
  { title: 'GPU use', metric: 'gpu_utilization' },
  { title: 'GPU memory', metric: 'gpu_memory', labels: { state: 'used' } },
  { title: 'GPU power', metric: 'gpu_power_usage' },
];

const kpi = z.object({
  title: z.string(),
  query: z.string(),
  type: z.string().nullish(),
  subtype: z.string().nullish(),
  percentiles: z.array(z.number().min(0).max(1)).min(1).nullish().catch(null),
  unit_system: z.string().nullish(),
  available: z.boolean().nullish(),
});

const KPI_UNITS = new Map(
  Object.entries({
    time: 'nanoseconds',
    bytes: 'bytes',
    datarate: 'bytes/second',
    bitrate: 'bits/second',
    rate: '/second',
    percentage: 'ratio',
    frequency: 'Hz',
  }),
);

export function overview(metrics: readonly MetricInfo[], metadata: ReadonlyMap<string, string>): ChartDefinition[] {
  const charts = BOARD.flatMap(({ title, metric: name, by, labels = {}, isHeatMap }) => {
    const metric = metrics.find((each) => each.name === name);
    if (!metric || (isHeatMap && !by?.some((key) => metric.varying.includes(key)))) return [];
    return { title, expression: expressionFor(metric, by, spellSelector(name, Object.entries(labels))), isHeatMap };
  });
  return [...charts, ...kpisIn(metadata).map(chartOf)];
}

function kpisIn(metadata: ReadonlyMap<string, string>): z.infer<typeof kpi>[] {
  return allUnder(metadata, 'service_queries')
    .flatMap(({ kpis }): unknown[] => (Array.isArray(kpis) ? kpis : []))
    .flatMap((each) => kpi.safeParse(each).data ?? [])
    .filter(({ available }) => available !== false);
}

function chartOf({
  title,
  query,
  type,
  subtype,
  percentiles,
  unit_system: units,
}: z.infer<typeof kpi>): ChartDefinition {
  const isBare = type === 'histogram' && !/^\s*\w+\s*\(/.test(query);
  const expression = isBare ? `histogram_quantiles([${(percentiles ?? [0.5, 0.99]).join(', ')}], ${query})` : query;
  return {
    title: title.slice(0, 200),
    expression,
    unit: KPI_UNITS.get(units ?? ''),
    isHeatMap: (isBare && subtype === 'buckets') || undefined,
  };
}
