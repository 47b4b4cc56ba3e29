import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { ascending } from '../common/collections.ts';
import { earlier, later, type Span } from '../common/span.ts';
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
      const removed = removedSpan(source, stream.name, runs);
      const isRemoved = ({ first, last }: Span): boolean =>
        removed !== null && first < removed.last && last > removed.first;
      return {
        ...key,
        segments: packSegments(segments),
        interval,
        gaps: interval > 0n ? gapsBetween(runs, interval).filter((gap) => !isRemoved(gap)) : [],
        removed,
      };
    }),
  );
  return { ...archive, lanes, revision: snapshot.revision };
}

function removedSpan({ frontiers, writerSessions }: SourceInfo, stream: string, runs: readonly Run[]): Span | null {
  const frontier = frontiers.find((each) => each.stream === stream);
  if (!frontier) return null;
  const { since, oldest } = frontier;
  // A segment that crosses the cutoff was kept whole.
  const end = earlier(since, runs.find(({ last }) => last >= since)?.first ?? since);
  const first = oldest ?? writerSessions[0]?.started ?? end;
  return first < end ? { first, last: end - 1n } : null;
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
