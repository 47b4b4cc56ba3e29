import type { Row, Segment } from '../archive/records.ts';
import { CambiumError } from '../common/errors.ts';

/**
 * A seal deletes every row up to a segment's end, so a segment must account for one unbroken run of its input.
 * Returns that run as `[start, end)`.
 */
export function checkSegment(segment: Segment, rows: readonly Row[], stream: string): [number, number] {
  const broken = (detail: string): CambiumError =>
    new CambiumError('encoder', `The encoder broke its contract on ${stream}: ${detail}.`);

  // A user's encoder is plain JavaScript, and may return anything.
  const { bytes, index = bytes, first, last } = segment as Partial<Record<keyof Segment, unknown>>;
  if (segment instanceof Promise) throw broken('it returned a promise, but encode cannot be async');
  if (!(bytes instanceof Uint8Array && index instanceof Uint8Array))
    throw broken('bytes and index must be Uint8Arrays');
  if (typeof first !== 'bigint' || typeof last !== 'bigint') throw broken('first and last must be bigints');

  const start = rows.findIndex(({ ts }) => ts === segment.first);
  const end = rows.findLastIndex(({ ts }) => ts === segment.last) + 1;
  if (start < 0) throw broken(`its segment starts at ${segment.first}, which is not the time of a row`);
  if (end === 0) throw broken(`its segment ends at ${segment.last}, which is not the time of a row`);
  if (start >= end) throw broken('its segment ends before it starts');
  if (segment.rows !== end - start) throw broken(`it claims ${segment.rows} rows for a span that holds ${end - start}`);
  return [start, end];
}
