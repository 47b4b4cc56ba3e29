// Finds a CSV file's separator, and each table's header, from a few lines.

import { claimName } from '../../common/words.ts';
import type { Choices } from '../importing.ts';
import { type Heading, headingOf, isComment, isUnits, namesIn, namesIndex } from './csv-heading.ts';
import { type CsvRecord, RecordParser, trimmed } from './csv-records.ts';
import { isMarker, looksLikeNumber } from './csv-values.ts';
import { SAMPLE_ROWS } from './row-file.ts';
import { isTimeOfDay, looksLikeTime, timeInName } from './times.ts';

const SEPARATORS = [',', ';', '\t', '|'];
/** How far below a line such as `Exported,2026-04-17` the header may be. */
const TITLE_LINES = 30;
/** Spaces separate cells only in lines of bare numbers, since dates and words have them too. */
const SPACED_NUMBERS = /^(?:-?\d[\d.e+-]*|nan|-?inf)(?: (?:-?\d[\d.e+-]*|nan|-?inf))+$/i;

/** One table. */
export interface Layout extends Heading {
  /** Undefined where there is none. */
  header: CsvRecord | undefined;
  /** As the header has them, with an empty one for each cell that it does not name. */
  names: string[];
  columns: string[];
  /** A cell that every row has a time or a number in, and that a header does not. */
  keyPlace: number;
  /** The other cells that the first row has numbers in. */
  numberPlaces: number[];
  /** That of a time whose milliseconds a comma has put in the next cell, as in 10:00:00,023. */
  splitPlace: number | undefined;
  /** Whether that may be so, but nothing shows it. */
  mayBeSplit: boolean;
}

export interface Start {
  separator: string;
  /** Whether spaces pad the cells, as in `a, b`. */
  isPadded: boolean;
  layout: Layout;
  /** The line of the first row, or of whatever follows the header. */
  firstLine: number;
  /** The lines above the header that have any text. */
  titles: string[];
  /** Their first cells, by which they are known when they come again. */
  labels: string[];
  /** The records from the first line on. */
  records: CsvRecord[];
}

export const isBlank = (cells: readonly string[]): boolean => cells.every((cell) => cell.trim() === '');

const isTime = (cell: string): boolean => looksLikeTime(cell) || isTimeOfDay(cell);
const isValue = (cell: string): boolean => looksLikeNumber(cell) || isTime(cell);

export function startOf(head: string, chosen: Choices['header']): Start {
  // Excel reads and sometimes writes this line.
  const stated = /^"?sep=(.)"?[\r\n]/i.exec(head)?.[1];
  // The first may be a header.
  const [top = '', next = ''] = head.split(/[\r\n]+/, TITLE_LINES).filter((line) => !line.startsWith('#'));
  const isSpaced = !top.includes('"') && SPACED_NUMBERS.test(next || top);
  const usual = isSpaced ? [...SEPARATORS, ' '] : SEPARATORS;
  const { separator, records: all } = (stated === undefined ? usual : [stated])
    .map((each) => readingOf(firstLines(head, typeof chosen === 'number' ? chosen : 0), each))
    .reduce((best, next) =>
      (next.score - best.score || best.unsplit - next.unsplit || next.width - best.width) > 0 ? next : best,
    );
  const records = all.slice(stated === undefined ? 0 : 1).map((record) => {
    const [mark, name = '', ...rest] = record.cells;
    return separator === ' ' && mark === '#' ? { ...record, cells: [`# ${name}`, ...rest] } : record;
  });

  const named = typeof chosen === 'number' ? records.find(({ line }) => line === chosen) : undefined;
  const below = records.filter(({ line }) => typeof chosen !== 'number' || line > chosen);
  const place = firstRowIn(below);
  const end = below.findIndex((record, index) => index > place && !isRow(record, below[index + 1]));
  const rows = below.slice(place, end < 0 ? undefined : end);
  const header = chosen === undefined ? headerAmong(below.slice(0, place), rows[0]) : named;
  const first = chosen === 'none' ? records.find((record) => !isComment(record)) : rows[0];
  const around = records.filter(({ line }) => line < (rows[0]?.line ?? Infinity));
  const layout = layoutOf(header, around, rows, separator);
  const last = layout.lines.at(-1);
  const firstLine = last ? last.line + 1 : (first?.line ?? 1);
  const above = records.filter(({ line }) => line < (layout.lines[0]?.line ?? firstLine));
  return {
    separator,
    isPadded: (header ?? first)?.cells.slice(1).some((cell) => cell.startsWith(' ')) ?? false,
    layout,
    firstLine,
    titles: above.map(({ cells }) => cells.filter(Boolean).join(separator)),
    labels: above.flatMap(({ cells: [label = ''] }) => label.trim() || []),
    records: records.filter(({ line }) => line >= firstLine),
  };
}

/** Enough for a sample, however many are blank. */
function firstLines(head: string, more: number): string {
  const last = head
    .matchAll(/^[ \t,;|"]*[^\s,;|"].*[\r\n]/gm)
    .drop(SAMPLE_ROWS + more)
    .next().value;
  return head.slice(0, last?.index);
}

/** It scores for records that have the commonest number of cells, and for those that have a time in a cell of its own. */
function readingOf(
  head: string,
  separator: string,
): { separator: string; records: CsvRecord[]; width: number; score: number; unsplit: number } {
  const records = new RecordParser(separator).parse(head, true).filter(({ cells }) => !isBlank(cells));
  const split = records.filter(({ cells }) => cells.length > 1);
  const alike = commonestWidth(split);
  const timed = split.filter(({ cells }) => cells.slice(0, 20).some((cell) => isTime(cell.trim())));
  // Decimal commas split lines as evenly as their semicolons do, but leave those in the cells.
  const unsplit = split.filter(({ cells }) => /^\d+$/.test(cells[0] ?? '') && /^\d+[;\t|]/.test(cells[1] ?? '')).length;
  return { separator, records, unsplit, width: alike[0]?.cells.length ?? 1, score: alike.length + timed.length };
}

function commonestWidth(records: readonly CsvRecord[]): CsvRecord[] {
  const byWidth = [...Map.groupBy(records, ({ cells }) => cells.length)];
  return byWidth.sort(([a, some], [b, more]) => more.length - some.length || b - a)[0]?.[1] ?? [];
}

/** A header may have numbers for names, but has no value wherever the next line has one. */
function isRow(record: CsvRecord, next: CsvRecord | undefined): boolean {
  const cells = trimmed(record);
  if (isComment(record) || !cells.some(isValue)) return false;
  if (cells.some(looksLikeTime)) return true;
  if (/^(time|timestamp|date)$/i.test(cells[0] ?? '')) return false;
  if (!next || isComment(next)) return true;
  return trimmed(next).every(
    (cell, place) => !isValue(cell) || isMarker(cells[place] ?? '') || isValue(cells[place] ?? ''),
  );
}

/** Their number, if none is a row. */
function firstRowIn(records: readonly CsvRecord[]): number {
  const isTitle = (record: CsvRecord, place: number): boolean => {
    const [label = '', ...values] = trimmed(record).filter(Boolean);
    if (isValue(label) || (values.length > 1 && !label.endsWith(':'))) return false;
    const later = records.slice(place + 1, place + TITLE_LINES);
    const isNew = (other: CsvRecord): boolean =>
      records.slice(0, place).every(({ cells }) => cells.join() !== other.cells.join());
    const isTabled = place > 0 && trimmed(records[place - 1] ?? record).some(timeInName);
    return (
      !isTabled &&
      later.some((other, index) => !isRow(other, later[index + 1]) && isNew(other) && trimmed(other).some(timeInName))
    );
  };
  const place = records.findIndex((record, index) => isRow(record, records[index + 1]) && !isTitle(record, index));
  return place < 0 ? Math.min(1, records.length) : place;
}

/** Whether it calls a time what the row has a time in. R leaves out the cell above its row names. */
function namesTime(header: CsvRecord, row: CsvRecord, shift = 0, holdsTime = isValue): boolean {
  const cells = trimmed(row);
  return namesIn(header).some(
    (name, place) => timeInName(name) && !isValue(name) && holdsTime(cells[place + shift] ?? ''),
  );
}

/** Of the lines above a table's first row, the one that names its columns. The others are titles, comments or units. */
function headerAmong(above: readonly CsvRecord[], row: CsvRecord | undefined): CsvRecord | undefined {
  const filled = (record: CsvRecord): number => trimmed(record).filter(Boolean).length;
  if (!row) return above[0];
  // An index has no name above it, where a title would have its text.
  const isIndexed = ({ cells }: CsvRecord): boolean => cells[0] === '' && cells.length === row.cells.length;
  // Below `Time zone,UTC`, the line `time,count` is the header, although `count` is a unit too.
  const mayName = (header: CsvRecord, record: CsvRecord): boolean =>
    namesTime(header, row, 0, isTime) && filled(header) >= filled(record) && !/time|date/i.test(record.cells.join());
  const isBelowHeader = (record: CsvRecord, before: CsvRecord | undefined): boolean =>
    before !== undefined && (namesIndex(record, before) || (mayName(before, record) && isUnits(record, row)));
  const end = above.findIndex((record, place) => isBelowHeader(record, above[place - 1]));
  const wide = above
    .slice(0, end < 0 ? undefined : end)
    .filter(
      (record) =>
        (filled(record) >= Math.min(2, filled(row)) || isIndexed(record)) && !trimmed(record).some(looksLikeTime),
    );
  const score = (record: CsvRecord): number =>
    4 * Number(!isComment(record)) +
    4 * Number(namesTime(record, row) || namesTime(record, row, 1)) +
    2 * Number(record.cells.length === row.cells.length) +
    Number(filled(record) >= filled(row)) +
    Number(2 * filled(record) > filled(row));
  const candidates = wide.filter((record) =>
    isComment(record)
      ? record.cells.length === row.cells.length ||
        (namesTime(record, row, 0, isTime) && !namesIn(record).join().includes(' '))
      : score(record) > 4,
  );
  return candidates.reduce<CsvRecord | undefined>(
    (best, next) => (best && score(best) > score(next) ? best : next),
    undefined,
  );
}

/** As `headerAmong`, for lines among rows, which may also be rows that are broken. */
export function laterHeader(above: readonly CsvRecord[], row: CsvRecord, current: Layout): CsvRecord | undefined {
  const header = headerAmong(above, row);
  if (!header) return undefined;
  const names = namesIn(header);
  const worded = current.numberPlaces.filter((place) => !isValue(names[place] ?? '0') && !isMarker(names[place] ?? ''));
  const isOtherShape = names.length === row.cells.length && names.length !== current.columns.length;
  const isApart = above.some(isComment) || above[0]?.line !== header.line;
  const hasNoValue = !names.some(isValue) && (isOtherShape || worded.length > (isApart ? 0 : 1));
  return namesTime(header, row) || (hasNoValue && !isComment(header)) ? header : undefined;
}

const isSplitAt = (cells: readonly string[], place: number): boolean =>
  /\d:\d\d:\d\d$/.test(cells[place] ?? '') && /^\d{3}$/.test(cells[place + 1] ?? '');

/** With the time at that place in one cell again. */
export const rejoined = (cells: string[], place: number | undefined): string[] =>
  place !== undefined && isSplitAt(cells, place)
    ? cells.toSpliced(place, 2, `${cells[place]},${cells[place + 1]}`)
    : cells;

/** Three digits after a time may be its milliseconds, if the header has no name to spare. No count starts with a zero. */
function splitIn(
  names: number,
  rows: readonly CsvRecord[],
  separator: string,
): Pick<Layout, 'splitPlace' | 'mayBeSplit'> {
  const place = rows[0]?.cells.findIndex((_, at, cells) => isSplitAt(cells, at)) ?? -1;
  const isPossible =
    separator === ',' && place >= 0 && rows.every(({ cells }) => cells.length > names && isSplitAt(cells, place));
  const digits = new Set(isPossible ? rows.map(({ cells }) => cells[place + 1] ?? '') : []);
  const isShown = digits.size > 1 && [...digits].some((each) => each.startsWith('0'));
  return { splitPlace: isShown ? place : undefined, mayBeSplit: isPossible && !isShown && names > place + 1 };
}

/** `around` are the lines above the first row, and `lines` some rows. */
export function layoutOf(
  header: CsvRecord | undefined,
  around: readonly CsvRecord[],
  lines: readonly CsvRecord[],
  separator: string,
): Layout {
  const heading = header ? headingOf(header, around, lines[0]) : { names: [], units: [], lines: [] };
  const given = heading.names;
  const split = splitIn(given.length, lines, separator);
  const rows = lines.map((each) => ({ ...each, cells: rejoined(each.cells, split.splitPlace) }));
  const [row] = commonestWidth(rows);
  const width = Math.max(given.length, row?.cells.length ?? 0);
  const isCounted = rows.every((each, index) => trimmed(each)[0] === String(index + 1));
  const isShort =
    header && row && given.length === width - 1 && trimmed(row).at(-1) !== '' && !namesTime(header, row, 0, isTime);
  const shifted = isShort && (namesTime(header, row, 1, isTime) || isCounted) ? ['', ...given] : given;
  const names = Array.from({ length: width }, (_, place) => shifted[place] ?? '');

  const cells = row ? trimmed(row) : [];
  const places = cells.flatMap((cell, place) => (isValue(cell) ? place : []));
  const keyPlace = places.find((place) => looksLikeTime(cells[place] ?? '')) ?? places[0] ?? 0;
  const taken = new Set<string>();
  return {
    ...heading,
    header,
    names,
    columns: names.map((name, place) => claimName(name || `column${place + 1}`, taken)),
    ...split,
    mayBeSplit: split.mayBeSplit && shifted === given,
    keyPlace,
    numberPlaces: places.filter((place) => place !== keyPlace),
  };
}
