// How each source of an archive stands against what was signed. A listing leaves out whatever upstream's copy changes.

import { createHash } from 'node:crypto';
import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { byUtf8, sortedEntries, sum } from '../common/collections.ts';
import { isUnreadable } from '../common/errors.ts';
import { formatTime } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import type { StreamTotals } from '../contract/catalog.ts';
import { type KnownSource, knownSources } from '../follow/identities.ts';
import { findingAbout, flawFindings, type SourceFinding as Finding } from './findings.ts';
import { canonical, timeOf } from './forms.ts';
import type { SourceListing } from './records.ts';
import { Store, type Version } from './store.ts';

export type OnStep = (step: string, fraction?: number) => void;

export interface SourceChain extends KnownSource {
  store: Store;
  /** Its newest result. */
  head: Version<'result'> | undefined;
}

export interface Examined extends SourceChain {
  /** As it is now. Undefined where a segment cannot be read. */
  listing: SourceListing | undefined;
  findings: Finding[];
}

export function chainsIn(snapshot: Snapshot): SourceChain[] {
  return knownSources(snapshot).map((source) => {
    const store = new Store(source.record.metadata);
    return { ...source, store, head: store.latest('result', source.identity) };
  });
}

/** Reads every segment once. */
export function examine(snapshot: Snapshot, chains: readonly SourceChain[], step: OnStep): Examined[] {
  const totals = chains.map(({ record }) => snapshot.streams(record.id));
  const progress = { done: 0, all: sum(totals.flat(), ({ bytes }) => bytes) };
  return chains.map((chain, index) => {
    const { record, head } = chain;
    const signed = head && 'streams' in head.content ? head.content : undefined;
    const counts = new Map(signed?.streams.map(({ name, segments }) => [name, segments]));
    const streams = (totals[index] ?? []).map((stream) => {
      const advance = (bytes: number): void => step(`Hashing ${stream.name}`, (progress.done += bytes) / progress.all);
      return {
        ...stream,
        ...digestsOf(snapshot, { sourceId: record.id, stream: stream.name }, counts.get(stream.name), advance),
      };
    });
    const sealed = streams.filter(({ segments }) => segments > 0).sort((a, b) => byUtf8(a.name, b.name));
    const listing = {
      uuid: record.uuid,
      labels: sortedEntries(record.labels),
      streams: sealed.map(({ name, segments, digest = '' }) => ({ name, segments, digest })),
    };
    const findings = [
      ...flawFindings(chain.store),
      ...(signed ? differences(signed, listing, streams) : [unsigned(chain)]),
      ...earlierMatch(chain, listing),
    ];
    return {
      ...chain,
      listing: sealed.every(({ digest }) => digest !== undefined) ? listing : undefined,
      findings,
    };
  });
}

/** Of all of a stream's segments, and of as many as were signed. One is undefined if a segment in it cannot be read. */
interface Digests {
  digest?: string;
  signedDigest?: string;
  laterRows: number;
}

function digestsOf(snapshot: Snapshot, key: StreamKey, signedCount = 0, advance: (bytes: number) => void): Digests {
  const segments = snapshot.segments(key);
  const digests: Digests = { laterRows: sum(segments.slice(signedCount), ({ rows }) => rows) };
  // A later segment that reaches into the signed time changes what was recorded then.
  const isBackdated = segments
    .slice(signedCount)
    .some(({ first }) => first <= (segments[signedCount - 1]?.last ?? first - 1n));
  const hash = createHash('sha256');
  try {
    for (const [index, { seq, rows, first, last }] of segments.entries()) {
      const bytes = snapshot.segmentBytes(key, seq);
      hash.update(`${rows} ${first} ${last} ${bytes.length}\n`).update(bytes);
      if (index + 1 === signedCount && !isBackdated) digests.signedDigest = hash.copy().digest('hex');
      advance(bytes.length);
    }
    return { ...digests, digest: hash.digest('hex') };
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return digests;
  }
}

function differences(
  signed: SourceListing,
  now: SourceListing,
  streams: readonly (StreamTotals & Digests)[],
): Finding[] {
  const digests = new Map(streams.map(({ name, signedDigest }) => [name, signedDigest]));
  const { altered = [], gone = [] } = Object.groupBy(signed.streams, ({ name, digest }) =>
    digests.get(name) === digest ? 'same' : digests.has(name) ? 'altered' : 'gone',
  );
  const alteredNames = new Set(altered.map(({ name }) => name));
  const grown = streams.filter(({ name, laterRows, liveRows }) => laterRows + liveRows > 0 && !alteredNames.has(name));
  const rows = counted(
    sum(grown, ({ laterRows, liveRows }) => laterRows + liveRows),
    'row',
  );
  const namesOf = (some: readonly { name: string }[]): string[] => some.map(({ name }) => name);
  return [
    ...(canonical(signed.labels) === canonical(now.labels)
      ? []
      : [changed('Its labels differ from those that were signed.')]),
    ...findingAbout('changed', namesOf(altered), 'Segments differ from those that were signed'),
    ...findingAbout('changed', namesOf(gone), 'Signed streams are gone'),
    ...findingAbout('grown', namesOf(grown), `No signature covers ${rows}, added since or not yet sealed`),
  ];
}

/** A replica, for one, gets the receipts of a compaction without its segments. */
function earlierMatch({ store, identity, head }: SourceChain, now: SourceListing): Finding[] {
  const text = canonical(now);
  const match = store.versions('result', identity).findLast(({ content }) => canonical(content) === text);
  if (!match || !head || canonical(head.content) === text) return [];
  return [
    changed(
      `It is exactly as it was when signed on ${formatTime(timeOf(match.receipt.tx))} UTC, but has later receipts.`,
    ),
  ];
}

const changed = (detail: string): Finding => ({ state: 'changed', names: [], detail });

const unsigned = ({ store }: SourceChain): Finding =>
  store.idsOf('result').length > 0
    ? changed('Its receipts are for a source with another uuid.')
    : { state: 'unsigned', names: [], detail: 'It is not signed.' };
