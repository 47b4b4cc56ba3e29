// What writers and editors answer.

import type { Span } from '../common/span.ts';

export interface LateRow {
  stream: string;
  ts: bigint;
}

export interface Appended {
  /** How many rows are now durable. */
  rows: number;
  /** Rows that were not stored, because their stream is already sealed past their time. */
  late: LateRow[];
}

export interface Sealed {
  segments: number;
  rows: number;
  /** Rows at the start of a tail that the encoder left out. They are gone. */
  skipped: (Span & { stream: string; rows: number })[];

  /** Why the seal could not be saved for now, or null. Its rows stay live, and the next retention pass tries again. */
  deferred: string | null;
}

export interface Evicted {
  segments: number;
  sealedRows: number;
  /** Rows that were not yet sealed, and that `unsealed: 'drop'` deleted. */
  liveRows: number;
  callerRows: number;
  /** Selected streams that were spared, because their deferred seal still cannot be saved. */
  heldStreams: string[];
  /** Consumers that have yet to read rows from before the cutoff, which therefore stay. */
  heldBy: string[];
}

export interface WriterStatus {
  /** Commits of appended rows. */
  commits: number;
  /** The latest failure of something that no call was waiting for, such as a heartbeat or a checkpoint. */
  upkeepFailure: string | null;
  sources: SourceStatus[];
}

export interface SourceStatus {
  id: number;
  rows: number;
  lateRows: number;
  /** Rows of appends that were rejected. */
  refusedRows: number;
  deferredStreams: string[];
}
