// The released dendro and Rezolus crates, and pyarrow, as peers to check against.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { runProgram } from '../support/cli.ts';
import { ROOT } from '../support/files.ts';

export const oracle = (name) => join(process.env.CAMBIUM_ORACLE, `${name}-oracle`);

function mustRun(...command) {
  const { status, stdout, stderr } = runProgram(command.map(String));
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${stdout}${stderr}`);
  return stdout;
}

export const dendro = (...args) => JSON.parse(mustRun(oracle('dendro'), ...args));
export const rezolus = (...args) => JSON.parse(mustRun(oracle('rezolus'), ...args));

export function python(script, ...args) {
  const scripts = ['run_script.py', script].map((name) => join(import.meta.dirname, name));
  return JSON.parse(mustRun(process.env.CAMBIUM_PYTHON, ...scripts, ...args));
}

/** In a live tail of the synthetic archive, Rezolus passes over these values, whose kind is not their column's. */
export const isChangeOfKind = ({ table, kind, name }) =>
  table === 'edge' && kind === 'Gauge' && ['changes_kind', '13'].includes(name);

/** What Rezolus finds in each source, whether or not it is sealed. `from` and `to` are as Cambium has them, with `to` excluded. */
export function series(file, { from = 0n, to = 2n ** 63n } = {}, ...flags) {
  const { sources } = rezolus('series', file, '--from', from, '--to', to - 1n, ...flags);
  return sources.map((source) => ({ ...source, series: source.series.filter((each) => !isChangeOfKind(each)) }));
}

/** What a seal or a copy must not change of a `json/1` archive. */
export function digests(file, ...release) {
  return dendro(...release, 'dump', file).sources.map(({ streams, ...source }) => ({
    ...source,
    streams: Object.entries(streams).map(([name, { decoded, digest, span }]) => ({ name, decoded, digest, span })),
  }));
}

export function samples(extension) {
  const folder = process.env.CAMBIUM_SAMPLES;
  return folder
    ? readdirSync(folder)
        .filter((name) => name.endsWith(extension))
        .map((name) => join(folder, name))
    : [];
}

/** Each as `[name, path]`. */
export const REZOLUS_ARCHIVES = [join(ROOT, 'test/fixtures/rezolus-synth.dendro'), ...samples('.dendro')].map(
  (path) => [basename(path), path],
);

export const RELEASES = [
  ['dendro 0.6.1', []],
  ['dendro 0.2.1', ['--v4']],
];

export function generate(file, release, ...shape) {
  dendro(...release, 'generate', file, '--sources', 2, '--rows', 700, '--commit-rows', 50, '--gap-at', 400, ...shape);
  return file;
}

/** Starts an oracle, and returns once it has printed `lines` lines of progress. */
export async function startOracle(name, lines, ...args) {
  const child = spawn(oracle(name), args.map(String), { stdio: ['pipe', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  const progress = [];
  await new Promise((resolve) =>
    createInterface({ input: child.stderr }).on('line', (line) => progress.push(line) === lines && resolve()),
  );
  return { child, exited, progress };
}

/** Rezolus numbers a histogram's bucket layouts only while an archive holds more than one. */
export const withoutRuns = (sources) =>
  JSON.parse(JSON.stringify(sources, (key, value) => (key === '__run__' ? undefined : value)));
