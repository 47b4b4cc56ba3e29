import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { powerShellWord } from '../../src-main/api/command-line.ts';
import { runProgram } from '../support/cli.ts';
import { ROOT } from '../support/files.ts';
import { expect, test } from '../support/unit.ts';

const AS_OLD_NODE = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "22.9.0" })';

test('on an old Node, the command says what to install, or runs on the one that set-up provides', ({ scratch }) => {
  for (const name of ['bin', 'package.json']) cpSync(join(ROOT, name), scratch.path(name), { recursive: true });
  const run = (...args) =>
    runProgram([process.execPath, '--import', AS_OLD_NODE, scratch.path('bin/cambium.js'), ...args]);
  expect(run()).toMatchObject({ status: 1, stderr: expect.stringMatching(/npm run build/) });
  symlinkSync(join(ROOT, 'dist'), scratch.path('dist'), 'junction');
  expect(run()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Node 22\.9\.0.*needs 22\.18.*Install Node 24/),
  });

  const provided = scratch.path('.toolchain/node', process.platform === 'win32' ? 'node.exe' : 'bin/node');
  mkdirSync(dirname(provided), { recursive: true });
  symlinkSync(process.execPath, provided);
  expect([run('--version').stdout, run('no-such-command').status]).toEqual([expect.stringMatching(/^\d+\.\d+/), 2]);
});

test('a word for PowerShell is quoted unless it is plain', () => {
  const words = ['C:\\runs\\a.dendro', '--from', "it's $(x)", 'a,b', '‘a', '1kb', ''];
  expect(words.map(powerShellWord).join(' ')).toBe("C:\\runs\\a.dendro --from 'it''s $(x)' 'a,b' '‘‘a' '1kb' ''");
});
