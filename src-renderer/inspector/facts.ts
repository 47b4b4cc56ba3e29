import { formatDuration } from '../../src-main/common/duration.ts';
import type { Span } from '../../src-main/common/span.ts';
import { formatCount, formatSize } from '../../src-main/common/words.ts';
import type { StreamInfo } from '../../src-main/contract/catalog.ts';
import { bytesIn, liveRowsIn, rowsIn, segmentsIn } from '../../src-main/contract/totals.ts';
import { formatTime } from '../state/times.svelte.ts';

/** A name and its value. One whose value is missing is not shown. */
export type Fact = readonly [string, string | null | undefined];

export const contentFacts = (streams: readonly StreamInfo[]): Fact[] => [
  ['Rows', formatCount(rowsIn(streams))],
  ['Not yet sealed', formatCount(liveRowsIn(streams))],
  ['Segments', formatCount(segmentsIn(streams))],
  ['Size', formatSize(bytesIn(streams))],
];

export function timeFacts(span: Span | undefined): Fact[] {
  if (!span) return [];
  return [
    ['First row', formatTime(span.first)],
    ['Last row', formatTime(span.last)],
    ['Length', formatDuration(span.last - span.first)],
  ];
}
