// Fetching a small segment costs more than its bytes do. So a reader that takes them in order gets the next ones along with it.

import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import type { SegmentInfo } from '../contract/catalog.ts';

const SMALL_BYTES = 16 * 1024;
const MOST_SEGMENTS = 128;

/** One for each thread, so that memory does not grow with the number of streams. */
let fetched: { segments: readonly SegmentInfo[]; start: number; parts: Uint8Array[] } | undefined;

/** Returns a function that gives the bytes of the segment at a place in the list. They may lie in a larger buffer. */
export function readingAhead(
  snapshot: Snapshot,
  key: StreamKey,
  segments: readonly SegmentInfo[],
): (place: number) => Uint8Array {
  let [expected, inOrder] = [-1, 0];
  return (place) => {
    inOrder = place === expected ? inOrder + 1 : 0;
    expected = place + 1;
    const known = fetched?.segments === segments ? fetched.parts[place - fetched.start] : undefined;
    if (known) return known;

    // As many as it has just taken in order, so that a reader which wants few gets few.
    const next = segments.slice(place, place + Math.min(inOrder, MOST_SEGMENTS));
    const large = next.findIndex(({ bytes }) => bytes > SMALL_BYTES);
    const wanted = large < 0 ? next : next.slice(0, large);
    const joined = wanted.length > 1 ? snapshot.joinedSegments(key, wanted) : undefined;
    if (!joined) {
      if (wanted.length > 1) inOrder = 0;
      return snapshot.segmentBytes(key, segments[place]?.seq ?? NaN);
    }
    let at = joined.byteOffset;
    const parts = wanted.map(({ bytes }) => new Uint8Array(joined.buffer, (at += bytes) - bytes, bytes));
    fetched = { segments, start: place, parts };
    return parts[0] ?? joined;
  };
}
