// How each source of an archive stands against what was signed. A listing leaves out whatever upstream's copy changes.

import { createHash } from 'node:crypto';
import type { StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sortedEntries, sum } from '../common/collections.ts';
import { isUnreadable } from '../common/errors.ts';
import { ALL_TIME } from '../common/span.ts';
import { formatTime } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import type { SourceInfo, StreamTotals } from '../contract/catalog.ts';
import { bytesIn } from '../contract/totals.ts';
import { type KnownSource, knownSources } from '../follow/identities.ts';
import { describeSource } from '../queries/catalog.ts';
import type { ReadContext } from '../stream/reader.ts';
import { tailOf } from '../stream/tail.ts';
import { compareContents, listContents } from './contents.ts';
import { findingAbout, flawFindings, type SourceFinding as Finding } from './findings.ts';
import { canonical, timeOf } from './forms.ts';
import type { Headed } from './lineage.ts';
import type { SourceListing } from './records.ts';
import { Store } from './store.ts';
import { listTail, standingOfTail } from './tails.ts';

export type Examiner = Pick<ReadContext, 'step' | 'encoders'>;
export type OnStep = Examiner['step'];

export type SourceChain = KnownSource & Headed;

export interface Examined extends SourceChain {
  /** As it is now. Undefined where some of it cannot be read. */
  listing: SourceListing | undefined;
  findings: Finding[];
}

export function chainsIn(snapshot: Snapshot): SourceChain[] {
  return knownSources(snapshot).map((source) => {
    const store = new Store(source.record.metadata);
    return { ...source, store, head: store.latest('result', source.identity) };
  });
}

export const signedListingOf = ({ head }: Pick<SourceChain, 'head'>): SourceListing | undefined =>
  head && 'streams' in head.content ? head.content : undefined;

/** Reads every segment once. Only a listing that is to be signed is worth decoding the tails for. */
export function examine(
  snapshot: Snapshot,
  chains: readonly SourceChain[],
  { step, encoders }: Examiner,
  purpose: 'check' | 'sign',
): Examined[] {
  const sources = chains.map((chain) => ({ chain, source: describeSource(snapshot, encoders, chain.record) }));
  const progress = { done: 0, all: sum(sources, ({ source }) => bytesIn(source.streams)) };
  return sources.map(({ chain, source }) => {
    const signed = signedListingOf(chain);
    const counts = new Map(signed?.streams.map(({ name, segments }) => [name, segments]));
    const streams = source.streams.map((stream) => {
      const advance = (bytes: number): void => step(`Hashing ${stream.name}`, (progress.done += bytes) / progress.all);
      const key = { sourceId: source.id, stream: stream.name };
      return { ...stream, ...digestsOf(snapshot, key, counts.get(stream.name), advance) };
    });
    const sealed = streams.filter(({ segments }) => segments > 0);
    const listing = {
      uuid: source.uuid,
      labels: sortedEntries(source.labels),
      streams: sealed.map(({ name, segments, all }) => ({ name, segments, digest: '', ...all })),
    };
    const rest = examineRest({ snapshot, chain, source, streams, encoders, step }, purpose);
    const findings = [
      ...flawFindings(chain.store),
      ...(signed ? differences(signed, listing, streams) : [unsigned(chain)]),
      ...rest.findings,
      ...earlierMatch(chain, listing),
    ];
    const isWhole = rest.contents && sealed.every(({ all }) => all);
    return { ...chain, listing: isWhole ? { ...listing, contents: rest.contents } : undefined, findings };
  });
}

interface SegmentDigests {
  digest: string;
  indexes: string;
}

/** Of all of a stream's segments, and of as many as were signed. One is undefined if a segment in it cannot be read. */
interface Digests {
  all?: SegmentDigests;
  signed?: SegmentDigests;
  /** One past the signed segments, and how many rows the later ones have. */
  laterFrom: bigint;
  laterRows: number;
}

type DigestedStream = StreamTotals & Digests;

function digestsOf(snapshot: Snapshot, key: StreamKey, signedCount = 0, advance: (bytes: number) => void): Digests {
  const segments = snapshot.segments(key);
  const [later, end] = [segments.slice(signedCount), segments[signedCount - 1]?.last];
  const digests: Digests = {
    laterFrom: end === undefined ? ALL_TIME.from : end + 1n,
    laterRows: sum(later, ({ rows }) => rows),
  };
  // A later segment that reaches into the signed time changes what was recorded then.
  const isBackdated = later.some(({ first }) => first < digests.laterFrom);
  const [content, indexes] = [createHash('sha256'), createHash('sha256')];
  const soFar = (): SegmentDigests => ({ digest: content.copy().digest('hex'), indexes: indexes.copy().digest('hex') });
  try {
    for (const [place, { seq, rows, first, last }] of segments.entries()) {
      const [bytes, index] = [snapshot.segmentBytes(key, seq), snapshot.segmentIndex(key, seq)];
      content.update(`${rows} ${first} ${last} ${bytes.length}\n`).update(bytes);
      if (index) indexes.update(`${place} ${index.length}\n`).update(index);
      if (place + 1 === signedCount && !isBackdated) digests.signed = soFar();
      advance(bytes.length);
    }
    return { ...digests, all: soFar() };
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return digests;
  }
}

interface Subject extends Examiner {
  snapshot: Snapshot;
  chain: SourceChain;
  source: SourceInfo;
  streams: readonly DigestedStream[];
}

/** All but the segments and the labels. */
function examineRest(
  subject: Subject,
  purpose: 'check' | 'sign',
): { contents?: SourceListing['contents']; findings: Finding[] } {
  const { snapshot, chain, source, encoders, step } = subject;
  const signed = signedListingOf(chain)?.contents;
  try {
    const tails = source.streams.flatMap(({ name: stream, liveRows, last }) => {
      if (liveRows === 0) return [];
      step(`Hashing the unsealed rows of ${stream}`);
      const tail = purpose === 'sign' ? tailOf(source, stream, encoders) : undefined;
      return listTail(snapshot, { sourceId: source.id, stream }, last, tail);
    });
    const now = listContents(snapshot, chain.record, chain.store);
    const findings = signed
      ? [...tailFindings(subject, signed.tails), ...compareContents(signed, now, snapshot, chain.record)]
      : [];
    return { contents: { ...now, tails }, findings };
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return { findings: signed ? [changed('Some of what was signed cannot be read.')] : [] };
  }
}

function tailFindings(
  { snapshot, source, streams, encoders }: Subject,
  signed: NonNullable<SourceListing['contents']>['tails'],
): Finding[] {
  const starts = new Map(streams.map(({ name, laterFrom }) => [name, laterFrom]));
  const { changed: altered = [], unknown = [] } = Object.groupBy(signed, (tail) => {
    const [key, from] = [{ sourceId: source.id, stream: tail.name }, starts.get(tail.name) ?? ALL_TIME.from];
    return standingOfTail(snapshot, key, tail, from, tailOf(source, tail.name, encoders));
  });
  return [
    ...findingAbout('changed', namesOf(altered), 'Unsealed rows that were signed differ or are gone'),
    ...findingAbout(
      'changed',
      namesOf(unknown),
      'Signed rows were sealed since, and cannot be compared without their encoder',
    ),
  ];
}

const namesOf = (some: readonly { name: string }[]): string[] => some.map(({ name }) => name);

function differences(signed: SourceListing, now: SourceListing, streams: readonly DigestedStream[]): Finding[] {
  const digests = new Map(streams.map((stream) => [stream.name, stream.signed]));
  const {
    altered = [],
    reindexed = [],
    gone = [],
  } = Object.groupBy(signed.streams, ({ name, digest, indexes }) => {
    const own = digests.get(name);
    if (own?.digest !== digest) return digests.has(name) ? 'altered' : 'gone';
    return (indexes ?? own.indexes) === own.indexes ? 'same' : 'reindexed';
  });
  const alteredNames = new Set(namesOf(altered));
  const signedLive = new Map(signed.contents?.tails.map(({ name, count }) => [name, count]));
  const added = ({ name, laterRows, liveRows }: DigestedStream): number =>
    laterRows + liveRows - (signedLive.get(name) ?? 0);
  const grown = streams.filter((stream) => added(stream) > 0 && !alteredNames.has(stream.name));
  const rows = `${counted(sum(grown, added), 'row')}, added since${signed.contents ? '' : ' or not yet sealed'}`;
  return [
    ...(canonical(signed.labels) === canonical(now.labels)
      ? []
      : [changed('Its labels differ from those that were signed.')]),
    ...findingAbout('changed', namesOf(altered), 'Segments differ from those that were signed'),
    ...findingAbout('changed', namesOf(reindexed), 'Caller indexes differ from those that were signed'),
    ...findingAbout('changed', namesOf(gone), 'Signed streams are gone'),
    ...findingAbout('grown', namesOf(grown), `No signature covers ${rows}`),
  ];
}

/** A replica, for one, gets the receipts of a compaction without its segments. */
function earlierMatch({ store, identity, head }: SourceChain, now: SourceListing): Finding[] {
  const textOf = (listing: SourceListing | undefined): string =>
    canonical([listing?.labels ?? null, listing?.streams.map(({ name, digest }) => [name, digest]) ?? null]);
  const text = textOf(now);
  const match = store.versions('result', identity).findLast((each) => textOf(signedListingOf({ head: each })) === text);
  if (!match || !head || textOf(signedListingOf({ head })) === text) return [];
  const when = formatTime(timeOf(match.receipt.tx));
  return [changed(`Its segments are exactly as they were when signed on ${when} UTC, but it has later receipts.`)];
}

const changed = (detail: string): Finding => ({ state: 'changed', names: [], detail });

const unsigned = ({ store }: SourceChain): Finding =>
  store.idsOf('result').length > 0
    ? changed('Its receipts are for a source with another uuid.')
    : { state: 'unsigned', names: [], detail: 'It is not signed.' };
