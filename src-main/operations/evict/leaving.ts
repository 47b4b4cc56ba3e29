// What a retention pass takes from one source to a cold archive, and the record by which it can be undone.

import { basename } from 'node:path';
import type { MoveRecord } from '../../archive/move-record.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { ascending } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { ALL_TIME, type Range, type Span } from '../../common/span.ts';
import type { Frontier, SourceInfo } from '../../contract/catalog.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { type Excerpt, excerptOf, liveWithin, type StreamExcerpt, wholeStream } from '../content/excerpt.ts';
import { frontiersAfter } from './apply.ts';
import { goneFrom } from './cut.ts';
import type { SourceCut } from './pass.ts';

/** The rows that go, with whatever they need in order to be read by themselves. */
export interface Leaving extends Excerpt {
  cut: SourceCut;
}

export function requireUuid({ file }: Snapshot, { uuid, name }: SourceInfo): void {
  if (uuid !== null) return;
  const cause = `${name} in ${basename(file)} has no uuid, by which its rows could find their way back`;
  throw new CambiumError(
    'unsupported',
    `${cause}. A copy made by combining it${hint({ operation: 'combine' })} has one.`,
  );
}

export function leaving(snapshot: Snapshot, cut: SourceCut, encoders: Encoders): Leaving {
  const { source, streams: cuts, callerFloors, cutoff } = cut;
  requireUuid(snapshot, source);
  const old = { from: ALL_TIME.from, to: cutoff };
  const moved = new Set(cuts.filter((each) => goneFrom(each).length > 0).map(({ stream }) => stream.name));
  const streams = new Map<string, StreamExcerpt>();
  for (const { place, stream, removed, dropped } of cuts) {
    if (stream.supports !== null && moved.has(stream.supports))
      streams.set(stream.name, wholeStream(snapshot, place, encoders.of(source)));
    else if (moved.has(stream.name))
      streams.set(stream.name, {
        pieces: removed,
        live: dropped.length > 0 ? liveWithin(snapshot, place, old) : undefined,
      });
  }
  const names = new Set([...streams.keys(), ...callerFloors.map(({ name }) => name)]);
  const callerRanges = new Map(
    snapshot.callerStore
      .totals(source.id, old)
      .flatMap(({ name, first }) => (names.has(name) ? [[name, { from: first, to: cutoff }]] : [])),
  );
  return { ...excerptOf(snapshot, source, { streams, callerRanges, clockOffsets: old }), cut };
}

/** `others` are the other copies of the source that the cold archive has, or gets. */
export function recordOf(id: string, { streams, callerRanges, cut }: Leaving, others: readonly Excerpt[]): MoveRecord {
  const byStream = (frontiers: readonly Frontier[]): Map<string, Frontier> =>
    new Map(frontiers.map((frontier) => [frontier.stream, frontier]));
  const [before, after] = [byStream(cut.source.frontiers), byStream(frontiersAfter(cut))];
  return {
    id,
    streams: Array.from(streams, ([name, own]) => ({
      name,
      ranges: rangesOf(
        runsOf(own),
        others.flatMap((other) => runsOf(other.streams.get(name))),
      ),
      before: before.get(name) ?? null,
      after: after.get(name) ?? null,
    })),
    callerNames: Array.from(callerRanges, ([name, range]) => ({ name, ...range })),
  };
}

const runsOf = (stream: StreamExcerpt | undefined): Span[] => [...(stream?.pieces ?? []), stream?.live ?? []].flat();

/** As few as hold all of `own`, and nothing of `others` that lies between two of those. */
function rangesOf(own: readonly Span[], others: readonly Span[]): Range[] {
  const ahead = others.toSorted((a, b) => ascending(b.first, a.first));
  const ranges: Range[] = [];
  for (const { first, last } of own.toSorted((a, b) => ascending(a.first, b.first))) {
    const open = ranges.at(-1);
    while (open && (ahead.at(-1)?.last ?? open.to) < open.to) ahead.pop();
    if (open && (ahead.at(-1)?.first ?? first) >= first) open.to = last + 1n;
    else ranges.push({ from: first, to: last + 1n });
  }
  return ranges;
}
