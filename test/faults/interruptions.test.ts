import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, describe } from 'vitest';
import { canMount, OWN_MOUNTS, runProgram } from '../support/cli.ts';
import { expect, test } from '../support/unit.ts';
import { judge, SAFE, stateOf } from './aftermath.ts';
import { OPERATIONS, rehearse } from './operations.ts';
import { IS_FULL, printTable, randomFrom } from './scale.ts';

const NAMES = Object.keys(OPERATIONS);

/** Returns the milliseconds that it took, unless it was killed first. */
async function runUntil(folder, name, killAfter) {
  const child = spawn(process.execPath, [`${import.meta.dirname}/operation-process.ts`, folder, name], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  await lines.next();
  const took = await (killAfter === undefined ? lines.next() : pause(killAfter));
  if (killAfter !== undefined) child.kill('SIGKILL');
  await closed;
  return Number(took?.value);
}

function tally(title) {
  const rows = [];
  afterAll(() => {
    printTable([title, 'Runs', ...SAFE], rows);
    // Faults that all came too early, or too late, would prove nothing.
    const straddling = rows.filter(([, runs, notBegun]) => notBegun > 0 && notBegun < runs);
    if (IS_FULL) expect(straddling.length).toBeGreaterThan(rows.length / 2);
  });
  return (name, verdicts) => {
    rows.push([name, verdicts.length, ...SAFE.map((safe) => verdicts.filter((verdict) => verdict === safe).length)]);
    expect(
      verdicts.filter((verdict) => !SAFE.includes(verdict)),
      name,
    ).toEqual([]);
  };
}

describe('killed at a random moment', () => {
  const record = tally('Killed');
  test.for(NAMES)('%s loses no row and leaves nothing half made', async (name, { scratch }) => {
    // The first run is timed in a process of its own, since those that are killed start as cold.
    let milliseconds;
    const folders = await rehearse(
      scratch.folder,
      name,
      async (folder) => (milliseconds = await runUntil(folder, name)),
    );
    const [before, after] = [await stateOf(folders.before, name), await stateOf(folders.after, name)];
    const [work, random] = [scratch.path('work'), randomFrom(name)];
    const fresh = () => {
      rmSync(work, { recursive: true, force: true });
      cpSync(folders.before, work, { recursive: true });
      return work;
    };

    const verdicts = [];
    while (verdicts.length < (IS_FULL ? 50 : 2)) {
      // Writing comes last, so the later moments are the likelier.
      await runUntil(fresh(), name, Math.sqrt(random()) * milliseconds);
      verdicts.push(judge(await stateOf(work, name), before, after));
    }
    record(name, verdicts);
  });
});

describe.runIf(canMount)('on a disk that fills at a random moment', () => {
  const record = tally('Disk full');
  test('no operation loses a row or leaves anything half made, and each names the cause', ({ scratch }) => {
    mkdirSync(scratch.path('disk'));
    const command = [
      process.execPath,
      `${import.meta.dirname}/full-disk-process.ts`,
      scratch.folder,
      IS_FULL ? '50' : '6',
    ];
    const script = 'mount -t tmpfs -o size=8m none disk && "$@"';
    const { status, stdout, stderr } = runProgram([...OWN_MOUNTS, 'sh', '-c', script, 'sh', ...command], {
      cwd: scratch.folder,
    });
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    const verdicts = JSON.parse(stdout);
    for (const name of NAMES) record(name, verdicts[name]);
  });
});
