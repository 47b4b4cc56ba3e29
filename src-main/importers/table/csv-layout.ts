// Finds a CSV file's separator and header from its first lines.

import Papa from 'papaparse';
import { isNumeral } from '../../common/time-values.ts';
import { claimName } from '../../common/words.ts';
import { SAMPLE_ROWS } from './row-file.ts';
import { isDate } from './times.ts';

const SEPARATORS = [',', ';', '\t', '|'];

export interface Layout {
  separator: string;
  /** Whether spaces pad the cells, as in `a, b`. */
  isPadded: boolean;
  /** How many records come before the first row, the header included. */
  start: number;
  /** Those above the header that have any text. */
  titles: string[];
  /** Undefined where there is none. */
  header: string[] | undefined;
  columns: string[];
  sample: string[][];
}

export const isBlank = (cells: readonly string[]): boolean => cells.every((cell) => cell.trim() === '');

export function layoutOf(head: string): Layout {
  // Excel reads and sometimes writes this line.
  const stated = /^"?sep=(.)"?\n/i.exec(head)?.[1];
  const sampled = firstLines(head);
  const readings = (stated === undefined ? SEPARATORS : [stated]).map((separator) => readingOf(sampled, separator));
  const { separator, records, width } = readings.reduce((best, next) =>
    (next.agreeing - best.agreeing || next.width - best.width) > 0 ? next : best,
  );
  const place = headerPlace(records, width);
  const names = records[place]?.map((name) => name.trim());
  // R leaves out the cell above its row names.
  const isShort = names?.length === width - 1 && records.some((cells) => cells[width - 1]?.trim());
  const header = isShort ? ['', ...names] : names;
  const start = header ? place + 1 : records.findIndex(({ length }) => length === width);
  const above = records.slice(stated === undefined ? 0 : 1, header ? place : start);
  return {
    separator,
    isPadded: records[Math.max(place, 0)]?.slice(1).some((name) => name.startsWith(' ')) ?? false,
    start: Math.max(start, 0),
    titles: above.filter((cells) => !isBlank(cells)).map((cells) => cells.filter(Boolean).join(separator)),
    header,
    columns: namesFor(header ?? Array<string>(width).fill('')),
    sample: records.slice(Math.max(start, 0)).filter((cells) => !isBlank(cells)),
  };
}

/** Enough for a sample, however many are blank. */
function firstLines(head: string): string {
  const last = head
    .matchAll(/^[ \t,;|"]*[^\s,;|"].*\n/gm)
    .drop(SAMPLE_ROWS)
    .next().value;
  return head.slice(0, last?.index);
}

/** `agreeing` counts the records that have the commonest number of cells. */
function readingOf(
  head: string,
  separator: string,
): { separator: string; records: string[][]; width: number; agreeing: number } {
  const { data: records } = Papa.parse<string[]>(head, { delimiter: separator, newline: '\n' });
  const byWidth = Map.groupBy(
    records.filter((cells) => cells.length > 1 && !isBlank(cells)),
    ({ length }) => length,
  );
  const [width = 1, own = []] =
    [...byWidth].sort(([a, some], [b, more]) => more.length - some.length || b - a)[0] ?? [];
  return { separator, records, width, agreeing: own.length };
}

/** The first record that names every column which has values, or -1. A title may be padded to the full width. */
function headerPlace(records: readonly string[][], width: number): number {
  let rowsPassed = 0;
  for (const [place, cells] of records.entries()) {
    if (isBlank(cells)) continue;
    const names = cells.map((cell) => cell.trim());
    const below = records.slice(place + 1).filter(({ length }) => length === width);
    // pandas and R leave the first column unnamed.
    const isNamed = (column: number): boolean =>
      Boolean(names[column]) || (column === 0 && width > 1) || below.every((row) => !row[column]?.trim());
    if (!Array.from({ length: width }).every((_, column) => isNamed(column))) continue;
    if (!names.some(isDate) && !names.every((name) => name === '' || isNumeral(name))) return place;
    // One such line may be a title, like "Exported,2026-04-17".
    if (++rowsPassed > 1) break;
  }
  // Or else one that names most of them, just above the first row.
  const firstRow = records.findIndex((cells) => cells.length === width && cells.some((cell) => isDate(cell)));
  const above = records.findLastIndex((cells, place) => place < firstRow && !isBlank(cells));
  const names = records[above] ?? [];
  return names.length >= width - 1 && names.filter(Boolean).length * 2 > width && !names.some(isDate) ? above : -1;
}

function namesFor(header: readonly string[]): string[] {
  const taken = new Set<string>();
  return header.map((given, index) => claimName(given || `column${index + 1}`, taken));
}
