import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { ignoring, isUnreadable } from '../common/errors.ts';
import { includes, type Range } from '../common/span.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { timesIn } from '../encoders/rewrite.ts';
import { decode, readFields } from '../parquet/codec.ts';
import { readFooter } from '../parquet/footer.ts';
import { inMemory, project } from '../parquet/project.ts';

/** One column of times, a value for each Parquet row. Undefined if the segment has no such column. */
export function timeColumnOf(segment: Uint8Array, name: string | undefined): bigint[] | undefined {
  if (name === undefined) return undefined;
  const footer = readFooter(segment);
  const fields = readFields(segment, footer);
  const place = fields.findIndex((field) => field.name === name);
  if (place < 0) return undefined;
  const batches = Array.from(
    decode(project(inMemory(segment), footer, [place]), fields.slice(place, place + 1)),
    (table) => timesIn(table, name),
  );
  return batches.every((times) => times !== undefined) ? batches.flat() : undefined;
}

/** None for a segment that is damaged, which whoever reads its rows reports. */
export function readableTimes(snapshot: Snapshot, key: StreamKey, seq: number, encoder: Encoder): bigint[] {
  return ignoring(isUnreadable, () => timeColumnOf(snapshot.segmentBytes(key, seq), encoder.timeColumn)) ?? [];
}

/** Of the stream's sealed and live rows in the range. */
export function timesWithin(snapshot: Snapshot, key: StreamKey, encoder: Encoder, range: Range): Set<bigint> {
  const segments = snapshot.growth.segmentsTouching(key, range);
  const runs = Array.from(segments, ({ seq }) => readableTimes(snapshot, key, seq, encoder));
  if (snapshot.liveRange(key).from < range.to) runs.push(snapshot.liveTimes(key));
  return new Set(runs.flat().filter((time) => includes(range, time)));
}
