import { ascending } from '../../src-main/common/collections.ts';
import type { Span } from '../../src-main/common/span.ts';
import type { Lane, SegmentInfo, SourceInfo, StreamInfo, Timeline } from '../../src-main/contract/catalog.ts';
import { unpackSegments } from '../../src-main/contract/packed-segments.ts';
import type { InnerGaps } from '../../src-main/contract/tables.ts';
import { liveSpanOf } from '../../src-main/contract/totals.ts';

/** A stream with all that the window knows of it. */
export interface Track extends Omit<Lane, 'segments'> {
  segments: SegmentInfo[];
  key: string;
  /** The stream's name, with its source's where another source has such a stream too. */
  label: string;
  source: SourceInfo;
  info: StreamInfo;
  live: Span | undefined;
}

export const trackKey = ({ sourceId, stream }: Pick<Lane, 'sourceId' | 'stream'>): string => `${sourceId}:${stream}`;

export function tracksOf({ sources, lanes }: Timeline, innerGaps: readonly InnerGaps[] = []): Track[] {
  const inner = new Map(innerGaps.map((lane) => [trackKey(lane), lane.gaps]));
  const lanesByKey = new Map(lanes.map((lane) => [trackKey(lane), lane]));
  const namesakes = Map.groupBy(lanes, ({ stream }) => stream);
  return sources.flatMap((source) =>
    source.streams.flatMap((info) => {
      const key = trackKey({ sourceId: source.id, stream: info.name });
      const lane = lanesByKey.get(key);
      const label = namesakes.get(info.name)?.length === 1 ? info.name : `${info.name} of ${source.name}`;
      const gaps = [...(lane?.gaps ?? []), ...(inner.get(key) ?? [])].sort((a, b) => ascending(a.first, b.first));
      return lane
        ? { ...lane, gaps, segments: unpackSegments(lane.segments), key, label, source, info, live: liveSpanOf(info) }
        : [];
    }),
  );
}
