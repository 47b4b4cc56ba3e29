// Any block of a stream's rows, found from the catalog's counts without reading what comes before it.

import { sum } from '../common/collections.ts';
import { ALL_TIME, type Range } from '../common/span.ts';
import type { Request } from '../contract/calls.ts';
import type { Cell, GridBlock } from '../contract/tables.ts';
import { cellOf } from '../stream/cells.ts';
import type { Column } from '../stream/outline.ts';
import type { Run, StreamReader } from '../stream/reader.ts';
import type { ArchiveReader } from './archive-reader.ts';
import { Meter, quantileOf } from './measure.ts';
import { SeriesReader, type Tick } from './series.ts';

/** A rate needs the sample before, which for a sparse series is some rows back. */
const LEAD_ROWS = 64;

export function gridBlock(archive: ArchiveReader, request: Request<'grid'>, range: Range): GridBlock {
  const { series, count, at, show = 'stored', whole, quantile = 0.99 } = request;
  const reader = archive.of(request);
  const rows = new RowIndex(reader);
  const [first, end] = [rows.before(range.from), rows.before(range.to, 'whole')];
  const total = end - first;
  const start = Math.max(0, Math.min(typeof at === 'bigint' ? rows.before(at) - first : at, total - 1));

  const lead = show === 'rates' ? Math.min(first + start, LEAD_ROWS) : 0;
  const ticks = rows.read(series, first + start - lead, Math.min(first + start + count, end));
  const meters = series.map(() => new Meter());
  const cellFor = ({ at: time, values, columns }: Tick, place: number): Cell => {
    const [value, column] = [values[place] ?? null, columns[place]];
    if (value === null || !column) return null;
    if (show === 'rates' && isMeasured(column)) return rateCell(meters[place]?.read(time, value, column), quantile);
    if (whole) return cellOf(value, column);
    return column.upperBound ? (value as BigUint64Array).reduce((a, b) => a + b, 0n) : brief(cellOf(value, column));
  };
  const cells = ticks.map((tick) => series.map((_, place) => (tick ? cellFor(tick, place) : null)));
  return {
    total,
    start,
    times: ticks.slice(lead).map((tick) => (tick && rows.hasTimes ? tick.at : null)),
    rows: cells.slice(lead),
    nearest: total > 0 ? null : nearestTo(range, [rows.timeOf(first - 1), rows.timeOf(first)]),
    ...archive.lacking(range),
  };
}

const isMeasured = ({ kind, upperBound }: Column): boolean => kind === 'counter' || upperBound !== undefined;

const rateCell = (measured: ReturnType<Meter['read']>, quantile: number): Cell =>
  (typeof measured === 'object' ? quantileOf(measured, quantile) : measured) ?? null;

const BRIEF_CHARACTERS = 500;

function brief(cell: Cell): Cell {
  const cut = (text: string): string => (text.length > BRIEF_CHARACTERS ? `${text.slice(0, BRIEF_CHARACTERS)}…` : text);
  return typeof cell === 'string'
    ? cut(cell)
    : cell !== null && typeof cell === 'object'
      ? { json: cut(cell.json) }
      : cell;
}

function nearestTo({ from, to }: Range, [before, after]: (bigint | undefined)[]): bigint | null {
  return (before === undefined || (after !== undefined && after - to < from - before) ? after : before) ?? null;
}

/** Numbers a stream's rows from 0. One that left no Parquet row keeps its number, at the end of its run. */
class RowIndex {
  readonly hasTimes: boolean;
  readonly #reader: StreamReader;
  readonly #counts: number[];

  constructor(reader: StreamReader) {
    this.#reader = reader;
    this.hasTimes = reader.encoder?.timeColumn !== undefined;
    // Without times to group them by, each Parquet row is a row.
    const parquetRows = (run: Run): number => sum(run.pieces(), (piece) => reader.outline(piece)?.rows ?? piece.rows);
    this.#counts = reader.runs.map((run) => (this.hasTimes ? run.rows : parquetRows(run)));
  }

  /** How many rows are earlier. Without times, a run that the time cuts counts not at all, or `whole`. */
  before(time: bigint, uncut?: 'whole'): number {
    return sum([...this.#reader.runs.entries()], ([index, run]) => {
      if (time <= run.first) return 0;
      if (time > run.last || (!this.hasTimes && uncut)) return this.#counts[index] ?? 0;
      return this.hasTimes ? this.#places(run).filter((at) => at < time).length : 0;
    });
  }

  timeOf(row: number): bigint | undefined {
    return row >= 0 && this.hasTimes ? this.read([], row, row + 1)[0]?.at : undefined;
  }

  /** Undefined stands for a row that cannot be read. */
  read(series: readonly string[], from: number, to: number): (Tick | undefined)[] {
    const reader = new SeriesReader(this.#reader, series);
    let offset = 0;
    return this.#reader.runs.flatMap((run, index) => {
      const [start, end] = [Math.max(from - offset, 0), Math.min(to - offset, this.#counts[index] ?? 0)];
      offset += this.#counts[index] ?? 0;
      if (start >= end) return [];
      const places = this.#places(run).slice(start, end);
      const within = { from: places[0] ?? 0n, to: (places.at(-1) ?? -1n) + 1n };
      const ticks = [...this.#ticks(reader, run, within)];
      return Array.from({ length: end - start }, (_, row) => ticks[row]);
    });
  }

  #places(run: Run): bigint[] {
    return Array.from(this.#ticks(new SeriesReader(this.#reader, []), run, ALL_TIME), ({ at }) => at);
  }

  *#ticks(reader: SeriesReader, run: Run, within: Range): Generator<Tick> {
    for (const piece of run.pieces()) {
      const isOutside = this.hasTimes && (piece.last < within.from || piece.first >= within.to);
      const outline = !isOutside && this.#reader.outline(piece);
      if (outline) yield* reader.ticks(piece, outline, within);
    }
  }
}
