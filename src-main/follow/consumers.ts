// An archive's consumers, for those who look after it: how far behind they are, and moving or forgetting one.

import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { noMatch } from '../common/patterns.ts';
import { ALL_TIME, earlier, later } from '../common/span.ts';
import type { Request } from '../contract/calls.ts';
import type { ConsumerInfo, ConsumerPosition } from '../contract/following.ts';
import type { StreamRows } from '../contract/reports.ts';
import type { Encoders } from '../encoders/choose.ts';
import { selectStreams } from '../queries/selection.ts';
import { knownSources } from './identities.ts';
import { lateTimes } from './late-rows.ts';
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
        const place = positions.get(stream.name) ?? { position: later(floor, stream.held.from), finalTo: ALL_TIME.to };
        const delivered = store.delivered(name, { identity: source.identity, stream: stream.name }, place);
        const late = lateTimes(snapshot, key, source.encoder, { from: place.finalTo, to: place.position }, delivered);
        const position = late[0] ?? place.position;
        const lag = later(0n, stream.held.to - position);
        const rowsBehind = late.length + rowsFrom(snapshot, key, place.position);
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

/**
 * Leaves word for each consumer that has passed some of these rows for good. Returns their names. Of restored rows, a
 * consumer has already had or been told of those that were there when it began.
 */
export function noteRowsBehind(snapshot: Snapshot, added: readonly StreamRows[], by: 'import' | 'restore'): string[] {
  using store = Positions.ifAny();
  const passed = knownSources(snapshot).flatMap(({ record, identity }) =>
    (store?.followersOf(identity) ?? []).flatMap(({ name, floor, positions }) =>
      added.flatMap((rows) => {
        const place = rows.sourceId === record.id ? positions.get(rows.stream) : undefined;
        const end = place && (by === 'import' ? place.finalTo : earlier(place.finalTo, place.began ?? floor));
        const [first, last] = [later(rows.first, floor), earlier(rows.last, (end ?? floor) - 1n)];
        return first <= last ? { name, identity, rows: { ...rows, first, last } } : [];
      }),
    ),
  );
  store?.transact(() => passed.forEach(({ name, identity, rows }) => store.addNotice(name, identity, rows)));
  return [...new Set(passed.map(({ name }) => name))];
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
      for (const { name: stream, held } of streams) {
        if (!names.has(stream) || !followed.has(stream)) continue;
        const finalTo = start === 'latest' ? held.to : time;
        store.place(name, { identity, stream }, { position: later(finalTo, held.from), finalTo });
      }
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
