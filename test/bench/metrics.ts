// Times questions about metrics, which need the real recordings.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { oracle } from '../interop/oracles.ts';
import { CAMBIUM } from '../support/cli.ts';
import { Scratch } from '../support/files.ts';
import { measureNode, medians, printHeading, printRow, timed } from './measure.ts';
import { measureOverview } from './window.ts';
import { copyWorkload } from './workloads.ts';

const QUESTIONS = {
  'A summed rate': 'sum(irate(cpu_usage[5s]))',
  'A percentile': 'histogram_quantile(0.99, scheduler_runqueue_latency)',
};

const recording = (scratch, name) => scratch.copy(join(process.env.CAMBIUM_SAMPLES, name));
const measureCommand = (scratch, ...args) => measureNode(scratch, CAMBIUM[1], ...args).slice(0, 2);

export async function measureQueries() {
  printHeading(
    '`query`',
    'Seconds',
    'Rezolus',
    'Memory, MB',
    'Ten times `wide`: seconds',
    'MB',
    'Its first tenth: seconds',
    'MB',
  );
  for (const [name, expression] of Object.entries(QUESTIONS)) {
    const [seconds, megabytes, theirs, ...larger] = await medians((scratch) => {
      const [wide, tenfold] = ['wide', 'wide-tenfold'].map((workload) => copyWorkload(scratch, workload));
      return [
        ...measureCommand(scratch, 'query', wide, expression, '--json'),
        timed(scratch, [oracle('rezolus'), 'query', wide, expression]).seconds,
        ...measureCommand(scratch, 'query', tenfold, expression, '--json'),
        ...measureCommand(scratch, 'query', tenfold, expression, '--json', '--to', 'start+160m'),
      ];
    });
    const figures = larger.map((figure, place) => figure.toFixed(place % 2 === 0 ? 1 : 0));
    printRow(name, seconds.toFixed(1), theirs.toFixed(1), megabytes.toFixed(0), ...figures);
  }
}

const EXPORTS = {
  'A summed rate': ['--query', `cpu=${QUESTIONS['A summed rate']}`],
  'Answers for everything': ['--everything'],
  // All of the larger archive would take about 100 GB of text.
  'OpenMetrics of the CPU metrics and a histogram': [
    ...['--format', 'openmetrics', '--column', 'cpu_*', '--column', 'scheduler_runqueue_latency'],
  ],
  'A Rezolus recording': ['--format', 'rezolus'],
};

/** One run each. Memory must not grow with the archive. */
export function measureSeriesExports() {
  printHeading('`export` of `wide`', 'Seconds', 'Memory, MB', 'Ten times `wide`: seconds', 'MB');
  const scratch = new Scratch();
  const files = ['wide', 'wide-tenfold'].map((workload) => copyWorkload(scratch, workload));
  for (const [name, flags] of Object.entries(EXPORTS)) {
    const figures = files.flatMap((file) => {
      const [seconds, megabytes] = measureCommand(scratch, 'export', file, '-o', 'out', ...flags);
      rmSync(scratch.path('out'), { recursive: true });
      return [seconds.toFixed(1), megabytes.toFixed(0)];
    });
    printRow(name, ...figures);
  }
  scratch.remove();
}

export async function measureComparisons() {
  printHeading('`compare`', 'Seconds', 'Memory, MB');
  const pairs = {
    'The real pair': (scratch) => ['AB_base.parquet', 'AB_level.parquet'].map((name) => recording(scratch, name)),
    'Five minutes of `wide`, twice': (scratch) => [
      copyWorkload(scratch, 'wide'),
      '--baseline',
      '..start+5m',
      '--against',
      'end-5m..end',
    ],
    'Fifty minutes, twice': (scratch) => [
      copyWorkload(scratch, 'wide'),
      '--baseline',
      '..start+50m',
      '--against',
      'end-50m..end',
    ],
  };
  for (const [name, operandsIn] of Object.entries(pairs)) {
    const [seconds, megabytes] = await medians((scratch) => measureCommand(scratch, 'compare', ...operandsIn(scratch)));
    printRow(name, seconds.toFixed(1), megabytes.toFixed(0));
  }
}

export async function measureOverviews() {
  printHeading('Overview of', 'Drawn, ms', 'Slowest zoom, ms', 'Memory, MB');
  for (const name of ['cachecannon-long.dendro', 'AB_base.parquet', 'wide']) {
    const figures = await medians((scratch) =>
      measureOverview(scratch, name === 'wide' ? copyWorkload(scratch, name) : recording(scratch, name)),
    );
    printRow(`\`${name}\``, ...figures.map((figure) => figure.toFixed(0)));
  }
}
