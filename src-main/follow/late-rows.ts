// A stream's unsealed rows can be written in any order, so one may arrive behind a consumer's position.

import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { ascending } from '../common/collections.ts';
import type { Range } from '../common/span.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { timesWithin } from '../stream/segment-times.ts';

/** The times of the rows in the range that are not among the `known`, which all lie in it. Oldest first. */
export function lateTimes(
  snapshot: Snapshot,
  key: StreamKey,
  encoder: Encoder | undefined,
  range: Range,
  known: BigInt64Array,
): bigint[] {
  if (range.from >= range.to || encoder?.timeColumn === undefined) return [];
  const isAllLive = snapshot.liveRange(key).from <= range.from;
  if (isAllLive && snapshot.integrity.walRows(key, range) === known.length) return [];
  return [...timesWithin(snapshot, key, encoder, range).difference(new Set(known))].sort(ascending);
}
