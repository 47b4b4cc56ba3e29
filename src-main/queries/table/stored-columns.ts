// The stored columns of some streams, as those of one table.

import { unusedName } from '../../common/words.ts';
import type { ColumnInfo } from '../../contract/tables.ts';
import type { Column } from './outline.ts';

export class StoredColumns {
  readonly all: ColumnInfo[] = [];
  readonly #places = new Map<string, number>();
  readonly #bySchema = new Map<readonly Column[], number[]>();
  readonly #taken = new Set<string>();
  readonly #fold: (name: string) => string;

  /** `fold` makes equal the names that a reader cannot tell apart. */
  constructor(fold = (name: string): string => name) {
    this.#fold = fold;
  }

  /** The place in `all` of each of a segment's columns. Those that are new are added. */
  placesOf(columns: readonly Column[]): number[] {
    const places = this.#bySchema.get(columns) ?? columns.map(({ identity, info }) => this.add(identity, info));
    this.#bySchema.set(columns, places);
    return places;
  }

  /** For one that is not stored, such as an occupant's label. */
  addText(identity: string, name: string): number {
    return this.add(identity, { name, type: 'text', metric: name, labels: new Map(), unit: null, kind: 'other' });
  }

  add(identity: string, info: ColumnInfo): number {
    const known = this.#places.get(identity);
    if (known !== undefined) return known;
    const name = unusedName(
      info.name,
      (each) => this.#taken.has(this.#fold(each)),
      (n) => `${info.name}#${n}`,
    );
    this.#taken.add(this.#fold(name));
    this.#places.set(identity, this.all.length);
    return this.all.push({ ...info, name }) - 1;
  }
}
