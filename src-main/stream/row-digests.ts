// What a stream holds at each time, in a form that sealing, cutting and merging leave alone.

import type { Snapshot } from '../archive/snapshot.ts';
import { includes, type Range, touches } from '../common/span.ts';
import { digestRows } from '../encoders/digest.ts';
import { encodeTail, type Tail } from '../encoders/tail.ts';
import { decode } from '../parquet/codec.ts';

/** Of its sealed and live rows in the range, oldest first. Rows whose times cannot be told give none. */
export function* rowDigests(snapshot: Snapshot, tail: Tail, range: Range): Generator<[bigint, string]> {
  const digestsOf = (segment: Uint8Array): [bigint, string][] =>
    [...(digestRows(tail.encoder, decode(segment)) ?? [])].filter(([time]) => includes(range, time));
  for (const segment of snapshot.growth.segmentsFrom(tail.key, range.from)) {
    if (!touches(range, segment)) break;
    yield* digestsOf(snapshot.segmentBytes(tail.key, segment.seq));
  }
  const live: Uint8Array[] = [];
  encodeTail(snapshot, { ...tail, within: range }, ({ bytes }) => live.push(bytes));
  for (const segment of live) yield* digestsOf(segment);
}
