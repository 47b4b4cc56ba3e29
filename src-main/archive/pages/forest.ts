// Finds the pages of an archive's tables and indexes: from their roots where that still works, and else by looking.

import { FreePages } from './free-pages.ts';
import type { TreeNode } from './node.ts';
import type { Pages } from './pages.ts';
import { headingOf, valuesOf } from './record.ts';

export interface FoundPage {
  number: number;
  /** The table or index whose root leads to it, if any does. */
  tree: string | undefined;
  /** Whether what it holds may have been deleted since. */
  isDoubtful: boolean;
}

export const SCHEMA_TREE = 'sqlite_schema';
export const SCHEMA_SHAPE = /^ttti[tn]$/;

export class Forest {
  /** Those that a root leads to come first. */
  readonly found: FoundPage[] = [];
  /** Free pages that still look like part of a tree. */
  readonly free: number[] = [];
  /** Pages that a tree leads to, but that cannot be read in full. */
  readonly unreadable: number[] = [];
  /** What the schema names, each with its kind: `table` or `index`. */
  readonly kinds = new Map<string, string>();
  readonly #whole = new Set<string>();
  readonly #reached = new Set<number>();
  readonly #pages: Pages;
  readonly #free: FreePages;

  constructor(pages: Pages, onPage: () => void) {
    this.#pages = pages;
    this.#free = new FreePages(pages);
    const roots: [string, number][] = [];
    for (const { cells } of this.#walk(SCHEMA_TREE, 1)) {
      for (const cell of cells) {
        const heading = headingOf(cell);
        const [kind, name, , root] = heading && SCHEMA_SHAPE.test(heading.shape) ? valuesOf(heading, cell.local) : [];
        if (typeof kind !== 'string' || typeof name !== 'string' || !root) continue;
        this.kinds.set(name, kind);
        roots.push([name, Number(root)]);
      }
    }
    for (const [name, root] of roots) this.#walk(name, root).forEach(onPage);

    for (let number = 2; number <= pages.count; number++) {
      if (this.#reached.has(number)) continue;
      onPage();
      if (this.#free.isMap(number) || !pages.node(number)) continue;
      const isFree = this.#free.isFree(number);
      if (isFree) this.free.push(number);
      else this.found.push({ number, tree: undefined, isDoubtful: isFree === undefined || this.#isOutdated(number) });
    }
  }

  get hasWholeSchema(): boolean {
    return this.isWhole(SCHEMA_TREE);
  }

  /** Whether all of this table or index could be reached from its root. */
  isWhole(tree: string): boolean {
    return this.#whole.has(tree);
  }

  *#walk(tree: string, root: number): Generator<TreeNode> {
    this.#whole.add(tree);
    const ahead = [root];
    for (let number = ahead.pop(); number !== undefined; number = ahead.pop()) {
      const isAstray = this.#reached.has(number) || this.#free.isMap(number) || this.#free.isFree(number);
      const node = isAstray ? undefined : this.#pages.node(number);
      if (!node?.isWhole || this.#isOutdated(number)) this.#whole.delete(tree);
      if (!isAstray && !node?.isWhole) this.unreadable.push(number);
      if (!node) continue;
      this.#reached.add(number);
      this.found.push({ number, tree, isDoubtful: this.#isOutdated(number) });
      ahead.push(...node.children.toReversed());
      yield node;
    }
  }

  #isOutdated(number: number): boolean {
    return this.#pages.wal?.outdated.has(number) ?? false;
  }
}
