// Gathers files into row groups of one ZSTD page for each column.

import type { Field } from '@uwdata/flechette';
import { attempt } from '../common/errors.ts';
import { submit } from '../compute/pool.ts';
import type { Footer } from './footer.ts';
import type { Opened } from './gather.ts';
import type { Placed } from './join.ts';
import { fitsInto, isRepackable, nullRows, pageOf, unpacked, type Unpacked } from './plain/repack.ts';
import { type Shape, shapeOf } from './plain/shape.ts';
import { type Branch, branchesOf } from './project.ts';
import { PACK } from './tasks.ts';

type Places = readonly (number | undefined)[];

/** For each of the new file's columns. It has no `from` if the file that is added lacks it. */
type Route = { to: Shape; from?: Shape; leaf: number }[];

export class Repacker {
  /** About how much memory the waiting rows take. */
  bytes = 0;
  readonly #fields: readonly Field[];
  readonly #shapes: (Shape | undefined)[];
  #waiting: { rows: number; columns: Unpacked[] }[] = [];
  #latest: { schema: Footer['schema']; places: Places; route: Route | undefined } | undefined;

  /** These are of the new file. */
  constructor(fields: readonly Field[], branches: readonly Branch[]) {
    this.#fields = fields;
    this.#shapes = branches.map(shapeOf);
  }

  /** Returns false, having added nothing, if the file is not plain or not sound. */
  add({ file, footer }: Opened, places: Places): boolean {
    if (this.#latest?.schema !== footer.schema || this.#latest.places !== places)
      this.#latest = { schema: footer.schema, places, route: this.#routeFrom(footer, places) };
    const { route } = this.#latest;
    if (!route || !isRepackable(footer)) return false;
    const groups = attempt(() =>
      footer.groups.map(({ rows, chunks }) => ({
        rows,
        columns: route.map(({ from, to, leaf }) => {
          const chunk = chunks[leaf];
          return from && chunk ? unpacked(file, chunk, rows, from, to) : nullRows(rows);
        }),
      })),
    );
    if (!groups) return false;
    for (const group of groups) if (group.rows > 0) this.#waiting.push(group);
    this.bytes += footer.decodedBytes + PART_BYTES * route.length;
    return true;
  }

  /** Starts on a row group of those that are waiting, if any are. Returns a function that waits for it. */
  flush(): (() => { rows: number; columns: Placed[] }) | undefined {
    const [waiting, bytes] = [this.#waiting.splice(0), this.bytes];
    this.bytes = 0;
    if (waiting.length === 0) return undefined;
    const pages = this.#fields.flatMap(({ type }, column) => {
      const shape = this.#shapes[column];
      return shape
        ? pageOf(
            waiting.flatMap(({ columns }) => columns[column] ?? []),
            shape,
            type,
          )
        : [];
    });
    const [rows, finish] = [waiting.reduce((total, group) => total + group.rows, 0), submit(PACK, bytes, () => pages)];
    return () => ({ rows, columns: finish() });
  }

  #routeFrom(footer: Footer, places: Places): Route | undefined {
    const theirs = branchesOf(footer);
    const route = this.#shapes.flatMap((to, column): Route => {
      const branch = theirs[places[column] ?? -1];
      const from = branch && shapeOf(branch);
      if (!branch) return to?.rowLevel ? [{ to, leaf: -1 }] : [];
      return to && from && fitsInto(from, to) ? [{ to, from, leaf: branch.firstLeaf }] : [];
    });
    return route.length === this.#shapes.length ? route : undefined;
  }
}

/** What each column of each file costs besides its values. */
const PART_BYTES = 300;
