// What a user's encoder is.

import type { Row, Segment } from '../archive/records.ts';

export interface StreamContext {
  stream: string;
  /** Every stream of the source. */
  streams: ReadonlySet<string>;
}

export interface EncodeContext extends StreamContext {
  /** The source's id in the archive that the rows come from. */
  sourceId: number;
  uuid: string | null;
  /** What `anchors` kept of the rows before these, when a tail is encoded in parts. */
  earlier: readonly Row[];
  /** Reports a row that contributes nothing to the segment. */
  skipRow: (row: Row, reason: string) => void;
  /** Reports one value that the segment has no place for. The rest of its row is kept. */
  dropValue: (row: Row, column: string) => void;
}

export type FileKeys = ReadonlyMap<string, string>;

interface EncoderBase {
  /** Stored as a source's `encoder` metadata, so that no other encoder is used on its rows. */
  readonly version?: string;
  /** Throws to refuse a row as it is appended. */
  check?(row: Row): void;
}

/** Says only what a row's columns are. Cambium lays them out as it does JSON rows. */
interface RowDecoder extends EncoderBase {
  decode(row: Row): object;
}

export interface SegmentEncoder extends EncoderBase {
  /** The column that holds each row's time, in nanoseconds. Without it, segments are never cut. */
  readonly timeColumn?: string;

  /** Gets one or more rows, oldest first. The segment must account for one unbroken run of them. */
  encode(context: EncodeContext, rows: readonly Row[]): Segment | undefined;

  /** Which of `rows` later rows need in order to be decoded. */
  anchors?(context: StreamContext, rows: readonly Row[]): Row[];

  /** The Parquet keys of a run of segments once the next joins it, or undefined if it must not. By default they must be equal. */
  mergeKeys?(run: FileKeys, next: FileKeys): FileKeys | undefined;
}

/** The default export of a user's module. */
export type EncoderModule = RowDecoder | SegmentEncoder;
