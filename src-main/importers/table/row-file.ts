// One file of rows, whatever its format.

import type { TimeUnit } from '../../common/time-values.ts';
import type { ImportFormat } from '../../contract/imports.ts';

export const SAMPLE_ROWS = 200;

/** A value as a person would read it. */
export type Text = string | null;

export interface Visitor {
  /** Whether `object` will be called. */
  needsObjects: boolean;
  /** `cells` are those of the wanted columns, `bytes` is the row's rough size, and `object` gives it as JSON. False if it is refused. */
  row(line: number, cells: Text[], bytes: number, object: () => string): boolean;
  refuse(line: number, reason: string): void;
  progress(fraction: number): void;
}

export interface RowFile {
  readonly path: string;
  readonly format: ImportFormat;
  readonly columns: string[];
  /** The first rows. */
  readonly sample: Text[][];
  /** What the format itself says. */
  readonly stated?: { time: string; unit?: TimeUnit; by?: string[]; bucket?: bigint };
  /** Whether the rows' order matters more than their times. */
  readonly keepsOrder?: boolean;
  /** Columns with one value throughout, which are not in the file itself. */
  readonly constants?: ReadonlyMap<string, string>;
  read(wanted: readonly string[], visitor: Visitor): Promise<void> | void;
  /** Call it after reading without objects, and before reading with them. `keyed` names the columns of time and stream. */
  fixTypes?(keyed: readonly string[]): void;
}

/** Adds columns that have one value throughout, as a partitioned folder's path gives them. */
export function withConstants(file: RowFile, given: ReadonlyMap<string, string>): RowFile {
  const constants = new Map([...given].filter(([name]) => !file.columns.includes(name)));
  if (constants.size === 0) return file;
  const members = JSON.stringify(Object.fromEntries(constants)).slice(1, -1);
  return {
    ...file,
    constants,
    columns: [...file.columns, ...constants.keys()],
    sample: file.sample.map((row) => [...row, ...constants.values()]),
    read(wanted, visitor) {
      const own = wanted.filter((name) => !constants.has(name));
      const row: Visitor['row'] = (line, cells, bytes, object) => {
        const all = wanted.map((name) => constants.get(name) ?? cells[own.indexOf(name)] ?? null);
        return visitor.row(line, all, bytes, () =>
          object().replace(/^\{\s*(\}$)?/, (_, end?: string) => `{${members}${end ?? ','}`),
        );
      };
      return file.read(own, { ...visitor, row });
    },
  };
}
