// Sums over the catalog, for the engine and its fronts alike.

import { sum } from '../common/collections.ts';
import { formatDuration } from '../common/duration.ts';
import { later, type Span, spanOf } from '../common/span.ts';
import type { SourceInfo, SourceKey, StreamInfo, StreamTotals, Thinned } from './catalog.ts';

export const streamsOf = (sources: readonly SourceInfo[]): StreamInfo[] => sources.flatMap(({ streams }) => streams);

/** From the oldest row to the newest. Labels that retention had to keep do not count, unless there is nothing else. */
export const spanOfStreams = (streams: readonly StreamInfo[]): Span | undefined =>
  spanOf(streams.filter(({ supports }) => supports === null)) ?? spanOf(streams);
export const spanOfSources = (sources: readonly SourceInfo[]): Span | undefined => spanOfStreams(streamsOf(sources));

export const rowsIn = (streams: readonly StreamTotals[]): number =>
  sum(streams, (stream) => stream.sealedRows + stream.liveRows);
export const liveRowsIn = (streams: readonly StreamTotals[]): number => sum(streams, ({ liveRows }) => liveRows);
export const segmentsIn = (streams: readonly StreamTotals[]): number => sum(streams, ({ segments }) => segments);
export const bytesIn = (streams: readonly StreamTotals[]): number =>
  sum(streams, (stream) => stream.bytes + stream.liveBytes);

export function liveSpanOf({ firstLive, last }: StreamInfo): Span | undefined {
  return firstLive === null ? undefined : { first: firstLive, last };
}

export const streamNamesOf = (source: { streams: readonly { name: string }[] }): Set<string> =>
  new Set(source.streams.map(({ name }) => name));
export const sourceKeyOf = ({ id, uuid, name }: SourceInfo): SourceKey => ({
  sourceId: id,
  source: uuid,
  sourceName: name,
});
export const labelsOf = (source: Pick<SourceInfo, 'labels'>): string[] =>
  [...source.labels].map(([key, value]) => `${key}=${value}`);

export const thinnedOf = ({ thinned }: Pick<SourceInfo, 'thinned'>, name: string): Thinned[] =>
  thinned.filter(({ stream }) => stream === name);

/** `Thinned to 1 min`, by the coarsest step. Undefined if nothing is. */
export const thinnedText = (thinned: readonly Pick<Thinned, 'every'>[]): string | undefined =>
  thinned.length > 0 ? `Thinned to ${formatDuration(thinned.map(({ every }) => every).reduce(later))}` : undefined;
