// Chooses columns by the names that people know them by.

import type { Field } from '@uwdata/flechette';
import { matcher, noMatch } from '../common/patterns.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { Schema } from './schema.ts';

/** A series as an export names it, such as `cpu_usage{id=0,state=user}`, with any ending that the export adds. */
const SERIES = /^([^{]+)\{(.+=.*)\}(?::\w+)?(?:#\d+)?$/s;

/** Whether a column that has these names is wanted. */
type Test = (names: readonly string[]) => boolean;

function byName(pattern: string): Test {
  const matches = matcher(pattern);
  return (names) => names.includes(pattern) || names.some(matches);
}

/** A series must have the metric and every label given, and may have more. */
function testOf(pattern: string): Test {
  const whole = byName(pattern);
  const [, metric, labels] = SERIES.exec(pattern) ?? [];
  if (metric === undefined || labels === undefined) return whole;
  const pairs = labels.split(/,\s*(?=[^,=]+=)/).map((pair) => pair.replace(/="(.*)"$/s, '=$1'));
  const parts = [metric, ...pairs].map(byName);
  return (names) => whole(names) || parts.every((test) => test(names));
}

export class ColumnChoice {
  readonly #tests: Map<string, Test>;
  readonly #matched = new Set<string>();
  /** Every name that a column could have been chosen by. */
  readonly #considered = new Set<string>();

  private constructor(patterns: readonly string[]) {
    this.#tests = new Map(patterns.map((pattern) => [pattern, testOf(pattern)]));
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
      const matching = [...this.#tests].filter(([, test]) => test(names));
      for (const [pattern] of matching) this.#matched.add(pattern);
      return matching.length > 0;
    };
    const chosen = new Set(fields.filter(isWanted));
    return chosen.union(new Set(chosen.size > 0 ? encoder?.companionsOf(chosen, fields) : []));
  }

  narrow({ columns }: Schema): Schema {
    const chosen = [...Map.groupBy(columns, ({ encoder }) => encoder)].flatMap(([encoder, own]) => [
      ...this.choose(
        own.map(({ field }) => field),
        encoder,
      ),
    ]);
    const kept = new Set(chosen);
    return new Schema(columns.filter(({ field }) => kept.has(field)));
  }

  /** Call it once every stream has been seen. */
  requireMatches(): void {
    const unmatched = this.#tests.keys().find((pattern) => !this.#matched.has(pattern));
    if (unmatched === undefined) return;
    // Names that people chose say more than labels, or than those that a recorder numbered.
    const isObscure = (name: string): number => Number(/^[\d:]|=/.test(name));
    throw noMatch(
      'column',
      unmatched,
      [...this.#considered].sort((a, b) => isObscure(a) - isObscure(b)),
    );
  }
}
