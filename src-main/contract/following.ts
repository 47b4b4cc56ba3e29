// What replication and consumers tell their callers.

import { ALL_TIME, earlier, type Range, type Span } from '../common/span.ts';
import { isoTime } from '../common/time-format.ts';
import { listed } from '../common/words.ts';
import type { Frontier, SourceKey } from './catalog.ts';
import type { Cell } from './tables.ts';

/** The subscribers of these releases take only some of what Cambium's does. */
export const DENDRO_RELEASES = ['0.2.1', '0.6.1'] as const;

/** A stretch of one stream whose rows a follower did not get. */
export interface Missed extends Range {
  /** Its uuid. */
  source: string | null;
  sourceName: string;
  stream: string;
  reason: 'removed' | 'unreadable' | 'too-old' | 'too-large';
  detail: string;
}

export const describeMissed = ({ stream, sourceName, from, to, detail }: Missed): string =>
  `Missed: the rows of ${stream} of ${sourceName} from ${isoTime(from)} to ${isoTime(to)}: ${detail}.`;

/** `the consumers a and b` */
export const consumersNamed = (names: readonly string[]): string =>
  `the ${names.length === 1 ? 'consumer' : 'consumers'} ${listed(names)}`;

export const describeHeldBack = (consumers: readonly string[]): string =>
  `Older rows are kept until they have been read by ${consumersNamed(consumers)}.`;

export type Loss = Omit<Missed, 'source' | 'sourceName' | 'stream'>;

export const lossOf = ({ first, last }: Span, reason: Loss['reason'], detail: string): Loss => ({
  from: first,
  to: last + 1n,
  reason,
  detail,
});

/**
 * What retention has taken from a follower that has had every row before `from`, in a stream that now starts at `oldest`.
 * dendro records no removal, so past Cambium's own record, a follower whose last row is gone must assume a loss.
 */
export function overtaken(from: bigint, oldest: bigint | undefined, frontier: Frontier | undefined): Loss | undefined {
  if (oldest !== undefined && oldest <= from) return undefined;
  const isRecorded = frontier && (oldest === undefined || frontier.next === null || oldest <= frontier.next);
  const to = isRecorded ? earlier(frontier.newest + 1n, oldest ?? ALL_TIME.to) : (oldest ?? from);
  return to > from ? { from, to, reason: 'removed', detail: 'retention removed them first' } : undefined;
}

const NO_COUNTS = {
  sources: 0,
  sourceUpdates: 0,
  rows: 0,
  rowsHeld: 0,
  /** Rows that came without the caller store entries that they depend on. */
  rowsSkipped: 0,
  segments: 0,
  segmentsHeld: 0,
  callerEntries: 0,
  clockOffsets: 0,
  /** Revisions of documents, and those that the copy cannot hold since it has schema 4. */
  documents: 0,
  documentsLeftOut: 0,
  /** How often the publisher said that it had passed over an interval. */
  gaps: 0,
  unknownFrames: 0,
};

/** What a subscriber has done. `held` counts what the copy already had. */
export type Replicated = typeof NO_COUNTS & { missed: Missed[] };

export const nothingReplicated = (): Replicated => ({ ...NO_COUNTS, missed: [] });

export interface FramesPage {
  bytes: Uint8Array;
  missed: Missed[];
  /** A sentence for each thing other than rows that the subscriber's release cannot be sent. */
  unsent: string[];
  isCaughtUp: boolean;
  /** To pass to the next call. Only the publisher understands it. */
  progress: unknown;
}

/** A row by its columns' names. Those that are null are left out. */
export type FollowedRow = Record<string, Cell>;

/** One stream of a source, in whichever copy of it. */
export interface Track {
  /** The source's uuid, or what stands in for one. */
  identity: string;
  stream: string;
}

/** A stream that a consumer has selected, as it stands. */
export interface TrackEnds extends Track {
  /** From its oldest row to just past its newest. It is empty where retention has left none. */
  held: Range;
  /** The oldest row that retention is known to have removed. */
  removedFrom: bigint | null;
}

export interface Tracks {
  identities: string[];
  tracks: TrackEnds[];
  /** With `mustMatch`: what damage may hide after each stream's end. */
  missed: Missed[];
  /** The consumer's start and stop, where they were given as times. */
  range: Range;
}

/** Stands for everything up to `ts` in one stream: the rows of that time, if any, or a stretch that is missed. */
export interface Entry extends Track, Pick<Missed, 'source' | 'sourceName'> {
  /** The times, up to this entry's, of live rows that cannot be read. Once reported, they count as delivered. */
  unreadable?: bigint[];
  ts: bigint;
  rows: FollowedRow[];
  missed?: Missed;
}

export interface EntriesPage {
  entries: Entry[];
  /** The streams in which no row was written behind the position, and how far each is sealed. */
  checked: (Track & { sealedTo: bigint })[];
  /** Live rows that have no encoder. They come once the recorder has sealed them. */
  undecoded: Missed[];
}

export interface ConsumerInfo {
  name: string;
  /** How many are running now. */
  workers: number;
  /** The most by which a stream's newest row is ahead of its position. */
  lag: bigint;
  rowsBehind: number;
  streams: ConsumerPosition[];
}

export interface ConsumerPosition extends SourceKey {
  stream: string;
  /** Every row before this time is acknowledged. */
  position: bigint;
  lag: bigint;
  /** A segment that the position lies in counts in proportion. */
  rowsBehind: number;
}
