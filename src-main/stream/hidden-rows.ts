// Rows that a wrong catalog keeps from every reader. Recover brings them back, so no job may go on as if they were not there.

import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { damaged } from '../archive/failures.ts';
import { ignoring, isDamage, isUnreadable } from '../common/errors.ts';
import { hint } from '../common/hints.ts';
import { ALL_TIME, includes, later, type Range, spanOfTimes, touches } from '../common/span.ts';
import { formatSpan } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import type { SegmentInfo } from '../contract/catalog.ts';
import type { Omission } from '../contract/reports.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { checkDecodes } from '../parquet/codec.ts';
import { isParquet } from '../parquet/footer.ts';
import { readableTimes, timeColumnOf } from './segment-times.ts';

type Hidden = Range & { rows: number };

/** Unsealed rows at or before a segment's listed end should be in a segment. These are in none that can be read. */
export function findHidden(snapshot: Snapshot, key: StreamKey, encoder: Encoder | undefined): Hidden | undefined {
  // Whoever reads the stream meets any such error too.
  return ignoring(isUnreadable, () => {
    const { from: to } = snapshot.liveRange(key);
    const shadowed = snapshot.integrity.walSpan(key, { ...ALL_TIME, to });
    if (!shadowed) return undefined;
    const from = snapshot
      .segments(key)
      .map((segment) => (segment.last < shadowed.first ? segment.last + 1n : trueEnd(snapshot, key, segment, encoder)))
      .reduce(later, ALL_TIME.from);
    const rows = snapshot.integrity.walRows(key, { from, to });
    return rows > 0 ? { from: later(from, shadowed.first), to, rows } : undefined;
  });
}

const CAUSE = 'a wrong time in the catalog, or a damaged segment, hides';

export const describeHidden = ({ rows }: Hidden): string => `${CAUSE} ${counted(rows, 'unsealed row')}`;

/** Those rows as a reader's loss. */
export function hiddenRows(
  snapshot: Snapshot,
  key: StreamKey,
  encoder: Encoder | undefined,
): Pick<Omission, 'first' | 'last' | 'rows' | 'reason' | 'detail'> | undefined {
  const hidden = findHidden(snapshot, key, encoder);
  const span = hidden && snapshot.integrity.walSpan(key, hidden);
  return (
    span && { ...span, rows: hidden.rows, reason: 'hidden-rows', detail: `${CAUSE} them. Recover brings them back` }
  );
}

/** One past the newest row that the segment really holds. */
function trueEnd(snapshot: Snapshot, key: StreamKey, segment: SegmentInfo, encoder: Encoder | undefined): bigint {
  const span = ignoring(isDamage, () => {
    const bytes = snapshot.segmentBytes(key, segment.seq);
    if (isParquet(bytes)) checkDecodes(bytes);
    return spanOfTimes(timeColumnOf(bytes, encoder?.timeColumn) ?? []) ?? segment;
  });
  return span ? span.last + 1n : ALL_TIME.from;
}

/** For a job that rewrites a stream, or copies the rows that it has in `range`. */
export function refuseHiddenRows(
  snapshot: Snapshot,
  key: StreamKey,
  encoder: Encoder | undefined,
  range: Range = ALL_TIME,
): void {
  if (snapshot.integrity.walRows(key, { ...range, to: snapshot.liveRange(key).from }) === 0) return;
  const hidden = findHidden(snapshot, key, encoder);
  if (hidden && hidden.from < range.to) throw damaged(snapshot.file, `${describeHidden(hidden)} of ${key.stream}`);
  if (encoder?.timeColumn === undefined) refuseDoubtfulRows(snapshot, key);
}

/** Without times to compare, the catalog must do: what a recorder leaves after a seal ends where a segment does. */
function refuseDoubtfulRows(snapshot: Snapshot, key: StreamKey): void {
  const shadowed = snapshot.integrity.walSpan(key, { ...ALL_TIME, to: snapshot.liveRange(key).from });
  const cover = snapshot.segments(key).find(({ last }) => shadowed && last >= shadowed.last);
  if (!shadowed || !cover || cover.last === shadowed.last || !isParquet(snapshot.segmentBytes(key, cover.seq))) return;
  const cause = `a segment of ${key.stream} hides unsealed rows from ${formatSpan(shadowed)} UTC`;
  throw damaged(
    snapshot.file,
    `${cause}, and only their encoder${hint({ field: 'encoders' })} can tell whether it holds them`,
  );
}

/**
 * For a job that leaves out, or deletes, the segments that the catalog puts outside `range`. Where the catalog is in
 * order, only the nearest on either side could reach into it.
 */
export function refuseMislistedSegments(
  snapshot: Snapshot,
  key: StreamKey,
  encoder: Encoder | undefined,
  range: Range,
): void {
  if (encoder?.timeColumn === undefined) return;
  const segments = snapshot.segments(key);
  const suspects = segments.filter((segment, index) => {
    const [before, after] = [segments[index - 1], segments[index + 1]];
    const isInOrder = segment.first <= segment.last && segment.first > (before?.last ?? segment.first - 1n);
    const isNearest =
      segment.last < range.from
        ? (after?.last ?? range.from) >= range.from
        : (before?.first ?? ALL_TIME.from) < range.to;
    return !touches(range, segment) && (isNearest || !isInOrder);
  });
  for (const { seq, first, last } of suspects) {
    if (first > last || readableTimes(snapshot, key, seq, encoder).some((time) => includes(range, time)))
      throw damaged(snapshot.file, `the catalog has the wrong times for segment ${seq} of ${key.stream}`);
  }
}
