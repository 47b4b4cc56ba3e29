import { mkdirSync, readFileSync } from 'node:fs';
import { describe } from 'vitest';
import { CAMBIUM, canMount, OWN_MOUNTS, runProgram } from '../support/cli.ts';
import { append, contents, emptyArchive } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

/** Runs a command in a folder that holds `a.dendro` and has `freeKiB` left. What it leaves there is copied to `after`. */
function onSmallDisk(scratch, file, freeKiB, ...args) {
  for (const folder of ['disk', 'after']) mkdirSync(scratch.path(folder));
  const size = Math.ceil(readFileSync(file).length / 1024) + freeKiB;
  const script = `mount -t tmpfs -o size=${size}k none disk && cp "$0" disk/a.dendro && cd disk && "$@"
                  status=$?; cp -r . ../after; ls -A >&2; exit $status`;
  return runProgram([...OWN_MOUNTS, 'sh', '-c', script, file, ...CAMBIUM, ...args], { cwd: scratch.folder });
}

/** Its rows do not compress, so that sealing or exporting them needs real space. */
function noisyArchive(scratch) {
  const file = emptyArchive(scratch);
  append(
    file,
    'noise',
    Array.from({ length: 20_000 }, (_, ts) => [ts, `{"a":${Math.sin(ts)},"b":${Math.cos(ts)}}`]),
  );
  return file;
}

describe.runIf(canMount)('on a full disk', () => {
  test('an archive can still be read', ({ scratch }) => {
    const { status, stdout, stderr } = onSmallDisk(scratch, scratch.fixture('json-v5'), 0, 'info', 'a.dendro');
    expect({ status, stderr }).toEqual({ status: 0, stderr: 'a.dendro\n' });
    expect(stdout).toContain('400 rows');
  });

  test.for([
    ['seal', 'a.dendro'],
    ['copy', 'a.dendro', '-o', 'b.dendro'],
    ['combine', 'a.dendro', '-o', 'b.dendro'],
    ['export', 'a.dendro', '-o', 'out'],
  ])('%s names the cause, loses nothing and leaves nothing', (args, { scratch }) => {
    const file = noisyArchive(scratch);
    const { status, stderr } = onSmallDisk(scratch, file, 128, ...args);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^cambium: The disk that holds .* full.* Nothing was changed\.\na\.dendro\n$/);
    expect(contents(scratch.path('after/a.dendro'))).toEqual(contents(file));
  });
});
