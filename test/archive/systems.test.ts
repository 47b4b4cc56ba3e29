// Each system's branch, run on Linux against real recorders. `other-system.js` stands in for the system's own calls.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { CAMBIUM, canDropPrivileges, runProgram, UNPRIVILEGED } from '../support/cli.ts';
import { ROOT } from '../support/files.ts';
import { crash, startRecorder } from '../support/recorder.ts';
import { column, execute } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

const isLinux = process.platform === 'linux';

const environmentOf = (system) => ({
  ...process.env,
  CAMBIUM_TEST_SYSTEM: system,
  NODE_OPTIONS: `--import=${JSON.stringify(join(ROOT, 'test/support/other-system.js'))}`,
});
const on = (system, ...args) => runProgram([...CAMBIUM, ...args], { env: environmentOf(system), input: '{"a":1}\n' });
const json = (system, ...args) => JSON.parse(on(system, ...args, '--json').stdout);

/** Runs `body` with the built library as `cambium` and the recorder's helpers, and returns what it returns. */
function inLibrary(system, scratch, body) {
  const script = scratch.write(
    'script.mjs',
    `import * as cambium from ${JSON.stringify(join(ROOT, 'dist/index.js'))};
     import { startRecorder } from ${JSON.stringify(join(ROOT, 'test/support/recorder.ts'))};
     const file = ${JSON.stringify(scratch.path('json-v5.dendro'))};
     const inUse = async () => (await cambium.info({ file })).inUse;
     console.log(JSON.stringify(await (async () => { ${body} })()));`,
  );
  const { stdout, stderr } = runProgram([process.execPath, script], { env: environmentOf(system) });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

function unfinished(scratch, name) {
  const file = scratch.fixture('json-v5', name);
  execute(file, 'UPDATE sources SET complete = 0');
  return file;
}

async function whileFlocked(file, work) {
  const theirs = spawn('flock', ['-x', `${file}-lock`, 'sh', '-c', 'echo held; cat']);
  await once(theirs.stdout, 'data');
  try {
    work();
  } finally {
    theirs.stdin.end();
    await once(theirs, 'exit');
  }
}

describe.runIf(isLinux).for([
  ['darwin', true],
  ['win32', true],
  ['linux-without-proc', null],
])('on %s', ([system, seen]) => {
  test('an idle recorder is not taken for a crashed one, and is left undisturbed', async ({ scratch }) => {
    const file = unfinished(scratch);
    const recorder = await startRecorder(file);
    await recorder.append(5);
    const before = scratch.state();

    expect(json(system, 'info', file).inUse).toBe(seen);
    expect(on(system, 'info', file).stdout).not.toContain('recover');
    for (const mode of ['--dry-run', '--yes'])
      expect(json(system, 'maintain', scratch.folder, '--keep', '1s', '--remove-empty', mode).archives).toMatchObject([
        { outcome: 'skipped', reason: 'live' },
      ]);
    for (const job of ['seal', 'recover']) expect(on(system, job, file).stderr).toMatch(/in use/);
    expect(on(system, 'sample', '-o', file, '--force').stderr).toMatch(/in use/);
    expect(scratch.state()).toEqual(before);

    await recorder.append(2);
    await recorder.finish();
    expect(scratch.names()).toEqual(['json-v5.dendro']);
    expect(column(file, "SELECT count(*) FROM wal WHERE source_id = 1 AND stream = 'sensor/00'")).toEqual([17n]);
  });

  test('looking changes neither a closed archive nor a crashed one', async ({ scratch }) => {
    const files = [scratch.fixture('json-v4'), await crash(unfinished(scratch), 5)];
    const before = scratch.state();
    expect(json(system, 'info', ...files).map(({ inUse }) => inUse)).toEqual([seen && false, seen && false]);
    expect(json(system, 'maintain', scratch.folder, '--dry-run').archives[1].outcome).toBe(seen ? 'done' : 'skipped');
    expect(scratch.state()).toEqual(before);
  });
});

describe.runIf(isLinux).for(['darwin', 'win32'])('on %s', (system) => {
  test("this process's own readers are not taken for another program", async ({ scratch }) => {
    await crash(unfinished(scratch), 5);
    const answers = inLibrary(
      system,
      scratch,
      `const reader = await cambium.openReader(file);
       const alone = await Promise.all(Array.from({ length: 20 }, inUse));
       const recorder = await startRecorder(file);
       await recorder.append(1);
       const underReader = await inUse();
       await reader.close();
       const live = await inUse();
       await recorder.kill();
       return [[...new Set(alone)], underReader, live, await inUse()];`,
    );
    expect(answers).toEqual([[false], null, true, false]);
  });

  test('a thread that dies over a live archive does not keep it in use', ({ scratch }) => {
    unfinished(scratch);
    const answers = inLibrary(
      system,
      scratch,
      `const { beginUse } = await import(${JSON.stringify(join(ROOT, 'src-main/archive/sidecars.ts'))});
       const recorder = await startRecorder(file);
       await recorder.append(1);
       beginUse(file);
       const live = await inUse();
       await recorder.kill();
       return [live, (await cambium.planSeal({ file })).blocked?.kind ?? null];`,
    );
    expect(answers).toEqual([true, null]);
  });

  test('files are published, replaced, exported and removed, and nothing is left behind', async ({ scratch }) => {
    const file = await crash(unfinished(scratch), 5);
    const [copy, out] = [scratch.path('copy.dendro'), scratch.path('out')];
    mkdirSync(out);
    for (const args of [
      ['copy', file, '-o', copy],
      ['copy', file, '-o', copy, '--force'],
      ['export', copy, '-o', out],
      ['export', copy, '-o', out, '--force'],
      ['record', copy, '--stream', 's', '--label', 'host=new'],
    ])
      expect(on(system, ...args)).toMatchObject({ status: 0, stderr: '' });
    const { archives } = json(system, 'maintain', scratch.folder, '--keep', '1ms', '--remove-empty', '--yes');
    expect(archives).toMatchObject([{ outcome: 'removed' }, { outcome: 'removed' }]);
    expect(scratch.names()).toEqual(['out']);
  });
});

describe.runIf(isLinux)('on Windows', () => {
  test.runIf(canDropPrivileges).for(['folder', 'file'])(
    'an archive is read where only an access list protects its %s',
    (kind, { scratch }) => {
      const file = scratch.fixture('json-v5');
      chmodSync(kind === 'file' ? file : scratch.folder, 0o555);
      const before = scratch.state();
      const asUser = (command) =>
        runProgram([...UNPRIVILEGED, ...CAMBIUM, command, file], { env: environmentOf('win32') });
      expect(asUser('info')).toMatchObject({ status: 0 });
      expect(asUser('seal').stderr).toMatch(/read-only.*Save a copy/);
      expect(scratch.state()).toEqual(before);
    },
  );

  test('wildcards stand for files, and command lines are for PowerShell', ({ scratch }) => {
    const files = ["it's.dendro", 'two.dendro'].map((name) => scratch.fixture('json-v5', name));
    expect(json('win32', 'info', scratch.path('*.dendro')).map(({ file }) => file)).toEqual(files);
    expect(on('win32', 'info', scratch.path('*.rez')).stderr).toMatch(/No file matches/);
    expect(json('win32', 'seal', files[0], '--dry-run').command).toContain("it''s");
  });
});

test.runIf(isLinux).for(['win32', 'linux-without-flock'])(
  "on %s, a newer dendro's lock keeps a writer out",
  async (system, { scratch }) => {
    const file = scratch.fixture('json-v5');
    const before = readFileSync(file);
    await whileFlocked(file, () =>
      expect(on(system, 'record', file, '--stream', 's', '--label', 'host=new').stderr).toMatch(
        /another writer is recording/,
      ),
    );
    expect(readFileSync(file).equals(before)).toBe(true);
  },
);

test.runIf(isLinux)('a writer says so when it cannot take that lock', ({ scratch }) => {
  expect(on('linux-without-flock', 'record', scratch.path('a.dendro'), '--stream', 's')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("Without util-linux's flock program"),
  });
});
