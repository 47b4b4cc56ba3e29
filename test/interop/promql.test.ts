// Expressions, beside Rezolus's own engine.

import { join } from 'node:path';
import { afterAll, describe } from 'vitest';
import { query } from '../../src-main/index.ts';
import { Scratch } from '../support/files.ts';
import { expect, test } from '../support/unit.ts';
import { rezolus, samples } from './oracles.ts';

const EXPRESSIONS = [
  'memory_free',
  'memory_free{source!="none"}',
  'irate(cpu_usage{id="0"}[5s])',
  'irate(cpu_usage{id!="0", state="user"}[1m])',
  'irate(syscall{op=~"read|write"}[5s])',
  'irate(syscall{op!~"read|write|lock"}[5s])',
  'rate(cpu_usage{id="1"}[5s])',
  'rate(network_bytes[1m])',
  'rate(tcp_packets[1500ms])',
  'irate(cgroup_cpu_usage{state="user"}[5s])',
  'avg_over_time(memory_free[10s])',
  'idelta(memory_cached[5s])',
  'idelta(memory_free[1s])',
  'deriv(memory_free[30s])',
  'deriv(network_bytes[10s])',
  'sum(irate(cpu_usage[5s]))',
  'sum(rate(cpu_usage[30s]))',
  'sum by (state) (irate(cpu_usage[5s]))',
  'sum(irate(cpu_usage[5s])) by (id)',
  'sum without (id) (irate(cpu_usage[5s]))',
  'sum by (name) (irate(cgroup_cpu_usage[5s]))',
  'sum(rate(cgroup_cpu_usage[10s]))',
  'avg by (state) (irate(cpu_usage[5s]))',
  'min(irate(cpu_usage{state="user"}[5s]))',
  'max by (id) (rate(cpu_usage[10s]))',
  'count(irate(cgroup_cpu_usage[5s]))',
  'avg(memory_free)',
  'max(sum by (id) (irate(cpu_usage[5s])))',
  'memory_total - memory_available',
  'memory_free / memory_total * 100',
  '1 - memory_available / memory_total',
  '(memory_free + memory_cached) / (1024 * 1024)',
  'sum(irate(cpu_usage[5s])) / 1e9',
  'sum(irate(cpu_usage[5s])) / sum(cpu_cores)',
  'sum by (id) (irate(cpu_usage[5s])) / sum(cpu_cores) / 1000000000',
  'irate(cpu_instructions[5s]) / on (id, node) irate(cpu_cycles[5s])',
  'irate(cpu_usage{state="user"}[5s]) / ignoring (state) irate(cpu_usage{state="system"}[5s])',
  'sum(irate(tcp_bytes[5s])) / sum(irate(tcp_retransmit[5s]))',
];
/** Rezolus's engine ignores the step for these. */
const OF_HISTOGRAMS = [
  'histogram_quantile(0.99, scheduler_runqueue_latency)',
  'histogram_quantile(0.5, blockio_latency{op="write"})',
  'histogram_quantile(0.9, scheduler_runqueue_latency) / 1000',
  'histogram_quantiles([0, 0.5, 0.999, 1], syscall_latency)',
  'histogram_mean(blockio_size)',
  'histogram_mean by (op) (syscall_latency)',
  'sum by (op) (histogram_mean(blockio_latency))',
  'histogram_count(blockio_latency)',
  'histogram_count without (op) (syscall_latency)',
  'histogram_sum(blockio_size)',
  'histogram_irate(syscall_latency)',
  'sum by (op) (histogram_irate(blockio_latency))',
];
const OF_TASKS = [
  'sum by (comm) (irate(task_cpu_usage[5s]))',
  'sum(rate(task_cpu_usage[10s]))',
  'histogram_quantile(0.999, get_latency)',
];

const folder = new Scratch();
afterAll(() => folder.remove());

/** The oracle gives times as doubles of seconds, and shows the labels that are internal. */
function comparable(all) {
  const shown = ({ labels }) => JSON.stringify([...labels].filter(([key]) => !key.startsWith('__')).sort());
  const keyed = all.map((series) => ({ labels: shown(series), points: series.points }));
  return keyed.sort(
    (a, b) =>
      a.labels.localeCompare(b.labels) || a.points[0][0] - b.points[0][0] || a.points.at(-1)[1] - b.points.at(-1)[1],
  );
}

async function expectSame(file, archive, expression, seconds) {
  const theirs = rezolus('query', archive, expression, ...(seconds ? ['--step', seconds] : [])).series;
  const expected = comparable(theirs.map(({ labels, points }) => ({ labels: Object.entries(labels), points })));
  const { series } = await query({ files: [file], expression, step: seconds && `${seconds}s` });
  const found = comparable(
    series.map(({ labels, points }) => ({
      labels,
      points: points.map(([time, value]) => [Number(time) / 1e9, value]),
    })),
  );
  const shapeOf = ({ labels, points }) => [labels, points.length];
  expect(found.map(shapeOf)).toEqual(expected.map(shapeOf));
  for (const [index, { labels, points }] of found.entries()) {
    // A slope near 0 is the difference of large sums, whose last digits the two round differently.
    const floor = expression.startsWith('deriv') ? Math.max(...points.map(([, value]) => Math.abs(value))) / 1000 : 0;
    const differing = points.flatMap(([time, value], place) => {
      const [ownTime, own] = expected[index].points[place];
      const isSame = Math.abs(time - ownTime) < 1e-6 && Math.abs(value - own) <= 1e-9 * Math.max(Math.abs(own), floor);
      return isSame ? [] : { labels, place, found: [time, value], expected: [ownTime, own] };
    });
    expect(differing.slice(0, 2)).toEqual([]);
  }
}

const LAYOUTS = [
  'demo-cells.dendro',
  'demo-group.dendro',
  'demo-long.dendro',
  'demo-imported.dendro',
  'cachecannon-long.dendro',
  'AB_base.parquet',
];

describe.runIf(samples('.dendro').length > 0).for(LAYOUTS)('%s', (name) => {
  const file = process.env.CAMBIUM_SAMPLES && folder.copy(join(process.env.CAMBIUM_SAMPLES, name));
  const archive = name.endsWith('.parquet') ? folder.path('converted') : file;
  if (file && archive !== file) rezolus('import', file, archive);
  const more = name.startsWith('demo') ? [] : OF_TASKS;

  test.for([...EXPRESSIONS, ...OF_HISTOGRAMS, ...more])('%s', (expression) => expectSame(file, archive, expression));
  test.for([...EXPRESSIONS, ...more.slice(0, 2)])('%s, with a step', (expression) =>
    expectSame(file, archive, expression, [1, 5, 7, 0.5][expression.length % 4]),
  );
});
