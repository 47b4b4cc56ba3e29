import picomatch from 'picomatch';
import { getOrAdd } from './collections.ts';
import { CambiumError } from './errors.ts';
import { listed } from './words.ts';

/** Tests names against a glob, in which `*` also matches `/`. A pattern that is one of `existing` means only itself. */
export function matcher(pattern: string, existing: ReadonlySet<string> = new Set()): (name: string) => boolean {
  if (existing.has(pattern) || pattern === '') return (name) => name === pattern;
  const isMatch = picomatch(pattern, { bash: true, dot: true, nonegate: true, windows: false });
  const answers = new Map<string, boolean>();
  return (name) => getOrAdd(answers, name, () => isMatch(name));
}

export function noMatch(noun: string, pattern: string, existing: Iterable<string>): CambiumError {
  const names = [...new Set(existing)];
  const known =
    names.length === 0 ? 'There is none' : `There ${names.length === 1 ? 'is' : 'are'} ${listed(names, 40)}`;
  return new CambiumError('no-match', `No ${noun} matches "${pattern}". ${known}.`);
}
