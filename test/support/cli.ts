import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from './files.ts';

export const CAMBIUM = [process.execPath, join(ROOT, 'dist/cli/main.js')];

export function runProgram([program, ...args], options = {}) {
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 30, ...options });
  return { status, stdout, stderr };
}

const works = (command) => runProgram([...command, 'true']).status === 0;

const isRoot = process.getuid?.() === 0;
/** Makes a command obey file permissions, which root otherwise ignores. */
export const UNPRIVILEGED = isRoot ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search,-fowner,-chown'] : [];
export const canDropPrivileges = process.platform !== 'win32' && works(UNPRIVILEGED);

/** Gives a command a mount table of its own, in which it can make a small disk. */
export const OWN_MOUNTS = ['unshare', '--map-root-user', '--mount'];
export const canMount = works(OWN_MOUNTS);

export const commandNames = () =>
  runProgram([...CAMBIUM, '--help'])
    .stdout.replace(/^[^]*Commands:/, '')
    .match(/(?<=^ {2})[a-z-]+/gm)
    .filter((name) => name !== 'help');
