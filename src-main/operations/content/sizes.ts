// About how much room content takes in an archive.

import { sum } from '../../common/collections.ts';
import { totalBytes } from '../support/reporting.ts';
import type { Run } from './excerpt.ts';
import type { Joined } from './join.ts';

/** Besides its content: an archive's empty tables, and the entry of a segment, or of a live or caller store row. */
export const OVERHEAD_BYTES = { archive: 72 * 1024, segment: 200, row: 70 };

export function storedBytes({ pieces, live }: { pieces: readonly Run[]; live: Run | undefined }): number {
  const liveBytes = live ? live.bytes + live.rows * OVERHEAD_BYTES.row : 0;
  return totalBytes(pieces) + pieces.length * OVERHEAD_BYTES.segment + liveBytes;
}

export function estimateBytes(sources: readonly Joined[]): number {
  const streams = sources.flatMap((source) => [...source.streams.values()]);
  const entries = sources
    .flatMap(({ copies }) => copies)
    .flatMap(({ snapshot, source, callerRanges }) =>
      [...callerRanges].map(([stream, range]) => snapshot.callerStore.count({ sourceId: source.id, stream }, range)),
    );
  return OVERHEAD_BYTES.archive + sum(streams, storedBytes) + totalBytes(entries);
}
