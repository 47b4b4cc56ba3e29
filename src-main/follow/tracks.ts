// The streams that a consumer selects, found without walking the catalog.

import { frontiersByStream } from '../archive/retention-record.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { later, type Range, spanOf } from '../common/span.ts';
import { now } from '../common/time-parse.ts';
import type { Request, Selection } from '../contract/calls.ts';
import { lossOf, type TrackEnds, type Tracks } from '../contract/following.ts';
import type { Encoders } from '../encoders/choose.ts';
import type { Encoder } from '../encoders/encoder.ts';
import { ArchiveReader } from '../queries/archive-reader.ts';
import { resolveRange, rowStreams, type Selectable, selectStreams, streamsMatching } from '../queries/selection.ts';
import { ColumnChoice } from '../stream/column-choice.ts';
import type { ReadContext } from '../stream/reader.ts';
import { lostCommits } from '../stream/structure.ts';
import { knownSources } from './identities.ts';

export interface FollowableSource extends Selectable {
  id: number;
  identity: string;
  encoder: Encoder | undefined;
  streams: FollowableStream[];
}

type FollowableStream = Selectable['streams'][number] & Pick<TrackEnds, 'held' | 'removedFrom'>;

export function followable(snapshot: Snapshot, encoders: Encoders): FollowableSource[] {
  return knownSources(snapshot).map(({ record, identity, name }) => {
    const present = snapshot.growth.streamNames(record.id);
    const frontiers = frontiersByStream(record.metadata);
    const encoder = encoders.choose(snapshot, record, new Set(present));
    const all = new Set([...present, ...frontiers.keys()]);
    const streams = [...all].map((stream) => {
      const [span, frontier] = [snapshot.growth.span({ sourceId: record.id, stream }), frontiers.get(stream)];
      const end = (frontier?.newest ?? 0n) + 1n;
      return {
        name: stream,
        supports: encoder?.support?.supportedBy({ stream, streams: all }) ?? null,
        held: span ? { from: span.first, to: span.last + 1n } : { from: end, to: end },
        removedFrom: frontier?.oldest ?? null,
      };
    });
    return { ...record, identity, name, encoder, streams };
  });
}

/** Undefined if the source is not selected. */
export function chosenOf(source: FollowableSource, selection: Selection): FollowableStream[] | undefined {
  const names = streamsMatching(source, selection);
  return names && rowStreams(source.streams, names);
}

export const rangeIn = (sources: readonly FollowableSource[], times: Pick<Request<'tracks'>, 'from' | 'to'>): Range =>
  resolveRange(
    times,
    spanOf(sources.flatMap(({ streams }) => streams.map(({ held }) => ({ first: held.from, last: held.to - 1n })))),
  );

export function tracksOf(snapshot: Snapshot, request: Request<'tracks'>, context: ReadContext): Tracks {
  const sources = followable(snapshot, context.encoders);
  if (request.mustMatch) selectStreams(sources, request);
  if (request.mustMatch && request.columns) requireColumns(new ArchiveReader(snapshot, context), request);
  const chosen = sources.flatMap((source) => {
    const streams = chosenOf(source, request);
    return streams ? { identity: source.identity, sourceId: source.id, source, streams } : [];
  });
  const missed = (request.mustMatch ? lostCommits(snapshot) : []).flatMap((detail) =>
    chosen.flatMap(({ source, streams }) =>
      streams.map(({ name: stream, held }) => ({
        ...lossOf({ first: held.to, last: later(held.to, now()) }, 'unreadable', detail),
        ...{ source: source.uuid, sourceName: source.name, stream },
      })),
    ),
  );
  return {
    identities: chosen.map(({ identity }) => identity),
    tracks: chosen.flatMap(({ identity, sourceId, streams }) =>
      streams.map(({ name: stream, held, removedFrom }) => {
        const sealedTo = request.sealedOnly ? later(held.from, snapshot.liveRange({ sourceId, stream }).from) : held.to;
        return { identity, stream, held: { from: held.from, to: sealedTo }, removedFrom };
      }),
    ),
    missed,
    range: rangeIn(sources, request),
  };
}

/** Rows without the chosen columns are passed over, which a mistyped name must not do to all of them. */
function requireColumns(archive: ArchiveReader, request: Request<'tracks'>): void {
  const choice = ColumnChoice.of(request.columns);
  for (const reader of archive.selected(request).map((key) => archive.of(key))) {
    for (const fields of new Set(reader.pieces().map(([, outline]) => outline.fields)))
      choice?.choose(fields, reader.encoder);
  }
  if (choice?.hasSeenAny) choice.requireMatches();
}
