import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { ascending } from '../common/collections.ts';
import { later, type Span, spanOf } from '../common/span.ts';
import type { Lane, SourceInfo, Timeline } from '../contract/catalog.ts';
import { packSegments } from '../contract/packed-segments.ts';
import { liveSpanOf } from '../contract/totals.ts';
import type { Encoders } from '../encoders/choose.ts';
import { describeArchive } from './catalog.ts';

type Run = Span & { rows: number };

/** A break counts as a gap once it is longer than this many of the usual intervals, which allows for jitter. */
export const GAP_INTERVALS = 3n;

export function describeTimeline(strict: Snapshot, encoders: Encoders): Timeline {
  const snapshot = new TolerantSnapshot(strict);
  const archive = describeArchive(snapshot, encoders);
  const lanes = archive.sources.flatMap((source) =>
    source.streams.map((stream): Lane => {
      const key = { sourceId: source.id, stream: stream.name };
      const segments = snapshot.segments(key).sort((a, b) => ascending(a.first, b.first));
      const live = liveSpanOf(stream);
      const runs = live ? [...segments, { ...live, rows: stream.liveRows }] : segments;
      // A supporting stream gets a row only when something changes, so its silences are not gaps.
      const interval = stream.supports === null ? usualInterval(runs) : 0n;
      const removed = removedSpans(source, stream.name, runs, interval);
      const isRemoved = (gap: Span): boolean => removed.some(({ first, last }) => gap.first < last && gap.last > first);
      return {
        ...key,
        segments: packSegments(segments),
        interval,
        gaps: interval > 0n ? gapsBetween(runs, interval).filter((gap) => !isRemoved(gap)) : [],
        removed,
      };
    }),
  );
  return { ...archive, lanes, revision: snapshot.revision, isConverted: strict.isConverted };
}

function removedSpans(
  { frontiers, writerSessions }: SourceInfo,
  stream: string,
  runs: readonly Run[],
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

function breaksBetween(runs: readonly Run[]): Span[] {
  let reached: bigint | undefined;
  return runs.flatMap(({ first, last }) => {
    const before = reached;
    reached = later(reached ?? last, last);
    return before !== undefined && before < first ? { first: before, last: first } : [];
  });
}

/** The median, so that one segment with a long pause inside does not set it. */
export function usualInterval(runs: readonly Run[]): bigint {
  const within = runs.filter(({ rows }) => rows > 1).map(({ first, last, rows }) => (last - first) / BigInt(rows - 1));
  const intervals = within.length > 0 ? within : breaksBetween(runs).map(({ first, last }) => last - first);
  return intervals.sort(ascending)[(intervals.length - 1) >> 1] ?? 0n;
}

function gapsBetween(runs: readonly Run[], interval: bigint): Span[] {
  return breaksBetween(runs).filter(({ first, last }) => last - first > GAP_INTERVALS * interval);
}
