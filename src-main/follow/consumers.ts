// An archive's consumers, for those who look after it: how far behind they are, and moving or forgetting one.

import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { ALL_TIME, later } from '../common/span.ts';
import type { Request } from '../contract/calls.ts';
import type { ConsumerInfo, ConsumerPosition } from '../contract/following.ts';
import type { Encoders } from '../encoders/choose.ts';
import { noMatch } from '../views/patterns.ts';
import { selectStreams } from '../views/selection.ts';
import { Positions } from './positions.ts';
import { chosenOf, followable, type FollowableSource, rangeIn } from './tracks.ts';

export function consumersOf(snapshot: Snapshot, encoders: Encoders): ConsumerInfo[] {
  using store = Positions.ifAny();
  return store ? consumersIn(store, snapshot, followable(snapshot, encoders)) : [];
}

function consumersIn(store: Positions, snapshot: Snapshot, sources: readonly FollowableSource[]): ConsumerInfo[] {
  const followed = sources.flatMap((source) =>
    store.followersOf(source.identity).map((follower) => ({ source, ...follower })),
  );
  return [...Map.groupBy(followed, ({ name }) => name)].map(([name, records]) => {
    const streams = records.flatMap(({ source, floor, streams: patterns, positions }) => {
      const chosen = new Set(chosenOf(source, { streams: patterns }));
      return source.streams.flatMap((stream): ConsumerPosition[] => {
        if (!chosen.has(stream) && !(positions.has(stream.name) && stream.supports === null)) return [];
        const key = { sourceId: source.id, stream: stream.name };
        const position = positions.get(stream.name) ?? later(floor, stream.held.from);
        const lag = later(0n, stream.held.to - position);
        const rowsBehind = rowsFrom(snapshot, key, position);
        return [{ ...key, source: source.uuid, sourceName: source.name, position, lag, rowsBehind }];
      });
    });
    const workers = new Set(records.flatMap(({ source }) => store.workersOn(name, source.identity))).size;
    const lag = streams.map((each) => each.lag).reduce(later, 0n);
    return { name, workers, lag, rowsBehind: sum(streams, (each) => each.rowsBehind), streams };
  });
}

function rowsFrom(snapshot: Snapshot, key: StreamKey, time: bigint): number {
  const sealed = sum([...snapshot.growth.segmentsFrom(key, time)], ({ rows, first, last }) =>
    first >= time ? rows : Math.ceil(((rows - 1) * Number(last + 1n - time)) / Number(last - first)),
  );
  return sealed + snapshot.integrity.walRows(key, { from: later(time, snapshot.liveRange(key).from), to: ALL_TIME.to });
}

export function resetConsumer(
  snapshot: Snapshot,
  request: Request<'resetConsumer'>,
  encoders: Encoders,
): ConsumerInfo[] {
  const { name, start } = request;
  const sources = followable(snapshot, encoders);
  const selected = selectStreams(sources, request);
  const time = start === 'earliest' || start === 'latest' ? ALL_TIME.from : rangeIn(sources, { from: start }).from;
  return changeConsumer(snapshot, sources, name, (store, consumer) => {
    for (const [{ id, identity, streams }, names] of selected) {
      const followed = new Set(consumer.streams.flatMap(({ sourceId, stream }) => (sourceId === id ? stream : [])));
      for (const { name: stream, held } of streams)
        if (names.has(stream) && followed.has(stream))
          store.place(name, { identity, stream }, start === 'latest' ? held.to : later(time, held.from));
    }
  });
}

export function forgetConsumer(snapshot: Snapshot, name: string, encoders: Encoders): ConsumerInfo[] {
  const sources = followable(snapshot, encoders);
  return changeConsumer(snapshot, sources, name, (store, { workers }) => {
    if (workers > 0) throw new CambiumError('in-use', `The consumer ${name} is running. Stop it first.`);
    for (const { identity } of sources) store.forget(name, identity);
  });
}

/** Returns all the consumers as they are afterwards. */
function changeConsumer(
  snapshot: Snapshot,
  sources: readonly FollowableSource[],
  name: string,
  change: (store: Positions, consumer: ConsumerInfo) => void,
): ConsumerInfo[] {
  using store = Positions.ifAny();
  const byName = new Map(store && consumersIn(store, snapshot, sources).map((each) => [each.name, each]));
  const consumer = byName.get(name);
  if (!store || !consumer) throw noMatch('consumer', name, byName.keys());
  store.transact(() => change(store, consumer));
  return consumersIn(store, snapshot, sources);
}
