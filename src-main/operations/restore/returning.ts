// Which of a cold archive's rows a restore brings back, and where the frontiers then stand.

import { isDeepStrictEqual } from 'node:util';
import type { MoveRecord } from '../../archive/move-record.ts';
import { ALL_TIME, later, type Range, touches } from '../../common/span.ts';
import type { Frontier } from '../../contract/catalog.ts';
import type { Omission } from '../../contract/reports.ts';
import { placeOf, unreadableRows } from '../../stream/losses.ts';
import { tailOf } from '../../stream/tail.ts';
import { type Excerpt, type StreamExcerpt, totalsOf } from '../content/excerpt.ts';
import { frontiersOf } from '../content/join-records.ts';
import type { JoinedStream } from '../content/join.ts';
import type { Job } from '../support/job.ts';
import { totalRows } from '../support/reporting.ts';
import { trimStream } from '../trim/stream-trim.ts';

/** The named streams' segments and tails that touch the range, whole, and all that they may need. */
export function within(whole: Excerpt, names: ReadonlySet<string>, range: Range): Excerpt {
  const supporting = new Set(whole.source.streams.flatMap(({ name, supports }) => (supports === null ? [] : name)));
  const streams = [...whole.streams].flatMap(([name, { pieces, live }]) => {
    const reach = supporting.has(name) ? ALL_TIME : range;
    const part = {
      pieces: pieces.filter((piece) => touches(reach, piece)),
      live: live && touches(reach, live) ? live : undefined,
    };
    return names.has(name) && totalsOf(part) ? [[name, part] as const] : [];
  });
  const taken = new Map(streams);
  const callerRanges = [...whole.callerRanges.keys()]
    .filter((name) => names.has(name))
    .map((name) => {
      const stream = taken.get(name);
      const last = stream && totalsOf(stream)?.last;
      return [name, { ...ALL_TIME, to: last === undefined ? range.to : later(range.to, last + 1n) }] as const;
    });
  return { ...whole, streams: taken, callerRanges: new Map(callerRanges) };
}

/** Exactly what one move took from the named streams, however the cold archive has been merged since. */
export function movedBy(
  { streams, callerNames }: MoveRecord,
  whole: Excerpt,
  names: ReadonlySet<string>,
  job: Job,
): Excerpt & { leftOut: Omission[] } {
  const { snapshot, source } = whole;
  const leftOut: Omission[] = [];
  const taken = streams
    .filter(({ name }) => names.has(name))
    .map(({ name, ranges }) => {
      const [place, tail] = [placeOf(snapshot, source, name), tailOf(source, name, job.encoders)];
      const trims = ranges.map((range) => {
        const trim = trimStream(
          snapshot,
          place,
          tail,
          { range, wholeSegments: false, columns: undefined },
          job.throwIfCancelled,
        );
        if (trim.losses) leftOut.push(...unreadableRows(place, trim.losses, range));
        return trim;
      });
      // One that cannot be cut comes whole, for each range that it touches.
      const pieces = new Map(trims.flatMap((trim) => trim.pieces.map((piece) => [piece.first, piece] as const)));
      const stream: StreamExcerpt = { pieces: [...pieces.values()], live: trims.at(-1)?.live };
      return [name, stream] as const;
    });
  const callerRanges = callerNames.flatMap(({ name, ...range }) =>
    names.has(name) && whole.callerRanges.has(name) ? [[name, range] as const] : [],
  );
  return { ...whole, streams: new Map(taken), callerRanges: new Map(callerRanges), leftOut };
}

/** A stream's frontier moves back when its latest move is undone, or once all that the cold archive has of it is back. */
export function frontiersOnceRestored(
  hot: Excerpt,
  cold: readonly Excerpt[],
  joined: ReadonlyMap<string, JoinedStream>,
  undone: MoveRecord['streams'],
): Frontier[] {
  const restored = frontiersOf([hot, ...cold]);
  return hot.source.frontiers.flatMap((frontier) => {
    const { stream } = frontier;
    const latest = undone.find(({ name, after }) => name === stream && isDeepStrictEqual(after, frontier));
    if (latest) return latest.before ?? [];
    const { pieces = [], live } = joined.get(stream) ?? {};
    const isAllBack = cold.every(({ streams }) => {
      const moved = totalsOf(streams.get(stream) ?? { pieces: [], live: undefined });
      const held = [...pieces, ...(live ? [live] : [])].filter(({ first }) => moved && first <= moved.last);
      return totalRows(held) >= (moved?.rows ?? 0);
    });
    return isAllBack ? restored.filter((each) => each.stream === stream) : frontier;
  });
}
