// The archives that the benchmarks use, made once and kept.

import { appendFileSync, copyFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dendro, python, rezolus } from '../interop/oracles.ts';
import { ROOT } from '../support/files.ts';

const CACHE = join(ROOT, '.toolchain/workloads');

export const SHAPES = {
  big: '--streams 4 --rows 1000000 --columns 16 --segment-rows 10000 --commit-rows 1000',
  many: '--streams 50 --rows 30000 --segment-rows 30 --commit-rows 30 --caller-every 1000',
  tail: '--streams 1 --rows 500000 --columns 8 --segment-rows 0 --commit-rows 1000 --leave-tail',
};

/** For seeing how time and memory grow. */
const TENTHS = Object.fromEntries(
  Object.entries(SHAPES).map(([name, shape]) => [`${name}-tenth`, shape.replace(/(--rows \d+)0/, '$1')]),
);

const recording = join(process.env.CAMBIUM_SAMPLES ?? '', 'cachecannon.parquet');

/** `wide` and `wider` are made from a real recording, so they exist only where that does. */
export const WORKLOADS = [...Object.keys(SHAPES), ...(existsSync(recording) ? ['wide'] : [])];

function make(name, file) {
  const shape = SHAPES[name] ?? TENTHS[name];
  if (shape) return dendro('generate', file, ...shape.split(' '));
  rezolus('import', recording, file);
  return python('../bench/repeat_segments.py', file, { wide: 32, wider: 48, 'wide-tenfold': 320 }[name]);
}

/** Five columns, with the rows in time order or shuffled. */
export function writeTable(path, rows, isShuffled) {
  const [BATCH, isCsv] = [100_000, path.endsWith('.csv')];
  writeFileSync(path, isCsv ? 'time,host,ms,bytes,ok\n' : '');
  for (let start = 0; start < rows; start += BATCH) {
    const lines = Array.from({ length: BATCH }, (_, index) => {
      const row = start + index;
      const values = {
        time: new Date(1_776_444_600_000 + 10 * (isShuffled ? (row * 1_000_003) % rows : row)).toISOString(),
        host: `host-${row % 20}`,
        ms: ((row * 48_271) % 99_991) / 100,
        bytes: (row * 69_621) % 999_983,
        ok: row % 7 === 0,
      };
      return `${isCsv ? Object.values(values).join() : JSON.stringify(values)}\n`;
    });
    appendFileSync(path, lines.join(''));
  }
}

/** Returns the path of a fresh copy. */
export function copyWorkload(scratch, name, copy = name) {
  const [file, partial] = [join(CACHE, name), join(CACHE, 'partial')];
  if (!existsSync(file)) {
    console.error(`Generating ${name}, once. This takes minutes.`);
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    make(name, join(partial, name));
    renameSync(join(partial, name), file);
  }
  copyFileSync(file, scratch.path(copy));
  return scratch.path(copy);
}
