// Gathers files into row groups of one ZSTD page for each column.

import type { Field } from '@uwdata/flechette';
import { attempt } from '../common/errors.ts';
import { submit } from '../compute/pool.ts';
import type { Footer } from './footer.ts';
import type { Opened } from './gather.ts';
import type { Placed } from './join.ts';
import { fitsInto, isRepackable, PageBuilder } from './plain/repack.ts';
import { type Shape, shapeOf } from './plain/shape.ts';
import { type Branch, branchesOf } from './project.ts';
import { PACK } from './tasks.ts';

type Places = readonly (number | undefined)[];

/** For each of the new file's columns. It has no `from` if the file that is added lacks it. */
type Route = { to: PageBuilder; from?: Shape; leaf: number }[];

export class Repacker {
  /** About how much memory the waiting rows take. */
  bytes = 0;
  #rows = 0;
  readonly #builders: (PageBuilder | undefined)[];
  #latest: { schema: Footer['schema']; places: Places; route: Route | undefined } | undefined;

  /** These are of the new file. */
  constructor(fields: readonly Field[], branches: readonly Branch[]) {
    this.#builders = branches.map((branch, column) => {
      const [shape, field] = [shapeOf(branch), fields[column]];
      return shape && field && new PageBuilder(shape, field.type);
    });
  }

  /** Returns false, having added nothing, if the file is not plain or not sound. */
  add({ file, footer }: Opened, places: Places): boolean {
    if (this.#latest?.schema !== footer.schema || this.#latest.places !== places)
      this.#latest = { schema: footer.schema, places, route: this.#routeFrom(footer, places) };
    const { route } = this.#latest;
    if (!route || !isRepackable(footer)) return false;
    const addAll = (): boolean => {
      for (const { rows, chunks } of footer.groups)
        for (const { from, to, leaf } of route) {
          const chunk = from && chunks[leaf];
          if (chunk) to.add(file, chunk, rows, from);
          else to.addNulls(rows);
        }
      return true;
    };
    const isAdded = attempt(addAll) ?? false;
    for (const { to } of route) to.endFile(isAdded);
    if (!isAdded) return false;
    this.#rows += footer.rows;
    this.bytes += footer.decodedBytes;
    return true;
  }

  /** Starts on a row group of those that are waiting, if any are. Returns a function that waits for it. */
  flush(): (() => { rows: number; columns: Placed[] }) | undefined {
    const [rows, bytes] = [this.#rows, this.bytes];
    if (rows === 0) return undefined;
    this.#rows = this.bytes = 0;
    const pages = this.#builders.flatMap((builder) => builder?.take() ?? []);
    const finish = submit(PACK, bytes, () => pages);
    return () => ({ rows, columns: finish() });
  }

  #routeFrom(footer: Footer, places: Places): Route | undefined {
    const theirs = branchesOf(footer);
    const route = this.#builders.flatMap((to, column): Route => {
      const branch = theirs[places[column] ?? -1];
      const from = branch && shapeOf(branch);
      if (!branch) return to?.shape.rowLevel ? [{ to, leaf: -1 }] : [];
      return to && from && fitsInto(from, to.shape) ? [{ to, from, leaf: branch.firstLeaf }] : [];
    });
    return route.length === this.#builders.length ? route : undefined;
  }
}
