// Sorts the lines of a CSV file into its tables. A file that is one regular table needs no more than a look.

import { basename } from 'node:path';
import { CambiumError } from '../../common/errors.ts';
import { counted, formatCount } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';
import { badInput, type Importing } from '../importing.ts';
import { cellNames, CleanCsv, lineBytesFor, readCsv } from './clean-csv.ts';
import { isComment } from './csv-heading.ts';
import { isBlank, laterHeader, type Layout, layoutOf, rejoined, type Start } from './csv-layout.ts';
import { type CsvRecord, escaped, recordsOf, trimmed } from './csv-records.ts';
import { type Rows, SAMPLE_ROWS } from './row-file.ts';
import { CUT_BY_NULS, endOfMatches, type TextFile } from './text.ts';
import { isDate } from './times.ts';

export interface CsvTable extends Pick<Rows, 'from' | 'line' | 'bytes'> {
  layout: Layout;
  sample: string[][];
  /** The line of each row of the sample, if the file may have several tables. */
  sampleLines?: number[];
}

/** How a time or a number starts, and a name does not. */
const KEY = String.raw`[-+ ]?[\d.]|[A-Za-z/][^"\r\n]{0,24}\d(?:[:,)]| \d)`;
const IS_KEY = new RegExp(`^\\s*(?:${KEY})`);
/** More lines than this between two rows are not all a title. */
const MOST_WAITING = 100;

const FAULTS = {
  nuls: CUT_BY_NULS,
  misquoted: 'it has a quote out of place',
  cut: 'the file ends in the middle of it',
};

/** What is left of a date may be another date. It shows only by being shorter than all the others, which are equally long. */
function isCutTime(last: string, { keyPlace, columns }: Layout, sample: readonly string[][]): boolean {
  const others = sample.map((cells) => cells[keyPlace] ?? '').filter((cell) => cell !== last);
  const [first = ''] = others;
  return (
    keyPlace === columns.length - 1 &&
    others.length > 1 &&
    last.length < first.length &&
    !/z"?$/i.test(last) &&
    isDate(first) &&
    // Some programs leave out a fraction that is zero.
    last.length < first.replace(/(?<=:\d\d)[.,]\d+.*/, '').length &&
    others.every(({ length }) => length === first.length)
  );
}

export const tablesIn = async (file: TextFile, head: string, start: Start, importing: Importing): Promise<CsvTable[]> =>
  (await regularTable(file, head, start)) ?? sortedTables(file, start, importing);

/** Every line after the header is one row, of the same width, so DuckDB can read the file and a row's place gives its line. */
async function regularTable(file: TextFile, head: string, start: Start): Promise<CsvTable[] | undefined> {
  const { separator, layout, firstLine, isPadded, records } = start;
  const { columns, keyPlace, header } = layout;
  if (isPadded || layout.splitPlace !== undefined || firstLine !== (header ? 2 : 1) || separator > '~')
    return undefined;
  const [mark, newline] = [escaped(separator), /^.*\r\n/.test(head) ? ('\r\n' as const) : ('\n' as const)];
  const cell = String.raw`(?:"[^"\r\n\0]*(?:""[^"\r\n\0]*)*"|[^${mark}"\r\n\0]*)`;
  const cells = (before: number, key: string): RegExp =>
    new RegExp(
      `(?:${cell}${mark}){${before}}${key}${cell}(?:${mark}${cell}){${columns.length - before - 1}}${newline}`,
      'y',
    );
  const row = cells(keyPlace, `(?="?(?:${KEY.replace('[^', `[^${mark}`).replace('[:,)]', '[:)]')}))`);
  let names = header && cells(0, '');
  let latest = '';
  const bytes = await file.sizeIfRegular(newline, (lines) => {
    if (lines === '') return true;
    latest = lines;
    const first = lines.replace(/^\xef\xbb\xbf/, '   ').replace(/^ {3}"/, '"   ');
    if (names && !names.test(first)) return false;
    const end = endOfMatches(row, lines, names?.lastIndex ?? 0);
    names = undefined;
    return end === lines.length;
  });
  if (bytes === undefined) return undefined;
  const dialect = {
    separator,
    newline,
    hasHeader: !!header,
    isGzipped: file.isGzipped,
    lineBytes: lineBytesFor(bytes),
  };
  const sample = records.filter(({ fault }) => !fault).map((record) => record.cells);
  const lastCell = latest.slice(latest.lastIndexOf(separator) + 1, -newline.length);
  if (file.isUnended && isCutTime(lastCell, layout, sample)) return undefined;
  return [{ layout, sample, bytes, line: firstLine, from: readCsv(file.path, cellNames(columns.length), dialect) }];
}

async function sortedTables(file: TextFile, start: Start, importing: Importing): Promise<CsvTable[]> {
  const sorter = new LineSorter(file, start, importing);
  for await (const records of recordsOf(file, start.separator))
    for (const record of records) if (record.line >= start.firstLine) sorter.add(record);
  return sorter.finish();
}

interface Copy extends Pick<CsvTable, 'layout' | 'sample'> {
  sampleLines: number[];
  csv: CleanCsv;
  /** The fewest cells that a row may have. */
  least: number;
}

class LineSorter {
  readonly #file: TextFile;
  readonly #start: Start;
  readonly #importing: Importing;
  /** By their names. */
  readonly #copies = new Map<string, Copy>();
  #current: Copy;
  /** The lines since the last row. The next row shows whether a header is among them. */
  #waiting: CsvRecord[] = [];

  constructor(file: TextFile, start: Start, importing: Importing) {
    [this.#file, this.#start, this.#importing] = [file, start, importing];
    this.#current = this.#copyFor(start.layout);
  }

  add(given: CsvRecord): void {
    const { line, fault } = given;
    if (fault === 'open')
      throw badInput(
        this.#file.path,
        `has a quote in line ${line} that is not closed, and would swallow the lines after it`,
      );
    if (fault === 'nuls') this.#file.noteNuls(line);
    const { layout, sample } = this.#current;
    const typed = this.#start.isPadded ? trimmed(given) : given.cells;
    const cells = rejoined(typed, layout.splitPlace);
    const record = { cells, line };
    const isRow = IS_KEY.test(cells[layout.keyPlace] ?? '');
    if (!isRow && isBlank(cells)) return;
    if (fault) this.#refuse(line, FAULTS[fault]);
    else if (given.isUnended && isRow && isCutTime(cells.at(-1) ?? '', layout, sample)) this.#refuse(line, FAULTS.cut);
    else if (isRow && this.#waiting.length === 0) this.#take(record);
    else if (this.#startsTable(record) || isRow) this.#takeWaiting(record);
    else if (this.#waiting.push(record) > MOST_WAITING) this.#takeWaiting();
  }

  finish(): CsvTable[] {
    this.#takeWaiting();
    return [...this.#copies.values()].map(({ csv, layout, sample, sampleLines }) => {
      return { layout, sample, sampleLines, from: csv.finish(), line: 'line::BIGINT', bytes: csv.bytes };
    });
  }

  /** If a header is waiting, and this is its first row, the lines above that go and its table becomes the current one. */
  #startsTable(row: CsvRecord): boolean {
    // Before the first row, the header is the one that was found or named.
    if (this.#current.sample.length === 0 || isComment(row) || !row.cells.some((cell) => IS_KEY.test(cell)))
      return false;
    const isTitle = ({ cells: [label = ''] }: CsvRecord): boolean => this.#start.labels.includes(label.trim());
    if (isTitle(row) && !IS_KEY.test(row.cells[this.#current.layout.keyPlace] ?? '')) return false;
    const header = laterHeader(this.#waiting, row, this.#current.layout);
    if (!header) return false;
    const layout = layoutOf(header, this.#waiting, [row], this.#start.separator);
    const above = this.#waiting.splice(0, this.#waiting.indexOf(layout.lines.at(-1) ?? header) + 1);
    for (const record of above) if (!isTitle(record) && !layout.lines.includes(record)) this.#takeOdd(record);
    this.#current = this.#copyFor(layout);
    return true;
  }

  #takeWaiting(row?: CsvRecord): void {
    for (const record of this.#waiting.splice(0)) this.#takeOdd(record);
    if (row) this.#take(row);
  }

  #takeOdd(record: CsvRecord): void {
    const isHeaderAgain = this.#current.layout.lines.some(({ cells }) =>
      cells.every((name, at) => record.cells[at]?.trim() === name.trim()),
    );
    if (isHeaderAgain) return;
    if (!isComment(record)) this.#take(record);
    else this.#file.noteComment(record.line);
  }

  #take({ cells, line }: CsvRecord): void {
    const { csv, sample, sampleLines, least, layout } = this.#current;
    const width = layout.columns.length;
    if (cells.length < least || (cells.length > width && !isBlank(cells.slice(width)))) {
      this.#refuse(
        line,
        `it has ${counted(cells.length, 'cell')}, and should have ${formatCount(Math.max(least, Math.min(width, cells.length)))}`,
      );
      return;
    }
    if (sample.length < SAMPLE_ROWS) {
      sample.push(cells);
      sampleLines.push(line);
    }
    csv.add(line, cells);
  }

  #refuse(line: number, reason: string): void {
    this.#importing.refusals.add({ file: this.#file.path, line, reason });
  }

  #copyFor(layout: Layout): Copy {
    const { names, units, header, columns } = layout;
    const least = header ? names.findLastIndex(Boolean) + 1 : names.length;
    const key = JSON.stringify([names.slice(0, least), units.filter(Boolean)]);
    const known = this.#copies.get(key);
    if (known) return known;
    if (this.#copies.size === LIMITS.tablesInFile)
      throw new CambiumError(
        'limit',
        `${basename(this.#file.path)} has over ${formatCount(LIMITS.tablesInFile)} different headers.`,
      );
    const copy = {
      layout,
      least,
      sample: [],
      sampleLines: [],
      csv: new CleanCsv(this.#importing.temporaryFile(), columns.length),
    };
    this.#copies.set(key, copy);
    return copy;
  }
}
