// Flags that several commands share.

import { Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import type { Selection } from '../contract/calls.ts';
import { COMMON_FLAGS } from '../contract/flags.ts';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const repeatable = <Flags extends string>(
  flags: Flags,
  description: string,
): Option<Flags, undefined, undefined, string[]> => new Option(flags, `${description} (repeatable)`).argParser(collect);

export const source = repeatable(...COMMON_FLAGS.sources);
export const stream = repeatable(...COMMON_FLAGS.streams);
export const column = repeatable(...COMMON_FLAGS.columns);
export const encoder = repeatable(...COMMON_FLAGS.encoders);
export const recursive = new Option(...COMMON_FLAGS.recursive);
export const from = new Option(...COMMON_FLAGS.from);
export const to = new Option(...COMMON_FLAGS.to);
export const start = new Option('--start <where>', 'earliest (the default), latest, or a time');
export const dryRun = new Option('--dry-run', 'show the plan, and change nothing');
export const yes = new Option('-y, --yes', 'go ahead without asking');
export const schema = new Option(...COMMON_FLAGS.schema).argParser((text): 4 | 5 => {
  if (text === '4' || text === '5') return text === '4' ? 4 : 5;
  throw new InvalidArgumentError('It must be 4 or 5.');
});

export const labels = <Flags extends string>(
  flags: Flags,
  description: string,
): Option<Flags, undefined, undefined, Map<string, string>> =>
  new Option(flags, `${description} (repeatable)`).argParser((text, earlier: Map<string, string> | undefined) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (key === undefined || value === undefined) throw new InvalidArgumentError('Write it as KEY=VALUE.');
    return new Map(earlier).set(key, value);
  });

export function count(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

export function selectionOf(flags: { source?: string[]; stream?: string[] }): Selection {
  return { sources: flags.source, streams: flags.stream };
}

export const withExample = (bare: Command, example: string): Command =>
  bare.addHelpText('after', `\nExample:\n  cambium ${bare.name()} ${example}`);

export function command(name: string, description: string, example: string): Command<[], { json?: true }> {
  return withExample(new Command(name), example).description(description).option('--json', 'print one JSON value');
}
