// The `--where` flags: a row needs one of the values that are given for each key.

import { cellText } from '../common/cell-text.ts';
import { getOrAdd } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import type { FollowedRow } from '../contract/following.ts';

export class Conditions {
  readonly #values = new Map<string, Set<string>>();
  #unseen: Set<string> | undefined;

  constructor(flags: readonly string[]) {
    for (const flag of flags) {
      // A key such as `cpu_usage{state=user}` may hold an equals sign itself.
      const [, key, value] = /^((?:\{.*?\}|[^=])+?)=(.*)$/s.exec(flag) ?? [];
      if (key === undefined || value === undefined) throw new CambiumError('usage', 'Write --where as KEY=VALUE.');
      getOrAdd(this.#values, key, () => new Set()).add(value);
    }
  }

  get keys(): string[] {
    return [...this.#values.keys()];
  }

  /** Those that none of the rows so far has had, and so are probably mistyped. */
  get unseenKeys(): string[] {
    return [...(this.#unseen ?? [])];
  }

  matches(row: FollowedRow): boolean {
    const unseen = (this.#unseen ??= new Set(this.keys));
    for (const key of unseen) if (Object.hasOwn(row, key)) unseen.delete(key);
    return this.#values
      .entries()
      .every(([key, values]) => Object.hasOwn(row, key) && values.has(cellText(row[key] ?? null)));
  }
}
