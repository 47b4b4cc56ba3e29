// Thinning and maintaining, when they are killed, run twice at once, or meet a full disk.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { describe } from 'vitest';
import { restore, verify } from '../../dist/index.js';
import { CAMBIUM, canMount, OWN_MOUNTS, runProgram } from '../support/cli.ts';
import { brokenPromises, KINDS, samplesIn, steadyRecording } from '../support/thinning.ts';
import { expect, test } from '../support/unit.ts';
import { IS_FULL, randomFrom } from './scale.ts';

const MINUTE = 60_000_000_000n;
/** `a` is old enough to be thinned, and most of `b` is old enough to go. */
const STARTS = { a: [1.5e9], b: [0, 1.5e9] };

const THIN = ['thin', 'a', '--every', '1m'];
const JOBS = {
  thin: [...THIN, '--yes'],
  'thin with a cold archive': [...THIN, '--cold', 'a.cold.dendro'],
  maintain: ['maintain', '.', '--thin-after', '1d', '--every', '1m', '--keep', '15000d', '--cold', 'cold'],
};

async function prepare(scratch) {
  mkdirSync(scratch.path('start'));
  const originals = {};
  for (const [name, starts] of Object.entries(STARTS)) {
    const minutes = starts.flatMap((start) => Array.from({ length: 10 }, (_, minute) => start + 60 * minute));
    originals[name] = await samplesIn(await steadyRecording(scratch, `start/${name}`, minutes));
  }
  return originals;
}

function fresh(scratch) {
  rmSync(scratch.path('work'), { recursive: true, force: true });
  cpSync(scratch.path('start'), scratch.path('work'), { recursive: true });
  return scratch.path('work');
}

function start(folder, args, home) {
  const env = { ...process.env, CAMBIUM_HOME: join(folder, '..', home ?? 'home') };
  const child = spawn(CAMBIUM[0], [CAMBIUM[1], ...args], { cwd: folder, env, stdio: 'ignore' });
  return { child, status: once(child, 'close').then(([status]) => status) };
}

/** Until it first opens an archive, so that a kill does not fall in Node's start. */
async function untilAtWork(folder, { status }) {
  const watcher = watch(folder);
  await Promise.race([once(watcher, 'change'), status]);
  watcher.close();
}

/** The archives are sound, the job can be finished, and then no sample is lost but those that it was to delete. */
async function expectNothingLost(folder, args, originals) {
  for (const name of Object.keys(originals))
    expect(await verify({ file: join(folder, name), deep: true })).toMatchObject({ sound: true });
  expect(await start(folder, args).status).toBe(0);
  expect((await samplesIn(join(folder, 'a')))[0].length).toBeLessThan(20);
  for (const [name, original] of Object.entries(originals)) {
    const file = join(folder, name);
    const cold = ['.', 'cold'].map((each) => join(folder, each, `${name}.cold.dendro`)).find(existsSync);
    if (cold) await restore({ file, cold });
    const samples = await samplesIn(file);
    if (args.includes('--cold')) expect(samples).toEqual(original);
    else expect(KINDS.flatMap((kind, at) => brokenPromises(kind, original[at], samples[at], MINUTE))).toEqual([]);
  }
}

describe.for(Object.entries(JOBS))('%s', ([name, args]) => {
  test('loses nothing to a kill at any moment', async ({ scratch }) => {
    const originals = await prepare(scratch);
    const rehearsal = start(fresh(scratch), args);
    await untilAtWork(scratch.path('work'), rehearsal);
    const began = performance.now();
    await rehearsal.status;
    const [milliseconds, random] = [performance.now() - began, randomFrom(name)];
    for (let round = 0; round < (IS_FULL ? 40 : 2); round++) {
      const folder = fresh(scratch);
      const job = start(folder, args);
      await untilAtWork(folder, job);
      await pause(Math.sqrt(random()) * milliseconds);
      job.child.kill('SIGKILL');
      await job.status;
      await expectNothingLost(folder, args, originals);
    }
  });

  // Two users' runs do not take turns, as one user's do.
  test('loses nothing when two users run it at once', async ({ scratch }) => {
    const originals = await prepare(scratch);
    for (let round = 0; round < (IS_FULL ? 10 : 1); round++) {
      const folder = fresh(scratch);
      await Promise.all(['home', 'other'].map((home) => start(folder, args, home).status));
      await expectNothingLost(folder, args, originals);
    }
  });

  test.runIf(canMount)('loses nothing on a full disk, and names the cause', async ({ scratch }) => {
    const originals = await prepare(scratch);
    mkdirSync(scratch.path('disk'));
    const script = `
      mount -t tmpfs -o size=4m none disk && cp -r start disk/work && head -c $FREE /dev/zero > disk/spare || exit 9
      cat /dev/zero > disk/ballast 2> /dev/null; rm disk/spare
      (cd disk/work && "$@"); status=$?
      rm -rf work; cp -r disk/work work; exit $status`;
    const kilobytes = IS_FULL ? Array.from({ length: 40 }, (_, step) => 12 * step) : [0, 100];
    for (const free of kilobytes) {
      const env = { ...process.env, FREE: String(1024 * free), CAMBIUM_HOME: scratch.path('home') };
      const command = [...OWN_MOUNTS, 'sh', '-c', script, 'sh', ...CAMBIUM, ...args];
      const { status, stdout, stderr } = runProgram(command, { cwd: scratch.folder, env });
      if (status !== 0 || free === 0) expect(stdout + stderr).toMatch(/disk.* full|free space/);
      await expectNothingLost(scratch.path('work'), args, originals);
    }
  });
});

test("one user's runs take turns, so both succeed", async ({ scratch }) => {
  const originals = await prepare(scratch);
  const folder = fresh(scratch);
  expect(await Promise.all([1, 2].map(() => start(folder, JOBS.maintain).status))).toEqual([0, 0]);
  await expectNothingLost(folder, JOBS.maintain, originals);
});
