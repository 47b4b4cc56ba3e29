// Runs each operation again and again on a small disk, which another file fills at a random moment. Prints the verdicts.
// Arguments: a folder in which `disk` is that disk, and the number of rounds.

import { cpSync, mkdirSync, readdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { judge, stateOf } from './aftermath.ts';
import { OPERATIONS, rehearse, runIn } from './operations.ts';
import { randomFrom } from './scale.ts';

const [folder, rounds] = process.argv.slice(2);
const [work, ballast] = ['work', 'ballast'].map((file) => join(folder, 'disk', file));

function reset(start) {
  for (const path of [work, ballast]) rmSync(path, { recursive: true, force: true });
  mkdirSync(work);
  cpSync(start, work, { recursive: true });
}

function fill(leaving) {
  const { bavail, bsize } = statfsSync(work);
  try {
    writeFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - leaving)));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
}

async function* verdictsOf(name) {
  mkdirSync(join(folder, name));
  const folders = await rehearse(join(folder, name), name);
  const [before, after] = [await stateOf(folders.before, name), await stateOf(folders.after, name)];
  const random = randomFrom(name);
  reset(folders.before);
  const started = performance.now();
  await runIn(work, name);
  const milliseconds = performance.now() - started;

  for (let round = 0; round < Number(rounds); round++) {
    reset(folders.before);
    const filling = pause(random() ** 2 * milliseconds).then(() => fill(Math.floor(random() ** 3 * 1_000_000)));
    const failure = await runIn(work, name).then(
      () => undefined,
      (error) => error,
    );
    await filling;
    const verdict = judge(await stateOf(work, name), before, after);
    const litter = readdirSync(work).find((file) => file.startsWith('.'));
    if (failure && !/disk.* full/.test(failure.message)) yield `it failed with: ${failure.message}`;
    else if (!failure && verdict !== 'done') yield `it reported success, but: ${verdict}`;
    else yield litter ? `it left ${litter}` : verdict;
  }
}

const verdicts = {};
for (const name of Object.keys(OPERATIONS)) verdicts[name] = await Array.fromAsync(verdictsOf(name));
console.log(JSON.stringify(verdicts));
