// One damaged page makes a whole file unreadable, and a page can unpack and still not decode. So columns are checked before
// they are copied. Those that are not plainly sound are decoded, a share of them on each core.

import { sum } from '../common/collections.ts';
import { isUnreadable } from '../common/errors.ts';
import { lookahead, submit, type Task } from '../compute/pool.ts';
import { type Footer, readFooter } from './footer.ts';
import { isPlainlySound } from './plain/check.ts';
import { branchesOf, chunksOf, inMemory, project } from './project.ts';
import { CHECK_DECODE } from './tasks.ts';

/** A few columns at a time are quicker than a few rows at a time, which go over each page again. */
const VALUES_AT_ONCE = 100_000;

/** Columns that were checked beside their copying are damaged, so the copy must be made again. */
export class DamageFoundLate extends Error {}

export const CHECK_COLUMNS: Task<{ file: Uint8Array; columns: readonly number[] }, void> = {
  name: 'check columns',
  run: ({ file, columns }) => checkColumns(file, readFooter(file), columns),
};

/** Returns a function that waits for the check, for a caller that copies the columns meanwhile. */
export function beginChecking(file: Uint8Array, columns: readonly number[]): () => void {
  const finish = submit(CHECK_COLUMNS, file.length, () => ({ file, columns }));
  return () => {
    try {
      finish();
    } catch (error) {
      throw isUnreadable(error) ? new DamageFoundLate() : error;
    }
  };
}

export function checkColumns(file: Uint8Array, footer: Footer, columns: readonly number[]): void {
  const branches = branchesOf(footer);
  const bundles: number[][] = [];
  let values = Infinity;
  for (const column of columns) {
    const branch = branches[column];
    if (!branch || isPlainlySound(file, footer, branch)) continue;
    if (values >= VALUES_AT_ONCE) {
      bundles.push([]);
      values = 0;
    }
    bundles.at(-1)?.push(column);
    const chunks = footer.groups.flatMap((group) => chunksOf(group, branch));
    values += sum(chunks, (chunk) => chunk.values);
  }
  if (bundles.length === 0) return;
  const shares = Math.min(Math.ceil(lookahead() / 2) + 1, bundles.length);
  const share = (own: number): Uint8Array[] =>
    bundles.filter((_, index) => index % shares === own).map((bundle) => project(inMemory(file), footer, bundle));
  const others = Array.from({ length: shares - 1 }, (_, index) =>
    submit(CHECK_DECODE, file.length / shares, () => share(index + 1)),
  );
  CHECK_DECODE.run(share(0));
  for (const finish of others) finish();
}
