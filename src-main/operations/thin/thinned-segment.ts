// Gathers what is kept of some neighbouring segments into one, since a wide segment with few rows is mostly footer.

import { type Batch, type Field, type Table, Type } from '@uwdata/flechette';
import type { Segment } from '../../archive/records.ts';
import { getOrAdd, sum } from '../../common/collections.ts';
import { floorDivide } from '../../common/span.ts';
import type { Encoder } from '../../encoders/encoder.ts';
import type { FileKeys } from '../../encoders/module.ts';
import { rebuildSegment } from '../../encoders/rewrite.ts';
import type { Clock } from '../../metrics/clock.ts';
import type { Pace } from '../../metrics/pace.ts';
import { metricKindOf } from '../../metrics/series-stream.ts';
import { decode } from '../../parquet/codec.ts';
import { BUCKETS, tableOf } from '../../parquet/columns.ts';
import { type Column, type Outline, timeIndex } from '../../stream/outline.ts';
import { fieldKey } from '../../stream/schema.ts';
import { check } from '../support/job.ts';
import { type Layout, layoutOf } from './layout.ts';
import { type Sample, Sampler, type Value, type Values } from './sampler.ts';

type Integers = BigInt64Array | BigUint64Array;

export interface Thinning {
  stream: string;
  encoder: Encoder;
  every: bigint;
  clock: Clock;
  pace: Pace;
  /** The column that says which occupant a row is about, if the table is long. */
  occupantColumn: string | undefined;
}

/** A row that is kept, with the cells that all its samples need, such as its time. */
interface KeptRow {
  order: number;
  time: bigint;
  cells: Cells;
}

type Cells = [column: string, value: unknown][];

interface KeptSample extends Sample {
  row: KeptRow;
  /** Its own value, and those that go with it. */
  cells: Cells;
}

/** Of its values once decoded, nulls included. */
const MOST_BYTES = 48e6;

export class ThinnedSegment {
  readonly #thinning: Thinning;
  readonly #fields = new Map<string, Field>();
  readonly #layouts = new Map<readonly Column[], Layout>();
  readonly #samplers = new Map<string, Sampler<KeptSample>>();
  readonly #kept = new Map<KeptRow, Map<string, unknown>>();
  #keys: FileKeys | undefined;
  #lastRow: KeptRow | undefined;
  #rowsSeen = 0;
  #bucketBytes = 0;
  samplesSeen = 0;
  samplesKept = 0;

  constructor(thinning: Thinning) {
    this.#thinning = thinning;
  }

  /** Takes on a segment's columns, and its batches are to be added next. False if it cannot go in with those before it. */
  admit({ fields, keys: own }: Outline): boolean {
    const { encoder, every } = this.#thinning;
    const next = encoder.thinnedKeys?.(own, every) ?? own;
    const keys = this.#keys ? encoder.mergeKeys?.(this.#keys, next) : next;
    const added = fields.filter(({ name }) => !this.#fields.has(name));
    const isFull = this.#bucketBytes + 8 * this.#kept.size * (this.#fields.size + added.length) > MOST_BYTES;
    const fits =
      fields.every((field) => fieldKey(this.#fields.get(field.name) ?? field) === fieldKey(field)) &&
      (encoder.canShare?.([...this.#fields.values(), ...added]) ?? true);
    if (!keys || (this.#keys && (isFull || !fits))) return false;
    for (const field of added) this.#fields.set(field.name, field);
    this.#keys = keys;
    return true;
  }

  /** Takes a batch with all of a segment's columns. Returns its rows' times. */
  add(table: Table, columns: readonly Column[]): Float64Array {
    const { encoder, every, clock, pace, occupantColumn } = this.#thinning;
    const { series, shared } = getOrAdd(this.#layouts, columns, () => layoutOf(columns, encoder));
    const batches = table.children.map(({ data }) => data[0] as Batch<unknown>);
    const stored = batches[timeIndex({ encoder }, columns)]?.values as Integers;
    const times = clock.offsetsOf(stored, table.numRows);
    const intervals = times.map((_, row) => Number(floorDivide(stored[row] ?? 0n, every)));
    const paces = times.map((time) => pace.at(time));

    const cellsOf = (places: readonly number[], row: number): Cells =>
      places.map((place) => [columns[place]?.field.name ?? '', batches[place]?.at(row)]);
    const first = this.#rowsSeen;
    const rows = new Map<number, KeptRow>();
    const rowAt = (row: number): KeptRow =>
      getOrAdd(rows, row, () => ({ order: first + row, time: stored[row] ?? 0n, cells: cellsOf(shared, row) }));
    // The first and last rows stay even if they have no sample, so that the segment spans what its parts did.
    if (first === 0) this.#cellsOf(rowAt(0));
    this.#lastRow = rowAt(table.numRows - 1);
    this.#rowsSeen += table.numRows;

    const occupants = batches[columns.findIndex(({ field }) => field.name === occupantColumn)];
    const byOccupant = Map.groupBy(times.keys(), (row) => occupants?.at(row) as bigint | undefined);
    for (const { place, column, companions } of series) {
      const batch = batches[place];
      if (!batch || batch.nullCount === batch.length) continue;
      const at = valuesIn(batch);
      const sampleAt = (row: number): KeptSample => {
        const view = at(row);
        const value = typeof view === 'object' ? view.slice() : view;
        return { value, row: rowAt(row), cells: [[column.field.name, value], ...cellsOf(companions, row)] };
      };
      const values: Values<KeptSample> = { times, intervals, paces, at, sampleAt };
      for (const [occupant, all] of byOccupant) {
        const present = batch.nullCount === 0 ? all : all.filter((row) => batch.isValid(row));
        if (present.length === 0) continue;
        this.#samplerOf(column, occupant).add(values, present);
        this.samplesSeen += present.length;
      }
    }
    return times;
  }

  /** It has been read back. Undefined if it was given no row. */
  finish(): Segment | undefined {
    if (!this.#lastRow || !this.#keys) return undefined;
    const { encoder, stream } = this.#thinning;
    for (const sampler of this.#samplers.values()) sampler.finish();
    this.#cellsOf(this.#lastRow);
    const rows = [...this.#kept].sort(([a], [b]) => a.order - b.order);
    const columns = Array.from(this.#fields.values(), (field) => {
      const values = rows.map(([, cells]) => cells.get(field.name));
      const isBuckets =
        values.every((value) => value === undefined || value instanceof BigUint64Array) &&
        field.type.typeId === Type.List;
      return { field: isBuckets ? { ...field, type: BUCKETS } : field, values };
    });
    const table = tableOf(columns, rows.length);
    const content = { fields: table.schema.fields, tables: () => [table] };
    const made = rebuildSegment(encoder, stream, content, this.#keys, (writer) => writer.add(table));

    const cellsIn = (each: Table): number => sum(each.children, ({ length, nullCount }) => length - nullCount);
    const kept = cellsIn(table);
    const read = decode(made.bytes).reduce((total, each) => total + cellsIn(each), 0);
    check(read === kept, `a thinned segment of ${stream} has ${read} values instead of ${kept}`);
    const times = BigInt64Array.from(new Set(rows.map(([{ time }]) => time))).sort();
    return { first: times[0] ?? 0n, last: times.at(-1) ?? 0n, rows: times.length, ...made };
  }

  /** Made apart from `add`, whose closures would keep a whole batch in memory. */
  #samplerOf(column: Column, occupant: bigint | undefined): Sampler<KeptSample> {
    const create = (): Sampler<KeptSample> =>
      new Sampler(metricKindOf(column) ?? 'gauge', (sample) => this.#keep(sample));
    return getOrAdd(this.#samplers, `${occupant} ${column.field.name}`, create);
  }

  #cellsOf(row: KeptRow): Map<string, unknown> {
    return getOrAdd(this.#kept, row, () => new Map(row.cells));
  }

  #keep({ row, cells, value }: KeptSample): void {
    const own = this.#cellsOf(row);
    if (cells.some(([name]) => own.has(name))) return;
    for (const [name, cell] of cells) own.set(name, cell);
    this.samplesKept++;
    if (typeof value === 'object') this.#bucketBytes += value.byteLength;
  }
}

function valuesIn(batch: Batch<unknown>): (row: number) => Value {
  if (batch.type.typeId !== Type.List) return (row) => (batch.values as Integers)[row] ?? 0n;
  const buckets = batch.children[0]?.values as BigUint64Array;
  const offsets = batch.offsets as Int32Array;
  return (row) => buckets.subarray(offsets[row], offsets[row + 1]);
}
