// One job is stopped at some moment while another runs, on the same inputs and output.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { evict } from '../../dist/index.js';
import { IS_WINDOWS } from '../support/files.ts';
import { expect, test } from '../support/unit.ts';
import { rowsIn } from './aftermath.ts';
import { recorded } from './archives.ts';
import { CREATING, MOVING, RIVALS } from './rivals.ts';
import { IS_FULL, randomFrom } from './scale.ts';

/** How long the second job gets to itself. It may be waiting for a lock that the stopped one holds. */
const HEAD_START_MILLISECONDS = 1000;

const NAMES = Object.keys(RIVALS);
const PAIRS = IS_FULL
  ? NAMES.flatMap((first) => NAMES.map((second) => [first, second]))
  : [
      ['move from a', 'move from b'],
      ['trim a', 'move from b'],
      ['move from a', 'copy b'],
      ['combine a and b', 'import'],
      ['compact a', 'move from a'],
      ['move from a', 'restore a'],
    ];

async function ready(folder, name) {
  const child = spawn(process.execPath, [`${import.meta.dirname}/race-process.ts`, name], {
    cwd: folder,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  await lines.next();
  async function run() {
    child.stdin.end('go\n');
    const [{ value }] = await Promise.all([lines.next(), closed]);
    return { name, ...JSON.parse(value) };
  }
  return { child, run };
}

/** Until a job has begun to build its output, and so has looked at what has that name. */
async function untilBuilding(folder, ending) {
  const watcher = watch(folder);
  await Promise.race([
    ending,
    new Promise((resolve) => watcher.on('change', (_, name) => name[0] === '.' && resolve())),
  ]);
  watcher.close();
}

async function race(folder, names, stopAfter) {
  const [first, second] = await Promise.all(names.map((name) => ready(folder, name)));
  const endings = [first.run()];
  await (stopAfter === undefined ? untilBuilding(folder, endings[0]) : pause(stopAfter));
  first.child.kill('SIGSTOP');
  endings.push(second.run());
  await Promise.race([endings[1], pause(HEAD_START_MILLISECONDS)]);
  first.child.kill('SIGCONT');
  return Promise.all(endings);
}

async function rowsByFile(folder) {
  const held = {};
  for (const name of ['a', 'b', 'earlier', 'out']) {
    const file = join(folder, name);
    held[name] = existsSync(file) && statSync(file).size > 0 ? await rowsIn(file) : [];
  }
  return held;
}

async function prepare(folder) {
  mkdirSync(folder);
  for (const host of ['a', 'b']) await recorded(join(folder, host), { hosts: [host], rounds: 8 });
  await evict({ files: [join(folder, 'a')], cold: join(folder, 'earlier'), before: 201n });
  writeFileSync(join(folder, 'table.csv'), 't,n\n1,1\n2,2\n');
}

test.skipIf(IS_WINDOWS).for(PAIRS)('%s, against %s, loses no row and no output', async (names, { scratch }) => {
  const [start, work] = [scratch.path('start'), scratch.path('work')];
  await prepare(start);
  const before = Object.values(await rowsByFile(start)).flat();
  const fresh = () => {
    rmSync(work, { recursive: true, force: true });
    cpSync(start, work, { recursive: true });
    return work;
  };
  const { milliseconds } = await (await ready(fresh(), names[0])).run();
  const [random, rounds] = [randomFrom(names.join()), IS_FULL ? 6 : 2];

  for (let round = 0; round < rounds; round++) {
    fresh();
    // For a cold archive, an empty file counts as a free name.
    if (round % 3 !== 2 && names.some((name) => name in MOVING)) writeFileSync(join(work, 'out'), '');
    const endings = await race(work, names, round === 0 ? undefined : random() * milliseconds);
    const held = await rowsByFile(work);
    const [all, done] = [new Set(Object.values(held).flat()), endings.filter(({ kind }) => kind === undefined)];
    expect({
      endings,
      someIsDone: done.length > 0,
      crashed: endings.filter(({ kind }) => kind === 'internal'),
      lost: before.filter((row) => !all.has(row)).length,
      replaced: done.filter(({ name, rows }) => name in { ...CREATING, ...MOVING } && rows > held.out.length),
      createdTwice: done.filter(({ name }) => name in CREATING).length > 1,
      litter: readdirSync(work).filter((name) => name.startsWith('.')),
    }).toEqual({ endings, someIsDone: true, crashed: [], lost: 0, replaced: [], createdTwice: false, litter: [] });
  }
});
