// The answers to questions about what rows hold.

import type { Range, Span } from '../common/span.ts';
import type { Hole, SourceKey, Thinned } from './catalog.ts';
import type { Omission } from './reports.ts';

/** Whatever a question could not read. Its answer is about the rest. */
export interface Lacking {
  leftOut: Omission[];
  holes: Hole[];
  /** Streams whose segments were read whole though the range cuts them, as no encoder says which column is time. */
  uncut: string[];
}

/** A nested value, or a number that neither a `bigint` nor a double holds, as exact JSON. */
export interface JsonText {
  json: string;
}

export type Cell = bigint | number | string | boolean | JsonText | null;

export type ColumnKind = 'counter' | 'gauge' | 'histogram' | 'gaugeHistogram' | 'number' | 'other';

/** What a person knows a column by. */
export interface ColumnFacts {
  /** The stored name where it has no other. */
  metric: string;
  labels: Map<string, string>;
  unit: string | null;
  kind: ColumnKind;
}

export interface ColumnInfo extends ColumnFacts {
  /** As stored, or `name#2` and so on where a name is used for something else later. */
  name: string;
  /** Such as `u64`, `text` or `list<u64>`. */
  type: string;
}

/** One thing that is measured over time: a column, or in a long table, one occupant's part of a column. */
export interface Series extends ColumnInfo {
  id: string;
}

export interface SeriesList extends Lacking {
  series: Series[];
  /** By metric. */
  descriptions: Map<string, string>;
}

export interface RowsPage extends Lacking {
  columns: ColumnInfo[];
  rows: Cell[][];
  /** The `page` to ask for next, or null on the last. */
  next: string | null;
}

/** Part of a stream, with a row for each time and a column for each series. */
export interface GridBlock extends Lacking {
  /** How many rows the range has, and which of them is the first here. */
  total: number;
  start: number;
  /** Null for a row that cannot be read, and where no encoder says which column is time. */
  times: (bigint | null)[];
  rows: Cell[][];
  /** Of a range without rows: the time of the nearest. */
  nearest: bigint | null;
}

export interface SchemaChange {
  /** Of the first row that differs. */
  time: bigint;
  added: ColumnInfo[];
  removed: ColumnInfo[];
  changed: { before: ColumnInfo; after: ColumnInfo }[];
}

export interface SchemaHistory extends Lacking {
  /** The first has every column that the stream starts with. */
  changes: SchemaChange[];
}

export interface ColumnSizes extends Lacking {
  /** Of the sealed segments. */
  columns: (ColumnInfo & { bytes: number })[];
  /** Their footers, mostly. */
  otherBytes: number;
}

export interface Sizes {
  /** Of the file and its `-wal` together. */
  bytes: number;
  freeBytes: number;
  /** What folding the `-wal` into the file would save. */
  walOverhead: number;
  documentBytes: number;
  /** A name in the caller store counts under the stream of that name, even if there is none. */
  streams: (SourceKey & { stream: string; sealed: number; live: number; indexes: number; callerStore: number })[];
}

export interface CoverageFigures {
  /** Buckets with a row, as a share of those that the range touches. */
  ratio: number;
  /** The most empty buckets in a row. */
  longestGap: number;
  /** The latest window, ending by the range's last bucket, in which every bucket has a row. */
  lastWindow: Range | null;
  /** False where some rows' times are unknown, and a segment is taken to cover its whole span. */
  isExact: boolean;
}

export interface Coverage extends Lacking {
  /** Null where there are no rows to take it from. */
  range: Range | null;
  bucket: bigint;
  streams: (SourceKey & CoverageFigures & { name: string; thinned: Thinned[] })[];
  /** Of the buckets in which every one of those streams has a row. */
  together: CoverageFigures;
}

export interface InnerGaps {
  sourceId: number;
  stream: string;
  /** Each from the row before it to the row after it. */
  gaps: Span[];
}

export interface SqlResult extends Lacking {
  columns: { name: string; type: string }[];
  /** Empty where they went to a file. */
  rows: Cell[][];
  /** How many were returned or written, and whether the query has more. */
  count: number;
  truncated: boolean;
}
