import { closest, distance } from 'fastest-levenshtein';
import { CambiumError } from '../errors.ts';
import type { Place } from './expression.ts';

/** A fault at one place in an expression. Whoever has the text turns it into an error. */
export class Misplaced extends Error {
  readonly place: Place;

  constructor(message: string, { from, to }: Place) {
    super(message);
    this.place = { from, to };
  }
}

/** Runs `work`, and shows the place of any such fault under its line of the text. */
export function pointingInto<Value>(text: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Misplaced)) throw error;
    const { from, to } = error.place;
    const start = text.slice(0, from).lastIndexOf('\n') + 1;
    const [line = ''] = text.slice(start).replaceAll('\t', ' ').split('\n', 1);
    const marks = ' '.repeat(from - start) + '^'.repeat(Math.max(1, Math.min(to, start + line.length) - from));
    throw new CambiumError('query', `${error.message}\n${line}\n${marks}`);
  }
}

/** A name that is a slip of the hand away, if there is one. */
export function nearName(typed: string, names: readonly string[]): string | undefined {
  const found = names.length > 0 ? closest(typed, names) : undefined;
  return found !== undefined && distance(typed, found) <= Math.max(1, typed.length / 3) ? found : undefined;
}

/** ` Did you mean …?`, with the nearest of the names, however far that is. */
export function suggestion(typed: string, names: readonly string[]): string {
  const containing = names.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
  const [shortest] = containing.sort((a, b) => a.length - b.length);
  return names.length > 0 ? ` Did you mean ${nearName(typed, names) ?? shortest ?? closest(typed, names)}?` : '';
}
