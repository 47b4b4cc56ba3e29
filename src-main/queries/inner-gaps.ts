// Gaps that lie inside a segment or a tail, which the catalog cannot show.

import { ascending } from '../common/collections.ts';
import { overlap, type Span } from '../common/span.ts';
import type { InnerGaps } from '../contract/tables.ts';
import { thinnedOf } from '../contract/totals.ts';
import { GAP_INTERVALS, usualInterval } from '../stream/interval.ts';
import type { ReadContext, Run } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';

import { timesIn } from './times.ts';

/** With fewer runs than this, a gap in one would pass for the stream's usual pace. */
const FEW_RUNS = 5;
const MOST_GAPS = 1000;

export function innerGaps(archive: ArchiveReader, context: ReadContext): InnerGaps[] {
  const streams = archive.selected({});
  return streams.flatMap((key, index) => {
    const reader = archive.of(key);
    const thinned = thinnedOf(reader.source, key.stream);
    const interval = usualInterval(reader.runs, thinned);
    const isTooLong = ({ first, last, rows }: Run): boolean =>
      last - first > (BigInt(rows) + GAP_INTERVALS - 2n) * interval;
    const gaps = reader.runs
      .filter((run) => run.rows > 2 && (reader.runs.length < FEW_RUNS || isTooLong(run)))
      .filter((run) => !thinned.some((span) => overlap(span, run)))
      .flatMap((run) => {
        context.step('Looking for gaps', index / streams.length);
        return gapsAmong([...new Set(timesIn(archive, reader, run))]);
      });
    const longest = gaps.sort((a, b) => ascending(b.last - b.first, a.last - a.first)).slice(0, MOST_GAPS);
    return gaps.length > 0 ? { ...key, gaps: longest.sort((a, b) => ascending(a.first, b.first)) } : [];
  });
}

/** Rows that keep no rhythm, such as requests, have pauses but no gaps. */
function gapsAmong(times: readonly bigint[]): Span[] {
  // Rows that came with one time are stored a nanosecond apart.
  const breaks = times
    .slice(1)
    .map((last, index) => ({ first: times[index] ?? last, last }))
    .filter(({ first, last }) => last - first > 1n);
  const lengths = BigInt64Array.from(breaks, ({ first, last }) => last - first).sort();
  const [usual = 0n, long = 0n] = [0.5, 0.8].map((share) => lengths[Math.floor(share * (lengths.length - 1))]);
  return 2n * long > 3n * usual ? [] : breaks.filter(({ first, last }) => last - first > GAP_INTERVALS * usual);
}
