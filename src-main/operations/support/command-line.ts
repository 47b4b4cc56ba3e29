import { join } from 'shlex';
import { typedDuration } from '../../common/duration.ts';
import { isoTime } from '../../common/time-format.ts';
import type { Time } from '../../contract/calls.ts';

type Flags = Record<string, string | readonly string[] | boolean | undefined>;

/**
 * The command that does the same as a request, quoted for a POSIX shell, or on Windows for PowerShell. `names` are the
 * operands after the files.
 */
export function commandLine(
  command: string,
  files: readonly string[],
  flags: Flags = {},
  names: readonly string[] = [],
): string {
  const operands = files.map((file) => (file.startsWith('-') ? `./${file}` : file));
  const options = Object.entries(flags).flatMap(([flag, value]) => {
    if (typeof value === 'boolean') return value ? [flag] : [];
    return [value ?? []].flat().flatMap((each) => [flag, each]);
  });
  const rest = names.some((name) => name.startsWith('-')) ? [...options, '--', ...names] : [...names, ...options];
  const words = ['cambium', command, ...operands, ...rest];
  return process.platform === 'win32' ? words.map(powerShellWord).join(' ') : join(words);
}

/** PowerShell takes curly quotes for straight ones, and splits a bare word such as `-a.b`. */
export const powerShellWord = (word: string): string =>
  /^(--?[a-z][a-z-]*|[a-z.][\w.:\\/=-]*)$/i.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;

export const timeFlag = (time: Time | undefined): string | undefined =>
  typeof time === 'bigint' ? isoTime(time) : time;

export const durationFlag = (duration: bigint | string | undefined): string | undefined =>
  typeof duration === 'bigint' ? typedDuration(duration) : duration;
