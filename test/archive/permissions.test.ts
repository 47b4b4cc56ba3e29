import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, rmSync, utimesSync, watch } from 'node:fs';
import { describe } from 'vitest';
import { CAMBIUM, canDropPrivileges, runProgram, UNPRIVILEGED } from '../support/cli.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { append, emptyArchive, numbered } from '../support/sql.ts';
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
    expect(asUser('copy', file, '-o', file, '--force').status).toBe(1);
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

test.runIf(canDropPrivileges)(
  'an export that reads without a lock starts again if its input changes',
  async ({ scratch }) => {
    const file = emptyArchive(scratch);
    append(file, 's', numbered(0, 100_000));
    chmodSync(file, 0o444);
    const attempts = new Set();
    const watcher = watch(scratch.folder, (_, name) => {
      if (name.startsWith('.cambium-') && attempts.add(name).size === 1) utimesSync(file, 1, 1);
    });
    const [program, ...args] = [...UNPRIVILEGED, ...CAMBIUM, 'export', file, '-o', scratch.path('out')];
    const [status] = await once(spawn(program, args), 'exit');
    watcher.close();
    expect({ status, attempts: attempts.size, names: scratch.names() }).toEqual({
      status: 0,
      attempts: 2,
      names: ['made.dendro', 'out'],
    });
  },
);

test.runIf(canDropPrivileges)('an earlier export that cannot be replaced stays whole', ({ scratch }) => {
  const args = ['export', scratch.fixture('json-v5'), '-o', scratch.path('out'), '--force'];
  mkdirSync(scratch.path('out'));
  asUser(...args);
  chmodSync(scratch.path('out/web-02'), 0o555);
  const before = scratch.state();
  expect(asUser(...args)).toMatchObject({ status: 1, stderr: expect.stringMatching(/web-02 is read-only/) });
  expect(scratch.state()).toEqual(before);
  chmodSync(scratch.path('out/web-02'), 0o755);
});
