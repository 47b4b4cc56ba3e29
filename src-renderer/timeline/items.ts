// The things on a lane: segments, gaps, removed time and the rows not yet sealed.

import { ascending } from '../../src-main/common/collections.ts';
import { formatDuration } from '../../src-main/common/duration.ts';
import { overlap, type Range } from '../../src-main/common/span.ts';
import type { Scale } from '../../src-main/common/time-scale.ts';
import { counted, formatSize } from '../../src-main/common/words.ts';
import { thinnedText } from '../../src-main/contract/totals.ts';
import type { LaneItem } from '../state/selection.svelte.ts';
import { formatSpan } from '../state/times.svelte.ts';
import type { Track } from '../state/tracks.ts';
import type { Mark } from './marks.ts';
import { firstReaching } from './paint.ts';

const REACH_PIXELS = 4;

export function itemsOf({ segments, gaps, live, removed }: Track): LaneItem[] {
  const items: LaneItem[] = [
    ...segments.map(({ seq, first, last }) => ({ kind: 'segment' as const, seq, first, last })),
    ...gaps.map((gap) => ({ kind: 'gap' as const, ...gap })),
    ...removed.map((span) => ({ kind: 'removed' as const, ...span })),
    ...(live ? [{ kind: 'live' as const, ...live }] : []),
  ];
  return items.sort((a, b) => ascending(a.first, b.first));
}

export function itemAt(
  { segments, gaps, live, interval, removed }: Track,
  scale: Scale,
  x: number,
): LaneItem | undefined {
  const time = scale.timeAt(x);
  const isNear = (first: bigint, last: bigint): boolean =>
    x >= scale.x(first) - REACH_PIXELS && x <= scale.x(last + interval) + REACH_PIXELS;
  const gap = gaps[firstReaching(gaps, time)];
  if (gap && time > gap.first + interval) return { kind: 'gap', ...gap };
  if (live && time >= live.first && isNear(live.first, live.last)) return { kind: 'live', ...live };
  const segment = segments[firstReaching(segments, time - interval)] ?? segments.at(-1);
  if (segment && isNear(segment.first, segment.last))
    return { kind: 'segment', seq: segment.seq, first: segment.first, last: segment.last };
  const span = removed.find(({ first, last }) => time >= first && time <= last);
  return span && { kind: 'removed', ...span };
}

/** The nearest edge of a segment or a tail, or one of `others`, if it is within reach of `x`. */
export function snapped(
  scale: Scale,
  x: number,
  track: Track | undefined,
  others: readonly bigint[],
): bigint | undefined {
  const next = track ? firstReaching(track.segments, scale.timeAt(x)) : 0;
  const spans = track
    ? [...track.segments.slice(Math.max(0, next - 1), next + 2), ...(track.live ? [track.live] : [])]
    : [];
  // Snapping to every edge of a run of thin segments would leave no round time to choose.
  const wide = spans.filter(({ first, last }) => scale.x(last) - scale.x(first) > 3 * REACH_PIXELS);
  const edges = [...others, ...wide.map(({ first }) => first), ...(track ? [track.info.last + 1n] : [])];
  const distance = (time: bigint): number => Math.abs(scale.x(time) - x);
  return edges.filter((time) => distance(time) <= REACH_PIXELS).sort((a, b) => distance(a) - distance(b))[0];
}

export const rangeOf = ({ first, last }: LaneItem): Range => ({ from: first, to: last + 1n });

export const thinnedWithin = ({ thinned }: Track, item: LaneItem): string | undefined =>
  thinnedText(thinned.filter((span) => overlap(span, item)));

export function describeItem(track: Track, item: LaneItem): { title: string; detail: string } {
  const detail = `${track.stream}, ${formatSpan(item)}`;
  if (item.kind === 'removed') return { title: 'Removed by retention', detail };
  if (item.kind !== 'segment') {
    const title =
      item.kind === 'gap'
        ? `Gap of ${formatDuration(item.last - item.first)}`
        : `${counted(track.info.liveRows, 'row')} not yet sealed`;
    return { title, detail };
  }
  const { rows = 0, bytes = 0 } = track.segments.find(({ seq }) => seq === item.seq) ?? {};
  const parts = [counted(rows, 'row'), formatSize(bytes), thinnedWithin(track, item)?.toLowerCase() ?? []];
  return { title: `Segment ${item.seq}: ${parts.flat().join(', ')}`, detail };
}

/** A mark that has words of its own comes before what lies under it. */
export function describeAt(
  track: Track,
  marks: readonly Mark[],
  scale: Scale,
  x: number,
): { title: string; detail: string } | undefined {
  const mark = marks.findLast(
    ({ title, first, last }) =>
      title && x >= scale.x(first) - REACH_PIXELS && x <= scale.x(last + track.interval) + REACH_PIXELS,
  );
  if (mark?.title) return { title: mark.title, detail: `${track.stream}, ${formatSpan(mark)}` };
  const item = itemAt(track, scale, x);
  return item && describeItem(track, item);
}
