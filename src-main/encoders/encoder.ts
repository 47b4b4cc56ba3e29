import type { Field } from '@uwdata/flechette';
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

interface SegmentEncoder extends EncoderBase {
  /** The column that holds each row's time, in nanoseconds. Without it, segments are never cut. */
  readonly timeColumn?: string;

  /** Gets one or more rows, oldest first. The segment must account for one unbroken run of them. */
  encode(context: EncodeContext, rows: readonly Row[]): Segment | undefined;

  /** Which of `rows` later rows need in order to be decoded. */
  anchors?(context: StreamContext, rows: readonly Row[]): Row[];
}

/** The default export of a user's module. */
export type EncoderModule = RowDecoder | SegmentEncoder;

/** Turns a stream's rows into a segment, and says what its segments mean. Operations hold no such knowledge. */
export interface Encoder extends SegmentEncoder {
  /** Its version, or else its module's path. */
  readonly name: string;

  /** The names that people may ask for a column by, the most telling first. Without this, only the stored one. */
  namesOf?(field: Field): string[];

  /** Those of `fields` that must go wherever the `chosen` ones do, such as time. */
  companionsOf(chosen: ReadonlySet<Field>, fields: readonly Field[]): Field[];

  readonly support?: Support;
}

/** A supporting stream gives meaning to another's rows, from any time. The two are selected together. */
export interface Support {
  /** The stream that this one supports, if any. */
  supportedBy(context: StreamContext): string | undefined;

  /** Returns a test to ask of each supporting segment, oldest first: do the `supported` segments need it? */
  neededBy(supported: Iterable<Uint8Array>): (segment: Uint8Array) => boolean;
}

/** The catalog values of a segment that consumed all of `rows`. */
export function consuming(rows: readonly Row[]): Pick<Segment, 'rows' | 'first' | 'last'> {
  return { rows: rows.length, first: rows[0]?.ts ?? 0n, last: rows.at(-1)?.ts ?? 0n };
}
