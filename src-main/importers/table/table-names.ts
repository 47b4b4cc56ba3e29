// Names the tables of CSV files. Those with the same columns share a name, in whatever order each file has them.

import type { RowFile } from './row-file.ts';

export class TableNames {
  readonly #taken: Set<string>;
  /** By the input's name and the columns. */
  readonly #known = new Map<string, string>();

  /** Takes the inputs' names, which no later table may get. */
  constructor(inputs: readonly string[]) {
    this.#taken = new Set(inputs);
  }

  /** For one file's tables. The first that has a header gets the input's own name. */
  of(input: string, tables: readonly RowFile[]): string[] {
    const keyOf = ({ columns }: RowFile): string => JSON.stringify([input, ...columns]);
    const main =
      tables.find((table) => this.#known.get(keyOf(table)) === input) ??
      tables.find(({ layout }) => layout?.header) ??
      tables[0];
    return tables.map((table) => {
      const name = this.#known.get(keyOf(table)) ?? (table === main ? input : this.#next(input));
      this.#known.set(keyOf(table), name);
      return name;
    });
  }

  #next(input: string): string {
    let number = 2;
    while (this.#taken.has(`${input}-${number}`)) number++;
    this.#taken.add(`${input}-${number}`);
    return `${input}-${number}`;
  }
}
