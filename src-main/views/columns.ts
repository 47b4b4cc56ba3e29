// Chooses columns by the names that people know them by.

import type { Field } from '@uwdata/flechette';
import type { Encoder } from '../encoders/encoder.ts';
import { matcher, noMatch } from './patterns.ts';

export class ColumnChoice {
  readonly #tests: Map<string, (name: string) => boolean>;
  /** Every name that a column could have been chosen by. */
  readonly #considered = new Set<string>();

  private constructor(patterns: readonly string[]) {
    this.#tests = new Map(patterns.map((pattern) => [pattern, matcher(pattern)]));
  }

  /** Undefined where there is no pattern, and so every column is wanted. */
  static of(patterns: readonly string[] = []): ColumnChoice | undefined {
    return patterns.length > 0 ? new ColumnChoice(patterns) : undefined;
  }

  get hasSeenAny(): boolean {
    return this.#considered.size > 0;
  }

  /** The fields that match, with those that must go with them. None if none matches. */
  choose(fields: readonly Field[], encoder: Encoder | undefined): Set<Field> {
    const isWanted = (field: Field): boolean => {
      const names = encoder?.namesOf?.(field) ?? [field.name];
      for (const name of names) this.#considered.add(name);
      return this.#tests.values().some((matches) => names.some(matches));
    };
    const chosen = new Set(fields.filter(isWanted));
    return chosen.union(new Set(chosen.size > 0 ? encoder?.companionsOf(chosen, fields) : []));
  }

  /** Call it once every stream has been seen. */
  requireMatches(): void {
    const names = [...this.#considered];
    const [unmatched] = [...this.#tests].find(([, matches]) => !names.some(matches)) ?? [];
    if (unmatched === undefined) return;
    // Names that people chose say more than labels, or than those that a recorder numbered.
    const isObscure = (name: string): number => Number(/^[\d:]|=/.test(name));
    throw noMatch(
      'column',
      unmatched,
      names.sort((a, b) => isObscure(a) - isObscure(b)),
    );
  }
}
