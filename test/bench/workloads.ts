// The archives that the benchmarks use, made once and kept.

import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { dendro, python, rezolus } from '../interop/oracles.ts';
import { ROOT } from '../support/files.ts';

const CACHE = join(ROOT, '.toolchain/workloads');

export const SHAPES = {
  big: '--streams 4 --rows 1000000 --columns 16 --segment-rows 10000 --commit-rows 1000',
  many: '--streams 50 --rows 30000 --segment-rows 30 --commit-rows 30 --caller-every 1000',
  tail: '--streams 1 --rows 500000 --columns 8 --segment-rows 0 --commit-rows 1000 --leave-tail',
};

const recording = join(process.env.CAMBIUM_SAMPLES ?? '', 'cachecannon.parquet');

/** `wide` is made from a real recording, so it exists only where that does. */
export const WORKLOADS = [...Object.keys(SHAPES), ...(existsSync(recording) ? ['wide'] : [])];

function make(name, file) {
  if (name in SHAPES) return dendro('generate', file, ...SHAPES[name].split(' '));
  rezolus('import', recording, file);
  return python('../bench/repeat_segments.py', file, 32);
}

/** Returns the path of a fresh copy. */
export function copyWorkload(scratch, name) {
  const [file, partial] = [join(CACHE, name), join(CACHE, 'partial')];
  if (!existsSync(file)) {
    console.error(`Generating ${name}, once. This takes minutes.`);
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    make(name, join(partial, name));
    renameSync(join(partial, name), file);
  }
  copyFileSync(file, scratch.path(name));
  return scratch.path(name);
}
