import type { Range, Span } from '../common/span.ts';

export interface ArchiveInfo {
  file: string;
  schema: number;
  /** The size of the file and its `-wal` together. */
  bytes: number;
  freeBytes: number;
  /** The size of the `-wal` companion file, which holds the newest rows of a running or crashed recording. */
  walBytes: number;
  /** Whether another program has the archive open. Null where the system cannot tell without disturbing it. */
  inUse: boolean | null;
  sources: SourceInfo[];
  /** The parts of the catalog that are damaged. The sources' figures leave them out. */
  holes: Hole[];
}

/** Where something is or may be missing, though nobody can say how many rows. */
export interface Hole {
  /** Null where it concerns the whole archive, or a whole source. */
  sourceId: number | null;
  stream: string | null;
  /** The times of the nearest known rows, or null where there are none. */
  after: bigint | null;
  before: bigint | null;
  /** How many segments are missing there, if that is known. */
  segments?: number;
  detail: string;
}

export interface SourceInfo {
  /** Local to this file. `uuid` is the identity that copies keep. */
  id: number;
  uuid: string | null;
  /** Made from the labels, and unique within the archive. */
  name: string;
  labels: Map<string, string>;
  metadata: Map<string, string>;
  /** Whether the recorder finished. A finished source can still have rows that are not sealed. */
  complete: boolean;
  /** The encoder that Cambium reads live rows with, or null if it has none for this source. */
  encoder: string | null;
  /** A count that a running recorder raises at every interval. */
  heartbeat: bigint | null;
  heartbeatInterval: bigint | null;
  events: SourceEvent[];
  writerSessions: WriterSession[];
  producerEpochs: ProducerEpoch[];
  streams: StreamInfo[];
  /** For each stream that Cambium's retention has removed rows from, though it may have none left. */
  frontiers: Frontier[];
  pins: Pin[];
  /** In time order within each stream. */
  thinned: Thinned[];
}

/** An unbroken stretch of a stream's rows, of which only some samples are left. */
export interface Thinned extends Span {
  stream: string;
  every: bigint;
  /** The usual time between its rows before that. */
  interval: bigint;
}

export interface Frontier {
  stream: string;
  /** Rows before this may be gone. Some may remain, in a segment that was kept whole. */
  since: bigint;
  /** One past the newest row that was sealed when retention last ran. */
  seal: bigint;
  /** The time of the oldest row removed, where that was recorded. */
  oldest: bigint | null;
  /** No row after this was removed. */
  newest: bigint;
  /** The oldest row that retention left, if it left any. A later start means that another program removed more. */
  next: bigint | null;
}

/** Retention removes nothing from a pin's start on. */
export interface Pin extends Range {
  reason: string;
}

export interface StreamInfo extends StreamTotals {
  /** The stream whose rows this one only labels, as an occupant stream does. Its own times say little. */
  supports: string | null;
}

export interface StreamTotals extends Span {
  name: string;
  segments: number;
  sealedRows: number;
  liveRows: number;
  /** The size of the sealed segments. */
  bytes: number;
  liveBytes: number;
  /** One past the newest sealed row. Nothing can be appended before it. */
  seal: bigint | null;
  /** The time of the oldest row that is not yet sealed. */
  firstLive: bigint | null;
}

export interface SourceEvent {
  time: bigint;
  /** Null for a moment. */
  duration: bigint | null;
  description: string;
  kind: string | null;
  details: string | null;
  /** Its labels, and other keys such as `node`, `instance`, `source` and `id`. A value that is not text is JSON. */
  attributes: Map<string, string>;
}

export interface WriterSession {
  session: string | null;
  started: bigint;
  /** The version of dendro that the writer named. */
  dendro: string | null;
  resumedAfter: bigint | null;
}

export interface ProducerEpoch {
  epoch: string;
  from: bigint | null;
}

export interface SegmentInfo extends Span {
  seq: number;
  rows: number;
  bytes: number;
}

/** The same, a field to an array. */
export type PackedSegments = Record<'seq' | 'rows' | 'bytes', Float64Array> & Record<keyof Span, BigInt64Array>;

export interface Timeline extends ArchiveInfo {
  lanes: Lane[];
  /** Whether the file is one of Rezolus's older kinds, which can be read but not changed. */
  isConverted: boolean;
  /** Differs after any write to the archive. */
  revision: string;
}

/** One stream, as the timeline draws it. */
export interface Lane {
  sourceId: number;
  stream: string;
  /** In time order. */
  segments: PackedSegments;
  /** The usual time between rows, or 0 where rows keep no rhythm. */
  interval: bigint;
  /** Breaks between segments, or before the live rows: each from the row before it to the row after it. */
  gaps: Span[];
  /** Where retention removed rows, in time order. */
  removed: Span[];
  thinned: Thinned[];
}

/** Says which source something belongs to. */
export interface SourceKey {
  sourceId: number;
  /** Its uuid. */
  source: string | null;
  sourceName: string;
}

export interface CallerName extends SourceKey, Span {
  name: string;
  entries: number;
  bytes: number;
}

export interface CallerEntry extends SourceKey, Reading {
  time: bigint;
  value: Uint8Array;
}

export interface CallerPage {
  entries: CallerEntry[];
  /** The `page` to ask for next, or null on the last. */
  next: string | null;
}

/** In the order that they are tried. Short text is often valid MessagePack too, so text comes first. */
export const BYTES_FORMATS = ['json', 'text', 'msgpack', 'hex'] as const;
export type BytesFormat = (typeof BYTES_FORMATS)[number];

/** Opaque bytes as text. */
export interface Reading {
  format: BytesFormat;
  text: string;
  truncated: boolean;
}

export interface DocumentName {
  kind: string;
  name: string;
}

/** One state of a document. A deletion has neither schema nor body. */
export interface DocumentRevision extends DocumentName {
  uuid: string;
  /** Names the body's layout, for whoever reads it. Cambium does not interpret it. */
  schema: string | null;
  /** JSON text, exactly as it was given. */
  body: string | null;
  created: bigint;
  /** The uuid of the revision that was newest when this one was written. */
  supersedes: string | null;
}

export interface HistoryEntry extends DocumentRevision {
  /** Whether the current revision was written without knowing this one, as happens when copies are combined. */
  displaced: boolean;
}

/** Two revisions that were written without knowing each other. Both stay in the history. */
export interface DocumentFork extends DocumentName {
  /** Their uuids. */
  displaced: string;
  current: string;
}
