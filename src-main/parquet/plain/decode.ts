// Decodes plain columns of 64-bit numbers, which is all that Rezolus stores of its metrics.

import { Batch, Column, type DataType, type Field, Table, Type, batchType } from '@uwdata/flechette';
import { attempt } from '../../common/errors.ts';
import { type Footer, PHYSICAL } from '../footer.ts';
import { branchesOf, chunksOf } from '../project.ts';
import { type DataPage, dataPagesOf } from './data-pages.ts';
import { asStored, type Shape, shapeOf } from './shape.ts';

/**
 * For a file that has passed `checkPages`. Returns a function that gives the next so many rows as one batch. From the first time
 * that it gives undefined, the rest is for the other decoder.
 */
export function plainDecoder(
  file: Uint8Array,
  footer: Footer,
  fields: readonly Field[],
): (rows: number) => Table | undefined {
  const branches = branchesOf(footer);
  const readers = fields.flatMap((field, column) => {
    const branch = branches[column];
    const shape = branch && asStored(branch, field) ? shapeOf(branch) : undefined;
    if (!branch || !shape || (shape.type !== PHYSICAL.int64 && shape.type !== PHYSICAL.double)) return [];
    const chunks = footer.groups.flatMap((group) => chunksOf(group, branch));
    const pages = chunks.values().flatMap((chunk) => dataPagesOf(file, chunk, shape, 'lasting values'));
    const perRow = chunks.reduce((total, { values }) => total + values, 0) / footer.rows;
    return new ColumnReader(pages, shape, field.type, perRow);
  });
  let isUsable = readers.length === branches.length && readers.length === fields.length;
  return (rows) => {
    const columns = isUsable ? attempt(() => readers.map((reader) => new Column([reader.read(rows)]))) : undefined;
    isUsable = columns !== undefined;
    return columns && new Table({ fields: [...fields] }, columns);
  };
}

class ColumnReader {
  readonly #pages: Iterator<DataPage, undefined>;
  readonly #shape: Shape;
  readonly #type: DataType;
  readonly #valuesPerRow: number;
  #page: DataPage | undefined;
  /** How many of the page's levels are left, and how many of its rows and values are taken. */
  #left = 0;
  #rows = 0;
  #taken = 0;
  /** The page's values, and the batch's. Two words are one value, so that none becomes a bigint. */
  #source: Int32Array = new Int32Array();
  #words = new Int32Array();

  constructor(pages: Iterator<DataPage, undefined>, shape: Shape, type: DataType, valuesPerRow: number) {
    this.#pages = pages;
    this.#shape = shape;
    this.#type = type;
    this.#valuesPerRow = valuesPerRow;
  }

  read(rows: number): Batch<unknown> {
    this.#words = new Int32Array(2 * Math.ceil(rows * this.#valuesPerRow));
    const type = this.#type;
    return type.typeId === Type.List ? this.#lists(rows, type.children[0].type) : this.#singles(rows);
  }

  #singles(rows: number): Batch<unknown> {
    const validity = new Uint8Array(Math.ceil(rows / 8)).fill(0xff);
    let nullCount = 0;
    for (let row = 0, length: number; row < rows; row += length) {
      const page = this.#current();
      if (!page) throw new Error('its rows end too soon');
      length = Math.min(page.definitions.peek(), this.#left, rows - row);
      if (page.definitions.value === this.#shape.deepest) this.#take(page, row, length);
      else if (page.definitions.value === 0) nullCount += setNull(validity, row, length);
      else throw new Error('a level is out of range');
      page.definitions.skip(length);
      this.#left -= length;
      this.#rows += length;
    }
    // A page that has just ended is checked only on the way to the next.
    this.#current();
    return this.#numbers(this.#type, rows, nullCount, validity);
  }

  #lists(rows: number, itemType: DataType): Batch<unknown> {
    const { deepest, rowLevel } = this.#shape;
    const [offsets, validity] = [new Int32Array(rows + 1), new Uint8Array(Math.ceil(rows / 8)).fill(0xff)];
    let [row, items, nullCount] = [0, 0, 0];
    for (let page = this.#current(); page; page = this.#current()) {
      const { repetitions, definitions } = page;
      const alike = Math.min(repetitions.peek(), definitions.peek(), this.#left);
      const starts = repetitions.value === 0;
      if (starts && row === rows) break;
      const length = starts ? 1 : alike;
      if (starts) offsets[row++] = items;
      else if (repetitions.value > 1 || row === 0 || items === offsets[row - 1]) throw new Error('a list has no start');

      if (definitions.value === deepest) this.#take(page, (items += length) - length, length);
      else if (!starts || definitions.value > rowLevel) throw new Error('a list has a null in it');
      else if (definitions.value < rowLevel) nullCount += setNull(validity, row - 1, 1);
      if (starts) this.#rows++;
      repetitions.skip(length);
      definitions.skip(length);
      this.#left -= length;
    }
    if (row < rows) throw new Error('its rows end too soon');
    offsets[rows] = items;
    const children = [this.#numbers(itemType, items, 0, new Uint8Array())];
    return new (batchType(this.#type) as typeof Batch)({
      type: this.#type,
      length: rows,
      nullCount,
      validity,
      offsets,
      children,
    });
  }

  /** The page that has the next level. */
  #current(): DataPage | undefined {
    if (this.#left > 0) return this.#page;
    const { rows = this.#rows, values = this.#taken } = this.#page?.claimed ?? {};
    if (rows !== this.#rows || values !== this.#taken) throw new Error('a header disagrees with its levels');
    const page = this.#pages.next().value;
    if (!page) return undefined;
    if (page.keys && page.valueBytes !== 8 * page.entries) throw new Error('a dictionary has the wrong length');
    // The copy starts on a word's boundary.
    if (page.values !== this.#page?.values) this.#source = new Int32Array(new Uint8Array(page.values).buffer);
    this.#left = page.count;
    this.#rows = this.#taken = 0;
    return (this.#page = page);
  }

  /** Puts the page's next `count` values in the batch, from the place `start` on. */
  #take({ keys }: DataPage, start: number, count: number): void {
    const end = 2 * (start + count);
    if (end > this.#words.length) {
      const grown = new Int32Array(2 * end);
      grown.set(this.#words);
      this.#words = grown;
    }
    const words = this.#words;
    const source = this.#source;
    const from = 2 * this.#taken;
    this.#taken += count;
    if (!keys) {
      if (2 * this.#taken > source.length) throw new Error('its values end too soon');
      words.set(source.subarray(from, from + 2 * count), 2 * start);
      return;
    }
    for (let at = 2 * start; at < end;) {
      const length = Math.min(keys.peek(), (end - at) >> 1);
      const low = source[2 * keys.value];
      const high = source[2 * keys.value + 1];
      if (low === undefined || high === undefined) throw new Error('a key is not in the dictionary');
      keys.skip(length);
      const until = at + 2 * length;
      // Most buckets are empty, and memory that is never written costs nothing.
      if ((low | high) === 0) at = until;
      for (; at < until; at += 2) {
        words[at] = low;
        words[at + 1] = high;
      }
    }
  }

  #numbers(type: DataType, length: number, nullCount: number, validity: Uint8Array): Batch<unknown> {
    const Values = type.typeId !== Type.Int ? Float64Array : type.signed ? BigInt64Array : BigUint64Array;
    const Kind = batchType(type, { useBigInt: true }) as typeof Batch;
    return new Kind({ type, length, nullCount, validity, values: new Values(this.#words.buffer, 0, length) });
  }
}

/** Returns `count`. */
function setNull(validity: Uint8Array, start: number, count: number): number {
  for (let row = start; row < start + count; row++) validity[row >> 3] = (validity[row >> 3] ?? 0) & ~(1 << (row & 7));
  return count;
}
