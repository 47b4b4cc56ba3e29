import { chmodSync, chownSync, rmSync } from 'node:fs';
import { describe } from 'vitest';
import { CAMBIUM, canDropPrivileges, runProgram, UNPRIVILEGED } from '../support/cli.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { expect, test } from '../support/unit.ts';

const asUser = (...args) => runProgram([...UNPRIVILEGED, ...CAMBIUM, ...args]);
const liveRows = (file) => JSON.parse(asUser('info', file, '--json').stdout).sources[0].streams[0].liveRows;

const PROTECTIONS = [
  ['in a read-only folder', (scratch) => chmodSync(scratch.folder, 0o555), /read-only folder/],
  ['write-protected', (_, file) => chmodSync(file, 0o444), /write-protected/],
  ...(process.getuid?.() === 0
    ? [["another user's", (_, file) => chownSync(file, 65534, 65534), /another user's/]]
    : []),
];

describe.runIf(canDropPrivileges).for(PROTECTIONS)('an archive that is %s', ([, protect, cause]) => {
  test.for([
    ['closed', () => undefined, 10],
    ['crashed', (file) => crash(file, 7), 17],
    ['crashed, with its -shm lost', async (file) => rmSync(`${await crash(file, 7)}-shm`), 17],
  ])('and %s is read whole, and cannot be changed', async ([, prepare, rows], { scratch }) => {
    const file = scratch.fixture('json-v5');
    await prepare(file);
    protect(scratch, file);
    const before = scratch.state();

    expect(liveRows(file)).toBe(rows);
    expect(asUser('seal', file)).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
    expect(scratch.state()).toEqual(before);
  });

  test('and live shows its newest rows', async ({ scratch }) => {
    const file = scratch.fixture('json-v5');
    const recorder = await startRecorder(file);
    await recorder.append(3);
    protect(scratch, file);
    expect(liveRows(file)).toBe(13);
    await recorder.kill();
  });
});

test.runIf(canDropPrivileges)('an unreadable archive, and a read-only output folder, are named', ({ scratch }) => {
  const file = scratch.fixture('json-v5');
  chmodSync(scratch.folder, 0o555);
  expect(asUser('copy', file, '-o', scratch.path('copy')).stderr).toMatch(/folder .* is read-only/);
  chmodSync(file, 0);
  expect(asUser('info', file)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Access to json-v5.dendro was denied/),
  });
});
