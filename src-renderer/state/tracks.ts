import type { Span } from '../../src-main/common/span.ts';
import type { Lane, SourceInfo, StreamInfo, Timeline } from '../../src-main/contract/catalog.ts';
import { liveSpanOf } from '../../src-main/contract/totals.ts';

/** A stream with all that the window knows of it. */
export interface Track extends Lane {
  key: string;
  source: SourceInfo;
  info: StreamInfo;
  live: Span | undefined;
}

export const trackKey = ({ sourceId, stream }: Pick<Lane, 'sourceId' | 'stream'>): string => `${sourceId}:${stream}`;

export function tracksOf({ sources, lanes }: Timeline): Track[] {
  const lanesByKey = new Map(lanes.map((lane) => [trackKey(lane), lane]));
  return sources.flatMap((source) =>
    source.streams.flatMap((info) => {
      const key = trackKey({ sourceId: source.id, stream: info.name });
      const lane = lanesByKey.get(key);
      return lane ? { ...lane, key, source, info, live: liveSpanOf(info) } : [];
    }),
  );
}
