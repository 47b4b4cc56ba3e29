// What the container stores. Rows, segments and indexes are opaque bytes here.

import type { Span } from '../common/span.ts';

export interface SourceRecord {
  id: number;
  uuid: string | null;
  labels: Map<string, string>;
  metadata: Map<string, string>;
  complete: boolean;
  clockAnchor: bigint;
  heartbeat: bigint | null;
  heartbeatInterval: bigint | null;
}

/** Names one stream, or one name in the caller store. */
export interface StreamKey {
  sourceId: number;
  stream: string;
}

export interface Row {
  ts: bigint;
  wallOffset: bigint;
  bytes: Uint8Array;
}

export interface StreamRow extends Row {
  stream: string;
}

export interface Segment extends Span {
  /** The rows that went in, which need not be the number of Parquet rows. */
  rows: number;
  bytes: Uint8Array;
  index?: Uint8Array;
}

export interface CallerRow {
  ts: bigint;
  bytes: Uint8Array;
}

export interface ClockOffset {
  ts: bigint;
  offset: bigint;
}

export interface ReadSegment extends Segment {
  /** Null for one that was encoded from live rows just now. */
  seq: number | null;
}
