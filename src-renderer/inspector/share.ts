import { sum } from '../../src-main/common/collections.ts';
import { covers, earlier, later, type Range, type Span, touches } from '../../src-main/common/span.ts';
import type { Track } from '../state/tracks.ts';

interface Share {
  name: string;
  rows: number;
  liveRows: number;
  bytes: number;
  segments: number;
  isExact: boolean;
}

/** How much of a stream lies in a range. The catalog cannot see inside a segment, so one that is cut counts pro rata. */
export function shareOf({ label, segments, live, info }: Track, range: Range): Share {
  const fraction = (span: Span): number =>
    covers(range, span)
      ? 1
      : Number(earlier(span.last, range.to) - later(span.first, range.from)) / Number(span.last - span.first);

  const sealed = segments.filter((segment) => touches(range, segment));
  const tail = live && touches(range, live) ? [{ ...live, rows: info.liveRows, bytes: info.liveBytes }] : [];
  const all = [...sealed, ...tail];
  return {
    name: label,
    rows: Math.round(sum(all, (part) => part.rows * fraction(part))),
    liveRows: Math.round(sum(tail, (part) => part.rows * fraction(part))),
    bytes: Math.round(sum(all, (part) => part.bytes * fraction(part))),
    segments: sealed.length,
    isExact: all.every((part) => covers(range, part)),
  };
}
