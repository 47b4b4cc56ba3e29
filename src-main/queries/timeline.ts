import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { ascending } from '../common/collections.ts';
import { clipped, later, type Span, spanOf } from '../common/span.ts';
import type { Lane, SourceInfo, Timeline } from '../contract/catalog.ts';
import { packSegments } from '../contract/packed-segments.ts';
import { liveSpanOf, thinnedOf } from '../contract/totals.ts';
import type { Encoders } from '../encoders/choose.ts';
import { breaksBetween, type CountedSpan, GAP_INTERVALS, usualInterval } from '../stream/interval.ts';
import { describeArchive } from './catalog.ts';

export function describeTimeline(strict: Snapshot, encoders: Encoders): Timeline {
  const snapshot = new TolerantSnapshot(strict);
  const archive = describeArchive(snapshot, encoders);
  const lanes = archive.sources.flatMap((source) =>
    source.streams.map((stream): Lane => {
      const key = { sourceId: source.id, stream: stream.name };
      const segments = snapshot.segments(key).sort((a, b) => ascending(a.first, b.first));
      const live = liveSpanOf(stream);
      const runs = live ? [...segments, { ...live, rows: stream.liveRows }] : segments;
      const thinned = thinnedOf(source, stream.name);
      // A thinned segment may hold several stretches, with gaps between them.
      const stretches = runs.flatMap((run) => {
        const own = thinned.flatMap((span) => clipped(span, run));
        return own.length > 0 ? own.map((span) => ({ ...span, rows: 1 })) : run;
      });
      // A supporting stream gets a row only when something changes, so its silences are not gaps.
      const interval = stream.supports === null ? usualInterval(runs, thinned) : 0n;
      const removed = removedSpans(source, stream.name, runs, interval);
      const isRemoved = (gap: Span): boolean => removed.some(({ first, last }) => gap.first < last && gap.last > first);
      return {
        ...key,
        segments: packSegments(segments),
        interval,
        gaps: interval > 0n ? gapsBetween(stretches, interval).filter((gap) => !isRemoved(gap)) : [],
        thinned,
        removed,
      };
    }),
  );
  return { ...archive, lanes, revision: snapshot.revision, isConverted: strict.isConverted };
}

function removedSpans(
  { frontiers, writerSessions }: SourceInfo,
  stream: string,
  runs: readonly CountedSpan[],
  interval: bigint,
): Span[] {
  const frontier = frontiers.find((each) => each.stream === stream);
  if (!frontier) return [];
  const { since, oldest } = frontier;
  const start = oldest ?? writerSessions[0]?.started ?? since;
  // Rows may lie behind the frontier: in a segment that was kept whole, or because they were restored.
  const held = runs.filter(({ first }) => first < since);
  const [lead, reach] = [held[0]?.first ?? since, spanOf(held)?.last ?? since];
  const breaks = gapsBetween([...held, { first: since, last: since, rows: 1 }], interval);
  const inner = breaks.filter(({ first }) => first < reach || first < frontier.newest);
  return [{ first: start - 1n, last: lead }, ...inner]
    .map(({ first, last }) => ({ first: later(first + 1n, start), last: last - 1n }))
    .filter(({ first, last }) => first <= last);
}

function gapsBetween(runs: readonly CountedSpan[], interval: bigint): Span[] {
  return breaksBetween(runs).filter(({ first, last }) => last - first > GAP_INTERVALS * interval);
}
