// One table of one file, whatever its format. JavaScript decides from a sample how it is read, and DuckDB reads it.

import type { Field } from '@uwdata/flechette';
import { literal } from '../../common/sql-text.ts';
import type { TimeUnit } from '../../common/time-values.ts';
import type { ImportFormat, TextLayout } from '../../contract/imports.ts';

export const SAMPLE_ROWS = 200;
/** Objects that use ids as keys would otherwise fill the list of columns. */
export const MOST_PATHS = 200;

/** A value as a person would read it. */
export type Text = string | null;

export interface RowFile {
  readonly path: string;
  readonly format: ImportFormat;
  readonly columns: string[];
  /** Those of `columns` that are paths into an object. */
  readonly nested?: string[];
  /** The first rows. */
  readonly sample: Text[][];
  /** Their lines, in a file that may have other tables. */
  readonly sampleLines?: number[];
  readonly layout?: TextLayout;
  /** What a line of units says of the columns. */
  readonly units?: ReadonlyMap<string, string | undefined>;
  /** The columns that the format says are lengths of time, with their units. */
  readonly durations?: ReadonlyMap<string, TimeUnit>;
  /** What the format itself says. */
  readonly stated?: { time: string; unit?: TimeUnit; by?: string[]; bucket?: bigint };
  /** Whether the rows' order matters more than their times. */
  readonly keepsOrder?: boolean;
  /** `keyed` names the columns that give a row its time and stream, and `asText` those to keep as they were typed. */
  open(keyed: readonly string[], asText: readonly string[]): Rows | Promise<Rows>;
}

/** A file's rows in SQL. */
export interface Rows {
  from: string;
  /** Each row's line, or else that of the first, from which the others follow one by one. */
  line: string | number;
  /** About how much all the rows take, unpacked. */
  bytes: number;
  /** Any of the keyed columns as text. */
  textOf(name: string): string;
  /** Its columns as they are typed for now, or else the row as one JSON object. */
  values(): Column[] | string;
  /** Takes values that did not fit their column's type, so that `values` gives one that they do. */
  widen?(misfits: ReadonlyMap<string, string[]>): void;
  /** Called once the types hold every value. It notes what is remarkable, and throws for what stays in doubt. */
  finish?(): void;
}

export interface Column {
  name: string;
  value: string;
  /** DuckDB's. */
  type: string;
  /** What it was in a Parquet file. */
  field?: Field;
  unit?: string;
  /** For a JSON object, where that differs. */
  member?: string;
  /** The text that `value` is read from. Where `value` is null, and this is no marker of that, it is a misfit. */
  given?: string;
  /** Whether its integers are all exact as doubles. */
  isSmall?: boolean;
  /** Whether it has no values, and so may take another file's type. */
  isEmpty?: boolean;
  /** Whether it is left out if it stays empty, or only counts the rows. */
  isUnnamed?: boolean;
  /** Whether reading it as numbers drops a digit that was typed, as in 1.10. */
  dropsDigits?: boolean;
}

/** Adds columns that have one value throughout, as a partitioned folder's path gives them. */
export function withConstants(file: RowFile, given: ReadonlyMap<string, string>): RowFile {
  const constants = new Map([...given].filter(([name]) => !file.columns.includes(name)));
  if (constants.size === 0) return file;
  const members = `{${JSON.stringify(Object.fromEntries(constants)).slice(1, -1)},`;
  const columns = [...constants].map(([name, text]) => ({ name, value: literal(text), type: 'VARCHAR' }));
  return {
    ...file,
    columns: [...file.columns, ...constants.keys()],
    sample: file.sample.map((row) => [...row, ...constants.values()]),
    async open(keyed, asText) {
      const rows = await file.open(
        keyed.filter((name) => !constants.has(name)),
        asText,
      );
      return {
        ...rows,
        textOf: (name) => (constants.has(name) ? literal(constants.get(name)) : rows.textOf(name)),
        values() {
          const own = rows.values();
          // An object has at least its time, unless that is a constant too.
          return typeof own === 'string'
            ? `regexp_replace(${literal(members)} || ${own}[2:], ',\\s*\\}$', '}')`
            : [...own, ...columns];
        },
      };
    },
  };
}
