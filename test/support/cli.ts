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

/** The commands that `cambium --help` lists, by their heading. */
export function commandGroups() {
  const sections = runProgram([...CAMBIUM, '--help']).stdout.matchAll(/^(\S.*):\n((?: {2}.*\n)+)/gm);
  return Object.fromEntries(
    [...sections]
      .filter(([, heading]) => heading !== 'Options')
      .map(([, heading, lines]) => [heading, lines.match(/(?<=^ {2})[a-z-]+/gm)]),
  );
}

export const commandNames = () =>
  Object.values(commandGroups())
    .flat()
    .filter((name) => name !== 'help');
