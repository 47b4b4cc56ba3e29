import { join } from 'shlex';
import { typedDuration } from '../../common/duration.ts';
import { isoTime } from '../../common/time-format.ts';
import type { Time } from '../../contract/calls.ts';

type Flags = Record<string, string | readonly string[] | boolean | undefined>;

/** The command that does the same as a request, quoted for a POSIX shell. */
export function commandLine(command: string, files: readonly string[], flags: Flags = {}): string {
  const operands = files.map((file) => (file.startsWith('-') ? `./${file}` : file));
  const options = Object.entries(flags).flatMap(([flag, value]) => {
    if (typeof value === 'boolean') return value ? [flag] : [];
    return [value ?? []].flat().flatMap((each) => [flag, each]);
  });
  return join(['cambium', command, ...operands, ...options]);
}

export const timeFlag = (time: Time | undefined): string | undefined =>
  typeof time === 'bigint' ? isoTime(time) : time;

export const durationFlag = (duration: bigint | string | undefined): string | undefined =>
  typeof duration === 'bigint' ? typedDuration(duration) : duration;
