// Prints the tables of docs/performance.md, or those named as arguments. Each figure is the median of three runs, on a fresh copy.

import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { dendro } from '../interop/oracles.ts';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { ROOT, Scratch } from '../support/files.ts';
import { launch } from '../window/app.ts';

const RUNS = 3;
const CACHE = join(ROOT, '.toolchain/workloads');

const WORKLOADS = {
  big: '--streams 4 --rows 1000000 --columns 16 --segment-rows 10000 --commit-rows 1000',
  many: '--streams 50 --rows 30000 --segment-rows 30 --commit-rows 30 --caller-every 1000',
  tail: '--streams 1 --rows 500000 --columns 8 --segment-rows 0 --commit-rows 1000 --leave-tail',
};

const APPENDS = {
  'A tenth of `big`': WORKLOADS.big.replace('1000000', '100000'),
  '`tail`': WORKLOADS.tail,
  '20,000 commits of 3 rows': '--rows 20000',
};

const COMMANDS = [
  'info many',
  'export big -o out',
  'export many -o out',
  'combine big many -o out',
  'copy big -o out',
  'trim big -o out --from start+250000500ms --to start+750000500ms',
  'compact many',
  'seal tail',
  'evict big --keep 500000s --yes',
];

function workload(name) {
  const file = join(CACHE, name);
  if (!existsSync(file)) {
    console.error(`Generating ${name}, once. This takes minutes.`);
    rmSync(join(CACHE, 'partial'), { recursive: true, force: true });
    mkdirSync(join(CACHE, 'partial'), { recursive: true });
    dendro('generate', join(CACHE, 'partial', name), ...WORKLOADS[name].split(' '));
    renameSync(join(CACHE, 'partial', name), file);
  }
  return file;
}

async function medians(measure) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    const scratch = new Scratch();
    runs.push(await measure(scratch));
    scratch.remove();
  }
  return runs[0].map((_, figure) => runs.map((run) => run[figure]).sort((a, b) => a - b)[RUNS >> 1]);
}

function measureNode(scratch, ...args) {
  const probe = pathToFileURL(join(import.meta.dirname, 'peak-memory.ts')).href;
  const started = performance.now();
  const { status, stderr } = runProgram([process.execPath, '--import', probe, ...args], { cwd: scratch.folder });
  if (status !== 0) throw new Error(stderr);
  return [(performance.now() - started) / 1000, (Number(/peak (\d+)/.exec(stderr)[1]) * 1024) / 1e6];
}

function measureCommand(scratch, args) {
  for (const name of args.filter((word) => word in WORKLOADS)) copyFileSync(workload(name), scratch.path(name));
  return measureNode(scratch, CAMBIUM[1], ...args);
}

const measureAppend = (scratch, shape) =>
  measureNode(scratch, join(import.meta.dirname, 'append.ts'), 'ours', ...shape.split(' '));

function measureUpstreamAppend(scratch, shape) {
  const started = performance.now();
  dendro('generate', scratch.path('theirs'), ...shape.split(' '));
  return (performance.now() - started) / 1000;
}

async function measureWindow(scratch) {
  copyFileSync(workload('many'), scratch.path('many'));
  const started = performance.now();
  const { app, page, answerDialogs } = await launch(scratch.path('home'));
  const open = page.getByRole('button', { name: 'Open archive…' });
  await open.waitFor();
  const welcomed = performance.now();
  await answerDialogs(scratch.path('many'));

  const chosen = performance.now();
  await open.click();
  await page.waitForFunction(() => globalThis.document.querySelector('canvas')?.width > 100);
  const drawn = performance.now();
  await app.close();
  return [(welcomed - started) / 1000, (drawn - chosen) / 1000];
}

const tables = {
  async window() {
    const [welcome, timeline] = await medians(measureWindow);
    console.log('| Window | Seconds |\n| --- | --- |');
    console.log(`| From launch to the welcome screen | ${welcome.toFixed(1)} |`);
    console.log(`| From choosing \`many\` to its drawn timeline | ${timeline.toFixed(1)} |`);
  },

  async commands() {
    console.log('| Command | Seconds | Peak memory, MB |\n| --- | --- | --- |');
    for (const command of COMMANDS) {
      const [seconds, megabytes] = await medians((scratch) => measureCommand(scratch, command.split(' ')));
      console.log(`| \`${command}\` | ${seconds.toFixed(1)} | ${megabytes.toFixed(0)} |`);
    }
  },

  async append() {
    console.log('| Appending | Seconds | dendro, seconds | Peak memory, MB |\n| --- | --- | --- | --- |');
    for (const [name, shape] of Object.entries(APPENDS)) {
      const [ours, megabytes, theirs] = await medians((scratch) => [
        ...measureAppend(scratch, shape),
        measureUpstreamAppend(scratch, shape),
      ]);
      console.log(`| ${name} | ${ours.toFixed(1)} | ${theirs.toFixed(1)} | ${megabytes.toFixed(0)} |`);
    }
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
