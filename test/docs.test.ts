// Runs the manual's examples against the built package. A comment after `console.log(…)` is what that must print.

import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import ts from 'typescript';
import { runProgram } from './support/cli.ts';
import { ROOT } from './support/files.ts';
import { expect, test } from './support/unit.ts';

test.for(['library.md', 'recording.md', 'following.md', 'signing.md'])(
  'the examples of %s print what they say, and let their process end',
  (page, { scratch }) => {
    mkdirSync(scratch.path('node_modules'));
    symlinkSync(ROOT, scratch.path('node_modules/cambium'), 'junction');
    const examples = [...readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(/```js\n([^]*?)```/g)];
    expect(examples.length).toBeGreaterThan(1);

    for (const [, example] of examples) {
      // Node 22 has no `await using`.
      const { outputText } = ts.transpileModule(example, { compilerOptions: { target: 'es2024', module: 'esnext' } });
      const [, moduleName] = /^\/\/ (\S+\.mjs)\n/.exec(example) ?? [];
      const script = scratch.write(moduleName ?? 'example.mjs', outputText);
      const { status, stdout, stderr } = runProgram([process.execPath, script], { cwd: scratch.folder });
      const promised = [...example.matchAll(/console\.log\(.*; \/\/ (.*\n)/g)].map(([, line]) => line).join('');
      expect({ status, stderr, stdout: stripVTControlCharacters(stdout) }).toEqual({
        status: 0,
        stderr: '',
        stdout: promised,
      });
    }
  },
);

test("the library's types compile strictly in a consumer's project", ({ scratch }) => {
  mkdirSync(scratch.path('node_modules'));
  symlinkSync(ROOT, scratch.path('node_modules/cambium'), 'junction');
  const file = scratch.write(
    'use.mts',
    "import * as cambium from 'cambium'; (await cambium.openReader('a')).probe(1, 's');",
  );
  const options = {
    strict: true,
    noEmit: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.NodeNext,
    types: ['node'],
    typeRoots: [join(ROOT, 'node_modules/@types')],
  };
  const problems = ts.getPreEmitDiagnostics(ts.createProgram([file], options));
  expect(problems.map(({ file: place, messageText }) => [place?.fileName, messageText])).toEqual([]);
});
