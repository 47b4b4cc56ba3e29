import { basename } from 'node:path';
import { samples } from '../interop/oracles.ts';
import { runProgram } from '../support/cli.ts';
import { expect, test } from '../support/unit.ts';
import { withDeletions } from './archives.ts';
import { IS_FULL, printTable } from './scale.ts';

/** Unlike a limit on address space, this lets WebAssembly reserve what it never uses. */
const CAP = runProgram(['prlimit', '--version']).status === 0 ? ['prlimit', '--data=2000000000'] : [];

/** For each copy. It only catches a hang. */
const HANG_MILLISECONDS = 20_000;

const sum = (trials, figure) => trials.reduce((total, trial) => total + trial[figure], 0);

test('damaged copies are each salvaged, with a true account, or refused', async ({ scratch }) => {
  const made = [
    await withDeletions(scratch.path('generated-4')),
    await withDeletions(scratch.path('generated-5'), { schema: 5 }),
    ...['json-v5', 'foreign-encoder', 'rezolus-synth'].map((name) => scratch.fixture(name)),
  ];
  const archives = [
    ...made.map((file) => [file, IS_FULL ? 200 : 16]),
    ...samples('.dendro').map((file) => [file, IS_FULL ? 40 : 0]),
  ];
  const trials = archives.flatMap(([archive, copies], index) => {
    if (copies === 0) return [];
    const seeds = [index * 1000, index * 1000 + copies - 1].map(String);
    const { status, stdout, stderr } = runProgram(
      [...CAP, process.execPath, `${import.meta.dirname}/damage-process.ts`, archive, ...seeds],
      { timeout: copies * HANG_MILLISECONDS, killSignal: 'SIGKILL' },
    );
    expect.soft({ archive, status, stderr }).toEqual({ archive, status: 0, stderr: '' });
    return stdout
      .trim()
      .split('\n')
      .map((line) => ({ archive: basename(archive), ...JSON.parse(line) }));
  });

  printTable(
    ['Damage', 'Copies', 'Nothing found', 'Reported', 'Refused', 'Intact rows', 'Saved', 'Deleted records revived'],
    [...Map.groupBy(trials, ({ kind }) => kind)].map(([kind, own]) => [
      kind,
      own.length,
      ...['done', 'incomplete', 'refused'].map((outcome) => own.filter((trial) => trial.outcome === outcome).length),
      ...['intact', 'saved', 'revived'].map((figure) => sum(own, figure).toLocaleString('en-US')),
    ]),
  );
  expect(trials.filter(({ problems }) => problems.length > 0)).toEqual([]);
});
