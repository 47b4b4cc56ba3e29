// One damaged page makes a whole file unreadable, and nothing short of decoding finds them all. So columns are decoded
// before they are copied, half of them on the helper thread.

import { sum } from '../common/collections.ts';
import { CHECK_DECODE } from './chores.ts';
import type { Footer } from './footer.ts';
import { branchesOf, chunksOf, inMemory, project } from './project.ts';
import { begin } from './second-thread.ts';

/** A few columns at a time are quicker than a few rows at a time, which go over each page again. */
const VALUES_AT_ONCE = 100_000;

export function checkColumns(file: Uint8Array, footer: Footer, columns: readonly number[]): void {
  const branches = branchesOf(footer);
  const bundles: number[][] = [];
  let values = Infinity;
  for (const column of columns) {
    if (values >= VALUES_AT_ONCE) {
      bundles.push([]);
      values = 0;
    }
    bundles.at(-1)?.push(column);
    const chunks = branches
      .slice(column, column + 1)
      .flatMap((own) => footer.groups.flatMap((group) => chunksOf(group, own)));
    values += sum(chunks, (chunk) => chunk.values);
  }
  const half = (parity: number): Uint8Array[] =>
    bundles.filter((_, index) => index % 2 === parity).map((bundle) => project(inMemory(file), footer, bundle));
  const finish = bundles.length > 1 ? begin(CHECK_DECODE, file.length / 2, () => half(1)) : undefined;
  CHECK_DECODE.run(half(0));
  finish?.();
}
