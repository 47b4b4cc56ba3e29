// What the container's queries share.

import type { Range } from '../common/span.ts';

export const OF_STREAM = 'source_id = ? AND stream = ?';

/** A query's row, in which every INTEGER is a `bigint`. */
export type Stored<Shape> = { [Key in keyof Shape]: Shape[Key] extends number | boolean ? bigint : Shape[Key] };

/** dendro's bounds are inclusive. An empty range becomes bounds that hold nothing and still fit in 64 bits. */
export function inclusive({ from, to }: Range): [bigint, bigint] {
  return from < to ? [from, to - 1n] : [1n, 0n];
}
