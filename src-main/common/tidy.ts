// A tidy table of series has a row for each point, and a column for each label.

import { claimName } from './words.ts';

interface Labelled {
  labels: ReadonlyMap<string, string>;
}

export const labelKeysIn = (all: readonly Labelled[]): string[] =>
  [...new Set(all.flatMap(({ labels }) => [...labels.keys()]))].sort();

/** The labels' columns lie between `before` and `after`, and give way to those names. */
export function tidyColumns(
  all: readonly Labelled[],
  before: readonly string[],
  after: readonly string[],
): { names: string[]; labelCells: (series: Labelled) => (string | null)[] } {
  const [keys, fixed] = [labelKeysIn(all), [...before, ...after]];
  const taken = new Set([...fixed, ...keys]);
  return {
    names: [...before, ...keys.map((key) => (fixed.includes(key) ? claimName(`label_${key}`, taken) : key)), ...after],
    labelCells: ({ labels }) => keys.map((key) => labels.get(key) ?? null),
  };
}
