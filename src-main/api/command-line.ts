// The command that does the same as a request, quoted for a POSIX shell, or on Windows for PowerShell.

import { join } from 'shlex';
import { system } from '../archive/system.ts';
import { typedDuration } from '../common/duration.ts';
import { isoTime } from '../common/time-format.ts';
import { duration } from '../contract/fields.ts';
import { type Flag, flagsOf } from '../contract/flags.ts';
import { type Operation, OPERATIONS } from '../contract/operations.ts';

type Scalar = string | number | bigint;
type Value = Scalar | boolean | string[] | Map<string, string> | undefined;

export function commandLine(operation: Operation, request: object, encoders: readonly string[]): string {
  const { command, request: schema, takesEncoders } = OPERATIONS[operation];
  const wordsFor = (flag: Flag): string[] => {
    const holder: unknown = flag.group === undefined ? request : Reflect.get(request, flag.group);
    return wordsOf(flag, (holder as Record<string, Value> | undefined)?.[flag.field]);
  };
  const { operands = [], flags = [] } = Object.groupBy(flagsOf(schema), ({ name }) => (name ? 'flags' : 'operands'));
  const [files = [], ...others] = operands.map(wordsFor);
  const [name, ...names] = 'action' in command ? [command.name, command.action, ...others.flat()] : [operation];
  const options = [
    ...flags.flatMap(wordsFor),
    ...(takesEncoders ? encoders : []).flatMap((each) => ['--encoder', each]),
  ];
  const rest = names.some((each) => each.startsWith('-')) ? [...options, '--', ...names] : [...names, ...options];
  const words = ['cambium', name, ...files.map((file) => (file.startsWith('-') ? `./${file}` : file)), ...rest];
  return system.shell === 'powershell' ? words.map(powerShellWord).join(' ') : join(words);
}

function wordsOf({ name, schema, implied, spell }: Flag, value: Value): string[] {
  if (value === undefined || value === false || value === implied) return [];
  if (spell) return spell(value as never);
  const flag = name === undefined ? [] : [name];
  if (value === true) return flag;
  const textOf = (each: Scalar): string =>
    typeof each !== 'bigint' ? String(each) : schema === duration ? typedDuration(each) : isoTime(each);
  const values = value instanceof Map ? [...value].map((pair) => pair.join('=')) : [value].flat();
  return values.flatMap((each) => [...flag, textOf(each)]);
}

/** PowerShell takes curly quotes for straight ones, and splits a bare word such as `-a.b`. */
export const powerShellWord = (word: string): string =>
  /^(--?[a-z][a-z-]*|[a-z.][\w.:\\/=-]*)$/i.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
