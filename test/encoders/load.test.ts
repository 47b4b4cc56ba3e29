import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runProgram } from '../support/cli.ts';
import { ROOT } from '../support/files.ts';
import { expect, test } from '../support/unit.ts';

// In plain Node, since the test runner loads modules in its own way.
const LOAD_TWICE = `
  import { renameSync } from 'node:fs';
  import { loadEncoder } from '${pathToFileURL(join(ROOT, 'src-main/encoders/load.ts')).href}';
  const [module, edited] = process.argv.slice(1);
  const before = await loadEncoder(module);
  renameSync(edited, module);
  console.log(before.version, (await loadEncoder(module)).version, (await loadEncoder(module)).version);`;

test.for([
  ['mjs', 'export default'],
  ['cjs', 'module.exports ='],
])('an edited .%s module is loaded again', ([extension, exporting], { scratch }) => {
  const [module, edited] = ['old', 'new'].map((version) =>
    scratch.write(`${version}.${extension}`, `${exporting} { version: '${version}', decode: () => ({}) }`),
  );
  utimesSync(module, 1, 1);
  const { stdout } = runProgram([process.execPath, '--input-type=module', '-e', LOAD_TWICE, module, edited]);
  expect(stdout).toBe('old new new\n');
});
