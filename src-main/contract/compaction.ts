import type { StreamInfo } from './catalog.ts';

/** The most that compaction puts in one segment, unless it is told otherwise. */
export const COMPACT_TARGET = { rows: 100_000, bytes: 16e6 };

const MANY_SEGMENTS = 16;
const SMALL_SHARE = 1 / 16;

/** Whether a stream has so many small segments that their overhead is a large part of it. */
export function wouldGainByCompacting({ segments, sealedRows, bytes }: StreamInfo): boolean {
  const fullness = Math.max(sealedRows / COMPACT_TARGET.rows, bytes / COMPACT_TARGET.bytes) / segments;
  return segments >= MANY_SEGMENTS && fullness < SMALL_SHARE;
}
