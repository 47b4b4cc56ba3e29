import type { Row } from '../../archive/records.ts';
import { ascending, getOrAdd } from '../../common/collections.ts';
import type { EncodeContext } from '../module.ts';
import * as columns from './columns.ts';
import { parseLongRow, type Window } from './payload.ts';
import { anchored, members } from './rows.ts';

export const OCCUPANTS_KEY = 'metriken.occupants';
export const COLUMN_OCCUPANTS_KEY = 'metriken.column_occupants.';

/** One Parquet row for each occupant of each input row. A name's first metadata stays. */
export function draftLong(context: EncodeContext, input: readonly Row[]): columns.Draft {
  const rows: Row[] = [];
  const windows: (Window | undefined)[] = [];
  const occupants: bigint[] = [];
  const byName = new Map<string, columns.ValueColumn>();

  for (const [row, { entries, window }, schema] of anchored(context, input, parseLongRow)) {
    for (const { occupant, values } of entries) {
      for (const [kind, { name, metadata }, value] of members(schema, values)) {
        // Rezolus's long tables have no gauge histograms.
        const column =
          kind === 'gaugeHistogram'
            ? undefined
            : getOrAdd(byName, name, () => new columns.ValueColumn(name, kind, metadata));
        if (value === undefined) continue;
        if (column?.put(rows.length, kind, value)) column.learnPowers(value);
        else context.dropValue(row, name);
      }
      rows.push(row);
      windows.push(window);
      occupants.push(occupant);
    }
  }

  const series = [...byName.values()].map((column) => {
    return { column, occupants: distinct(occupants.filter((_, row) => column.values[row] !== undefined)) };
  });
  const keys = new Map([[columns.LAYOUT_KEY, 'long'], ...occupantKeys(occupants, series)]);

  const frame = [
    columns.timestampColumn(rows),
    columns.wallOffsetColumn(rows),
    ...columns.windowColumns('', rows, windows),
    columns.occupantColumn(occupants),
  ];
  return { rows: rows.length, columns: [...frame, ...byName.values()], keys, series };
}

/** Rezolus finds a long segment's series from these lists alone. `occupants` has each row's. */
export function occupantKeys(occupants: readonly bigint[], series: readonly columns.Series[]): [string, string][] {
  const everyone = asRanges(distinct(occupants));
  const own = series.map(({ column, occupants: present = [] }): [string, string] => [
    COLUMN_OCCUPANTS_KEY + column.field.name,
    asRanges(present),
  ]);
  return [[OCCUPANTS_KEY, everyone], ...own.filter(([, list]) => list !== everyone)];
}

const distinct = (occupants: readonly bigint[]): bigint[] => [...new Set(occupants)].sort(ascending);

/** `0-3,5,7-8` */
function asRanges(sorted: readonly bigint[]): string {
  const starts = sorted.filter((occupant, index) => sorted[index - 1] !== occupant - 1n);
  const ends = sorted.filter((occupant, index) => sorted[index + 1] !== occupant + 1n);
  return starts.map((start, index) => (start === ends[index] ? start : `${start}-${String(ends[index])}`)).join(',');
}

/** The occupants that `asRanges` listed, or undefined if the list is malformed or longer than `most`. */
export function fromRanges(list: string, most: number): bigint[] | undefined {
  const occupants: bigint[] = [];
  for (const range of list.split(',')) {
    const [, start, end = start] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
    if (start === undefined || end === undefined || BigInt(end) - BigInt(start) >= most - occupants.length)
      return undefined;
    for (let occupant = BigInt(start); occupant <= BigInt(end); occupant++) occupants.push(occupant);
  }
  return occupants;
}
