import type { Field, Table } from '@uwdata/flechette';
import type { Row, Segment } from '../archive/records.ts';
import type { ChartDefinition } from '../contract/boards.ts';
import type { MetricInfo } from '../contract/metrics.ts';
import type { ColumnFacts } from '../contract/tables.ts';
import type { FileKeys, SegmentEncoder, StreamContext } from './module.ts';

/** Turns a stream's rows into a segment, and says what its segments mean. Operations hold no such knowledge. */
export interface Encoder extends SegmentEncoder {
  /** Its version, or else its module's path. */
  readonly name: string;

  /** Whether each row that goes into a segment shows there under its own time, and needs no other row. */
  readonly keepsEveryRow?: boolean;

  /** The column that, added to a row's time, gives the time that the row came with. */
  readonly offsetColumn?: string;

  /** The names that people may ask for a column by, the most telling first. Without this, only the stored one. */
  namesOf?(field: Field): string[];

  /** Undefined for a column that only places its row. `plain` is what would be said without an encoder. */
  describe?(field: Field, plain: Description): Description | undefined;

  /** Names that say what the columns hold, where the stored ones do not. */
  titlesOf?(fields: readonly Field[]): string[];

  /** Help for each metric, from a source's metadata. */
  descriptionsIn?(metadata: ReadonlyMap<string, string>): Map<string, string>;

  /** The charts to open on, given all that an archive has and one source's metadata. Only one that knows metrics has this. */
  overview?(metrics: readonly MetricInfo[], metadata: ReadonlyMap<string, string>): ChartDefinition[];

  /** The metrics that hold the same as this one for each cgroup or task, with the label that names those. */
  breakdownsOf?(metric: string): { metric: string; label: string; title: string }[];

  /** Facts such as the kernel, by their titles, from a source's metadata. */
  machineIn?(metadata: ReadonlyMap<string, string>): Map<string, string>;

  /** Those of `fields` that must go wherever the `chosen` ones do, such as time. */
  companionsOf(chosen: ReadonlySet<Field>, fields: readonly Field[]): Field[];

  /** What a rewritten segment needs besides its rows. `keys` are those of what it was made from. */
  derive?(stream: string, content: Content, keys: FileKeys): { keys: FileKeys; index: Uint8Array | undefined };

  /** Only one whose rows are samples of series has this, and only those are thinned. It gives such a segment's file keys. */
  thinnedKeys?(keys: FileKeys, every: bigint): FileKeys;

  /** Whether one segment may have all of these columns. */
  canShare?(fields: readonly Field[]): boolean;

  /** For comparing rows across segments. By default a column is its name and metadata. */
  meaningOf?(field: Field): ColumnMeaning;

  /** Where rows are objects: the key that a column holds. A key is one column, whatever types its values have. */
  keyOf?(field: Field): string | undefined;

  /** Statements that define what a query needs to make sense of these columns. */
  sqlMacros?(fields: readonly Field[]): string[];

  readonly support?: Support;

  readonly standalone?: Standalone;
}

/** How a source is written as a recording of its own: one table, with a row for each time. */
export interface Standalone {
  /** For putting several streams into that table. `fields` are those of them all. */
  columnsFor(fields: readonly Field[]): RecordingColumns;

  /** Where a segment has the columns that say when a series' values were read, given its columns' places by name. */
  windowsOf(field: Field, placeOf: ReadonlyMap<string, number>): number[];

  /** As the recording has them. It may be without the last ones. */
  writtenFields(fields: readonly Field[]): Field[];

  /** The footer's keys, from the source's metadata and the usual time between its rows. */
  keysOf(metadata: ReadonlyMap<string, string>, fields: readonly Field[], milliseconds: number): FileKeys;
}

/** Each function returns the places of the fields that it has added. */
export interface RecordingColumns {
  /** The first two are a row's time and its offset from the wall clock. */
  readonly fields: readonly Field[];
  /** The names of metrics that could not keep their own. */
  readonly renamed: readonly string[];
  addSeries(field: Field, occupantLabels: ReadonlyMap<string, string>): number;
  addWindows(place: number): number[];
}

/** A segment's columns, and its rows for whoever needs them, since decoding is costly. */
export interface Content {
  fields: readonly Field[];
  tables(): Iterable<Table>;
}

export interface Description extends ColumnFacts {
  /** Whether its text is JSON. */
  isJson?: boolean;
  /** For a histogram: the greatest value that a bucket holds. */
  upperBound?: (bucket: number) => bigint;
}

export interface ColumnMeaning {
  /** Equal for columns that hold the same thing. */
  identity: string;
  /** Equal for values that mean the same. */
  textOf: (value: unknown) => string;
  /** For a column that holds the values of several: each one's identity and text. */
  membersOf?: (value: unknown) => [identity: string, text: string][];
}

/** A supporting stream gives meaning to another's rows, from any time. The two are selected together. */
export interface Support {
  /** The stream that this one supports, if any. */
  supportedBy(context: StreamContext): string | undefined;

  /** Returns a test to ask of each supporting segment, oldest first: do the `supported` segments need it? */
  neededBy(supported: Iterable<Uint8Array>): (segment: Uint8Array) => boolean;

  /** The column of the supported stream that says which occupant a row is about. */
  readonly keyColumn: string;

  /** Each statement of an occupant's labels in some supporting rows, whose `fields` have the metadata. */
  labelsIn(fields: readonly Field[], rows: Table): Iterable<[bigint, Map<string, string>]>;

  /** The occupants with values in a column of a supported segment, if its file keys say. */
  occupantsOf(keys: FileKeys, field: Field, rows: number): bigint[] | undefined;
}

/** Reasons for skipping a row that is sound in itself, but cannot be understood without an earlier one. */
export const ANCHOR_GONE = 'the row that described its columns is gone';
export const SUPPORT_GONE = 'the stream that labels its occupants is gone';
/** An encoder's contract lets it leave out rows at the start of a tail without a word. */
export const PASSED_OVER = 'the encoder skipped it';

export const isForLackOfAnchor = (reason: string): boolean => [ANCHOR_GONE, SUPPORT_GONE, PASSED_OVER].includes(reason);

/** The catalog values of a segment that consumed all of `rows`. */
export function consuming(rows: readonly Row[]): Pick<Segment, 'rows' | 'first' | 'last'> {
  return { rows: rows.length, first: rows[0]?.ts ?? 0n, last: rows.at(-1)?.ts ?? 0n };
}
