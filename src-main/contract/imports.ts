// What an import says of itself.

import type { Span } from '../common/span.ts';
import type { TimeUnit } from '../common/time-values.ts';
import type { SourceKey } from './catalog.ts';
import type { BindingPlan, ReceiptBase } from './reports.ts';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export const DECIMAL_MARKS = ['.', ','] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

export const FORMAT_NAMES = {
  csv: 'CSV',
  jsonl: 'JSON Lines',
  parquet: 'Parquet',
  'timeseries-table': 'a timeseries-table-format table',
  'event-log': 'an eventuary event log',
  'rezolus-parquet': 'a Rezolus Parquet recording',
  'rez-tar': 'a .rez recording',
  'rez-sqlite': 'a .rez recording',
} as const;
export type ImportFormat = keyof typeof FORMAT_NAMES;

/** The start of a CSV file. */
export interface TextLayout {
  lines: string[];
  /** The number of its header's line, or null if it has none. */
  header: number | null;
}

export interface ReadColumn {
  name: string;
  /** Null for any other type, and where it has no values. */
  type: 'integer' | 'number' | 'boolean' | 'text' | null;
  unit: string | null;
  /** Whether reading it as numbers drops a digit that was typed, as in 1.10. */
  dropsDigits: boolean;
}

/** How an input is read. Of a folder, its first file stands for the rest. */
export interface InputPreview {
  file: string;
  format: ImportFormat;
  /** Empty for a recording of Rezolus's. */
  columns: string[];
  firstRows: (string | null)[][];
  /** Null until it is settled. */
  time: string | null;
  /** Null where times are dates. */
  timeUnit: TimeUnit | null;
  /** That of dates which have no offset. Null where times are numbers. */
  zone: string | null;
  layout: TextLayout | null;
  /** The first rows as they will be stored. Null while anything is in doubt. */
  read: { columns: ReadColumn[]; rows: { time: bigint; cells: (string | null)[] }[] } | null;
}

export interface RefusedRow {
  file: string;
  /** In Parquet the row's number, and in an event log its sequence. */
  line: number;
  reason: string;
}

/** Buckets of one stream that both the archive and the input have rows in. The span is of their starts. */
export interface Clash extends SourceKey, Span {
  stream: string;
  bucket: bigint;
  buckets: number;
}

export interface ImportFacts {
  operation: 'import';
  /** The new archive, or the one that is added to. */
  output: string;
  inputs: InputPreview[];
  refusedRows: number;
  /** The first 1,000 of them. */
  refused: RefusedRow[];
  clashes: Clash[];
}

export type ImportPlan = BindingPlan & ImportFacts;
export type ImportReceipt = ReceiptBase & ImportFacts;
