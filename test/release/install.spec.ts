// Installs the package as its users do, outside the checkout. The git URL gives what is committed.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runProgram } from '../support/cli.ts';
import { ROOT } from '../support/files.ts';
import { expect, test } from '../window/app.ts';
import { recording } from './recording.ts';

function succeed(cwd, ...command) {
  const env = { ...process.env, CAMBIUM_HOME: join(cwd, 'home') };
  const { status, stdout, stderr } = runProgram(command, {
    cwd,
    env,
    shell: process.platform === 'win32' && command[0].startsWith('np'),
  });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

const PACKAGES = {
  'a packed tarball': (folder) =>
    join(folder, succeed(ROOT, 'npm', 'pack', '--silent', '--pack-destination', folder).trim()),
  'a git URL': () => `git+${pathToFileURL(ROOT).href}`,
};

const PROGRAM = `
  import { checkSignature, type SignatureCheck, sql } from 'cambium';
  const check: SignatureCheck = await checkSignature({ file: 'out' });
  // @ts-expect-error: the types are real
  void (() => sql({ file: 1 }));
  console.log(check.state, String((await sql({ file: 'run.dendro', query: 'SELECT 6 * 7' })).rows[0]));`;

for (const [name, locate] of Object.entries(PACKAGES)) {
  test(`${name} gives a working command and a typed library, without the window's dependencies`, ({ scratch }) => {
    const inProject = (...command) => succeed(scratch.folder, ...command);
    scratch.write('package.json', '{"type": "module"}');
    inProject('npm', 'install', '--no-audit', '--no-fund', locate(scratch.folder), '@types/node@24');
    expect(
      readdirSync(scratch.path('node_modules')).filter((each) => /electron|svelte|codemirror|uplot|vite/.test(each)),
    ).toEqual([]);

    recording(scratch);
    const cambium = (...args) => JSON.parse(inProject('npx', '--no', 'cambium', ...args, '--json'));
    expect(cambium('seal', 'run.dendro').rows).toBeGreaterThan(0);
    const { rows } = cambium('export', 'run.dendro', '-o', 'out', '--sign');
    const { files } = JSON.parse(readFileSync(scratch.path('out/manifest.json'), 'utf8'));
    expect([files.length > 0, files.reduce((total, file) => total + file.rows, 0)]).toEqual([true, rows]);

    cambium('sample', '-o', 'sample.dendro');
    const { series } = cambium('query', 'sample.dendro', 'histogram_quantile(0.99, cache_latency)', '--summary');
    expect(series.map(({ source }) => source)).toEqual(['cache-01', 'cache-02']);
    const { changes } = cambium('compare', 'sample.dendro', '--against', 'start+38m..start+43m');
    expect(changes[0].metric).toBe('blockio_latency');

    scratch.write('program.ts', PROGRAM);
    const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
    inProject(
      process.execPath,
      compiler,
      '--strict',
      '--target',
      'esnext',
      '--module',
      'nodenext',
      '--types',
      'node',
      'program.ts',
    );
    expect(inProject(process.execPath, 'program.js')).toBe('unchanged 42\n');
  });
}
