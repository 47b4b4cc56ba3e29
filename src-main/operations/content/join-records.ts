// One source's labels and metadata, from those of its copies.

import { LosslessNumber, stringify } from 'lossless-json';
import type { SourceRecord } from '../../archive/records.ts';
import { type ListKey, readList, withList } from '../../archive/reserved-keys.ts';
import { readRetention, withRetention } from '../../archive/retention-record.ts';
import { withThinned } from '../../archive/thinned-record.ts';
import { ascending } from '../../common/collections.ts';
import { isRecord, toJson } from '../../common/json.ts';
import { ALL_TIME } from '../../common/span.ts';
import type { Frontier } from '../../contract/catalog.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { type Excerpt, totalsOf } from './excerpt.ts';
import { thinnedOnceJoined } from './thinned.ts';

/** Each list, and the member that puts its entries in order. */
const LISTS: [ListKey, string][] = [
  ['events', 'timestamp'],
  ['writer_sessions', 'clock_anchor_wall_ns'],
  ['producer_epochs', 'from_ts'],
];

/** The one that reaches furthest, or of those the last. Its labels are the most likely to be current. */
export function freshest(copies: readonly Excerpt[]): Excerpt {
  const reach = ({ source }: Excerpt): bigint => spanOfSources([source])?.last ?? ALL_TIME.from;
  return copies.reduce((best, copy) => (reach(copy) >= reach(best) ? copy : best));
}

/** `base` settles every value that has one place. Lists get each copy's entries, once. */
export function joinRecords(base: Excerpt, copies: readonly Excerpt[]): SourceRecord {
  if (copies.length === 1) return base.record;
  let metadata = new Map([...copies.flatMap(({ record }) => [...record.metadata]), ...base.record.metadata]);
  for (const [key, timeMember] of LISTS) {
    const entries = distinct(
      [base, ...copies].map(({ record }) => readList(record.metadata, key) ?? []),
      stringify,
    );
    if (entries.length === (readList(metadata, key)?.length ?? 0)) continue;
    const timeOf = (entry: unknown): bigint => {
      const time = isRecord(entry) ? entry[timeMember] : undefined;
      return time instanceof LosslessNumber && /^-?\d+$/.test(time.value) ? BigInt(time.value) : ALL_TIME.to;
    };
    metadata = withList(
      metadata,
      key,
      entries.sort((a, b) => ascending(timeOf(a), timeOf(b))),
    );
  }
  const pins = distinct(
    copies.map(({ record }) => readRetention(record.metadata).pins),
    toJson,
  );
  metadata = withThinned(metadata, thinnedOnceJoined(copies));
  return { ...base.record, metadata: withRetention(metadata, { pins, frontiers: frontiersOf(copies) }) };
}

/** A stream has lost only as much as the copy that has lost least. */
export function frontiersOf(copies: readonly Excerpt[]): Frontier[] {
  const records = copies.map(({ record, streams }) => ({ streams, ...readRetention(record.metadata) }));
  return [
    ...Map.groupBy(
      records.flatMap(({ frontiers }) => frontiers),
      ({ stream }) => stream,
    ),
  ].flatMap(([stream, all]) => {
    const least = all.reduce((best, each) => (each.since < best.since ? each : best));
    const isWholeSomewhere = records.some(({ streams, frontiers }) => {
      const own = streams.get(stream);
      const first = own && totalsOf(own)?.first;
      const reachesBack = first !== undefined && first <= (least.oldest ?? first);
      return reachesBack && !frontiers.some((each) => each.stream === stream);
    });
    return isWholeSomewhere ? [] : least;
  });
}

/** An entry that one list has twice stays twice. */
function distinct<Entry>(lists: readonly Entry[][], textOf: (entry: Entry) => string | undefined): Entry[] {
  const groups = new Map<string | undefined, Entry[]>();
  for (const list of lists) {
    for (const [text, alike] of Map.groupBy(list, (entry) => textOf(entry)))
      if (alike.length > (groups.get(text)?.length ?? 0)) groups.set(text, alike);
  }
  return [...groups.values()].flat();
}
