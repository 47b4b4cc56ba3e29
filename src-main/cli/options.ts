// Flags that several commands share.

import { Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import type { Selection } from '../contract/calls.ts';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const repeatable = <Flags extends string>(
  flags: Flags,
  description: string,
): Option<Flags, undefined, undefined, string[]> => new Option(flags, `${description} (repeatable)`).argParser(collect);

export const source = repeatable('--source <source>', 'only this source: KEY=VALUE, its uuid or its name');
export const stream = repeatable('--stream <glob>', 'only these streams; SOURCE::GLOB for one source');
export const column = repeatable(
  '--column <glob>',
  'only these columns, by stored name, metric, LABEL=VALUE or METRIC{LABEL=VALUE}',
);
export const prefer = repeatable('--prefer <file>', 'where copies of a source disagree, believe this one');
export const from = new Option('--from <time>', 'from this time on, such as 2026-04-17T16:50:00 or end-10m');
export const to = new Option('--to <time>', 'up to this time, which is excluded');
export const start = new Option('--start <where>', 'earliest (the default), latest, or a time');
export const dryRun = new Option('--dry-run', 'show the plan, and change nothing');
export const sign = new Option('--sign', 'sign the result, and so add this step to its chain of signed receipts');
export const acceptChanges = new Option(
  '--accept-changes',
  'sign even if an earlier signature no longer holds; every later check says so',
);
export const yes = new Option('-y, --yes', 'go ahead without asking');
export const ignoreConsumers = new Option('--ignore-consumers', 'remove rows that a consumer has yet to read too');
export const force = new Option('--force', 'replace the output if it exists');
export const output = new Option('-o, --output <file>', 'the new archive').makeOptionMandatory();

export const encoder = repeatable('--encoder <file>', 'a module that encodes rows which Cambium has no encoder for');
export const schema = new Option('--schema <version>', "a new archive's schema: 4, or 5 to hold documents").argParser(
  (text): 4 | 5 => {
    if (text === '4' || text === '5') return text === '4' ? 4 : 5;
    throw new InvalidArgumentError('It must be 4 or 5.');
  },
);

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
