// What a stream holds at each time, in a form that sealing, cutting and merging leave alone.

import type { Table } from '@uwdata/flechette';
import type { Snapshot } from '../archive/snapshot.ts';
import type { Range } from '../common/span.ts';
import { digestRows } from '../encoders/digest.ts';
import { rowsWithin } from '../encoders/rewrite.ts';
import { decode } from '../parquet/codec.ts';
import { encodeTail, type Tail } from './tail.ts';

/** Of its sealed and live rows in the range, oldest first. Rows whose times cannot be told give none. */
export function* rowDigests(snapshot: Snapshot, tail: Tail, range: Range): Generator<[bigint, string]> {
  const { encoder } = tail;
  const wanted = (table: Table): Table[] => rowsWithin(table, encoder.timeColumn ?? '', range);
  const digestsOf = (segment: Uint8Array): Iterable<[bigint, string]> =>
    digestRows(encoder, decode(segment).flatMap(wanted)) ?? [];
  for (const { seq } of snapshot.growth.segmentsTouching(tail.key, range))
    yield* digestsOf(snapshot.segmentBytes(tail.key, seq));
  const live: Uint8Array[] = [];
  encodeTail(snapshot, { ...tail, within: range }, ({ bytes }) => live.push(bytes));
  for (const segment of live) yield* digestsOf(segment);
}
