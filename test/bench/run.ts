// Prints the tables of docs/performance.md, or those named as arguments. Each figure is the median of three runs, on a fresh copy.

import { join } from 'node:path';
import { dendro } from '../interop/oracles.ts';
import { CAMBIUM } from '../support/cli.ts';
import { ROOT, Scratch } from '../support/files.ts';
import { measureGrowth, measureMaintenance, measureThinning } from './fleet.ts';
import { measureFollowing } from './following.ts';
import { compareJobs, measureCompaction, measureLarge, measureScaling, measureStarting } from './jobs.ts';
import { measureNode, medians, printHeading, printRow, timed } from './measure.ts';
import { measureComparisons, measureOverviews, measureQueries, measureSeriesExports } from './metrics.ts';
import { measureLooking, measureOpening } from './window.ts';
import { copyWorkload, SHAPES, WORKLOADS, writeTable } from './workloads.ts';

process.env.CAMBIUM_HOME = join(ROOT, '.toolchain/bench-home');

const APPENDS = {
  'A tenth of `big`': SHAPES.big.replace('1000000', '100000'),
  '`tail`': SHAPES.tail,
  '20,000 commits of 3 rows': '--rows 20000',
};

const measureCommand = (scratch, args) => measureNode(scratch, CAMBIUM[1], ...args);

const measureAppend = (scratch, shape) =>
  measureNode(scratch, join(import.meta.dirname, 'append.ts'), 'ours', ...shape.split(' '));

function measureUpstreamAppend(scratch, shape) {
  const started = performance.now();
  dendro('generate', scratch.path('theirs'), ...shape.split(' '));
  return (performance.now() - started) / 1000;
}

const tables = {
  async window() {
    const [welcome, timeline] = await medians(measureOpening);
    console.log('| Window | Seconds |\n| --- | --- |');
    console.log(`| From launch to the welcome screen | ${welcome.toFixed(1)} |`);
    console.log(`| From choosing \`many\` to its drawn timeline | ${timeline.toFixed(1)} |`);
  },

  async looking() {
    console.log(
      '| Workload | First rows, ms | Longest task: page, ms | Main thread, ms | Memory, MB |\n| --- | --- | --- | --- | --- |',
    );
    for (const name of WORKLOADS.filter((each) => each !== 'tail')) {
      const figures = await medians((scratch) => measureLooking(scratch, name));
      console.log(`| \`${name}\` | ${figures.map((figure) => figure.toFixed(0)).join(' | ')} |`);
    }
  },

  ...(WORKLOADS.includes('wide') && {
    query: measureQueries,
    overview: measureOverviews,
    compare: measureComparisons,
    'export-series': measureSeriesExports,
  }),
  jobs: compareJobs,
  starting: measureStarting,
  scale: measureScaling,
  large: measureLarge,
  compaction: measureCompaction,
  following: measureFollowing,
  growth: measureGrowth,
  maintain: measureMaintenance,
  ...(WORKLOADS.includes('wide') && { thin: measureThinning }),

  async signing() {
    const [hashing, ...figures] = await medians((scratch) => {
      copyWorkload(scratch, 'big');
      const commands = ['sign', 'check-signature'].map((name) => measureCommand(scratch, [name, 'big']).slice(0, 2));
      return [timed(scratch, ['sha256sum', 'big']).seconds, ...commands.flat()];
    });
    printHeading('On `big`', 'Seconds', 'Times `sha256sum`', 'Memory, MB');
    for (const name of ['`sign`', '`check-signature`']) {
      const [seconds, megabytes] = figures.splice(0, 2);
      printRow(name, seconds.toFixed(1), (seconds / hashing).toFixed(1), megabytes.toFixed(0));
    }
  },

  async append() {
    console.log('| Appending | Seconds | dendro, seconds | Peak memory, MB |\n| --- | --- | --- | --- |');
    for (const [name, shape] of Object.entries(APPENDS)) {
      const [ours, megabytes, theirs] = await medians((scratch) => [
        ...measureAppend(scratch, shape).slice(0, 2),
        measureUpstreamAppend(scratch, shape),
      ]);
      console.log(`| ${name} | ${ours.toFixed(1)} | ${theirs.toFixed(1)} | ${megabytes.toFixed(0)} |`);
    }
  },

  async import() {
    printHeading('3 million rows', 'Seconds', 'DuckDB, seconds', 'Times as long', 'Peak memory, MB');
    const inputs = new Scratch();
    for (const [name, order] of ['csv', 'jsonl'].flatMap((name) =>
      ['in order', 'shuffled'].map((order) => [name, order]),
    )) {
      const file = inputs.path(`rows.${name}`);
      writeTable(file, 3e6, order === 'shuffled');
      const [ours, megabytes, theirs] = await medians((scratch) => [
        ...measureCommand(scratch, ['import', file, '-o', 'out']).slice(0, 2),
        measureNode(scratch, join(import.meta.dirname, 'plain-duckdb.ts'), file)[0],
      ]);
      printRow(
        `${name}, ${order}`,
        ...[ours, theirs, ours / theirs].map((figure) => figure.toFixed(1)),
        megabytes.toFixed(0),
      );
    }
    inputs.remove();
  },

  /** One run. */
  'large-import'() {
    const scratch = new Scratch();
    writeTable(scratch.path('rows.csv'), 50e6, true);
    const [seconds, megabytes] = measureCommand(scratch, ['import', 'rows.csv', '-o', 'out']);
    console.log(
      `50 million shuffled rows of CSV: ${seconds.toFixed(0)} seconds, and ${megabytes.toFixed(0)} MB at the peak.`,
    );
    scratch.remove();
  },

  /** One run each. */
  memory() {
    console.log('| Rows appended and sealed | Peak memory, MB |\n| --- | --- |');
    for (const millions of [1, 10]) {
      const scratch = new Scratch();
      const shape = `--streams 4 --rows ${millions * 250_000} --segment-rows 10000 --commit-rows 1000 --caller-every 0`;
      console.log(`| ${millions} million | ${measureAppend(scratch, shape)[1].toFixed(0)} |`);
      scratch.remove();
    }
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(tables)) {
  await tables[name]();
  console.log();
}
