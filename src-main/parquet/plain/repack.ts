// Makes one ZSTD page of many plain ones, by laying their values end to end. No value is decoded.

import { constants, zstdCompressSync } from 'node:zlib';
import { type DataType, Type } from '@uwdata/flechette';
import { sum } from '../../common/collections.ts';
import { BATCH_BYTES } from '../limits.ts';
import { type Chunk, type Footer, PHYSICAL } from '../footer.ts';
import type { Placed } from '../join.ts';
import { CODEC, dataPageHeader, ENCODING } from '../pages.ts';
import { TYPE } from '../thrift.ts';
import { checkPage, isCheckable } from './check.ts';
import { dataPagesOf } from './data-pages.ts';
import { RunsWriter } from './runs.ts';
import type { Shape } from './shape.ts';
import { type Order, statisticsOf } from './statistics.ts';

/** Node takes longer to start on a tiny ZSTD page than WebAssembly does to decode it. */
export const isRepackable = ({ groups, decodedBytes }: Footer): boolean =>
  Math.max(
    decodedBytes,
    sum(groups, ({ chunks }) => sum(chunks, ({ unpackedBytes }) => unpackedBytes)),
  ) <= BATCH_BYTES &&
  groups.every(({ chunks }) =>
    chunks.every(
      ({ codec, dictionaryBytes }) => dictionaryBytes === 0 && (codec === CODEC.lz4 || codec === CODEC.none),
    ),
  );

/** Whether a column of one shape can be added to one of the other. */
export const fitsInto = (from: Shape, to: Shape): boolean =>
  isCheckable(from) &&
  from.type === to.type &&
  from.isList === to.isList &&
  (from.isList ? from.deepest === to.deepest && from.rowLevel === to.rowLevel : from.deepest <= to.deepest);

/** One column of a new row group, as plain data that another thread can take. */
export interface Page {
  type: number;
  order: Order | undefined;
  count: number;
  nulls: number;
  /** Its levels, and then its values, which start on a word's boundary. */
  body: Uint8Array;
  levelBytes: number;
}

/** Gathers one column's rows. It keeps nothing of the files that they come from, which would burden the garbage collector. */
export class PageBuilder {
  readonly shape: Shape;
  readonly #order: Order | undefined;
  /** Three numbers for each run: its repetition level, its definition level and its length. */
  readonly #runs: number[] = [];
  #values = new Uint8Array(1024);
  #bits = 0;
  readonly #kept = { runs: 0, bits: 0 };
  /** By how much the levels of the chunk that is being added fall short of this column's. */
  #shortfall = 0;
  readonly #onRun = (repetition: number, definition: number, length: number): unknown =>
    this.#runs.push(repetition, definition + this.#shortfall, length);

  constructor(shape: Shape, type: DataType) {
    this.shape = shape;
    this.#order = shape.type === PHYSICAL.int64 || shape.type === PHYSICAL.double ? orderOf(type) : undefined;
  }

  addNulls(rows: number): void {
    this.#runs.push(0, 0, rows);
  }

  /** It throws at anything unusual, damage included. */
  add(file: Uint8Array, chunk: Chunk, rows: number, from: Shape): void {
    this.#shortfall = this.shape.deepest - from.deepest;
    let rowsLeft = rows;
    let valuesLeft = chunk.values;
    for (const page of dataPagesOf(file, chunk, from, 'values')) {
      const found = checkPage(page, from, this.#onRun);
      if (page.keys) throw new Error('it has a dictionary');
      this.#addValues(page.values, found.values);
      rowsLeft -= found.rows;
      valuesLeft -= page.count;
    }
    if (rowsLeft !== 0 || valuesLeft !== 0 || chunk.type !== from.type)
      throw new Error('its pages disagree with the footer');
  }

  /** Keeps what was added since this was last called, or takes it back. */
  endFile(isKept: boolean): void {
    if (isKept) {
      this.#kept.runs = this.#runs.length;
      this.#kept.bits = this.#bits;
    } else {
      this.#runs.length = this.#kept.runs;
      this.#bits = this.#kept.bits;
    }
  }

  /** Leaves it empty. */
  take(): Page {
    const [repetitions, definitions, runs] = [new RunsWriter(), new RunsWriter(), this.#runs.splice(0)];
    const { type, isList, deepest } = this.shape;
    let [count, nulls] = [0, 0];
    for (let at = 0; at < runs.length; at += 3) {
      const length = runs[at + 2] ?? 0;
      repetitions.add(runs[at] ?? 0, length);
      definitions.add(runs[at + 1] ?? 0, length);
      count += length;
      if (runs[at + 1] !== deepest) nulls += length;
    }
    const levels = [...(isList ? repetitions.finish() : []), ...(deepest > 0 ? definitions.finish() : [])];
    const [padding, valueBytes] = [-levels.length & 7, Math.ceil(this.#bits / 8)];
    const body = new Uint8Array(padding + levels.length + valueBytes).subarray(padding);
    body.set(levels);
    body.set(this.#values.subarray(0, valueBytes), levels.length);
    this.#bits = 0;
    this.endFile(true);
    return { type, order: this.#order, count, nulls, body, levelBytes: levels.length };
  }

  #addValues(values: Uint8Array, count: number): void {
    const start = Math.floor(this.#bits / 8);
    if (start + values.length >= this.#values.length) {
      const grown = new Uint8Array(2 * (start + values.length + 1));
      grown.set(this.#values);
      this.#values = grown;
    }
    const all = this.#values;
    if (this.shape.type !== PHYSICAL.boolean) {
      all.set(values, start);
      this.#bits += 8 * values.length;
      return;
    }
    const shift = this.#bits & 7;
    let carried = (all[start] ?? 0) & ((1 << shift) - 1);
    for (let index = 0; index <= values.length; index++) {
      carried |= (values[index] ?? 0) << shift;
      all[start + index] = carried;
      carried >>= 8;
    }
    this.#bits += count;
  }
}

function orderOf(type: DataType): Order | undefined {
  if (type.typeId === Type.Int && type.bitWidth === 64) return type.signed ? 'signed' : 'unsigned';
  return type.typeId === Type.Timestamp ? 'signed' : type.typeId === Type.Float ? 'float' : undefined;
}

/** In Thrift, a list of two numbers. */
const ENCODINGS = Uint8Array.of(16 * 2 + TYPE.i32, 2 * ENCODING.plain, 2 * ENCODING.runs);
/** As the encoder in WebAssembly has it. Higher ones gain a few per cent, in twice the time. */
const LEVEL = { [constants.ZSTD_c_compressionLevel]: 1 };

export function packed({ type, order, count, nulls, body, levelBytes }: Page): Placed {
  const stored = zstdCompressSync(body, { params: LEVEL, chunkSize: 1024 + body.length, pledgedSrcSize: body.length });
  const header = dataPageHeader(count, body.length, stored.length);
  return {
    chunk: {
      type,
      encodings: ENCODINGS,
      codec: CODEC.zstd,
      values: count,
      unpackedBytes: header.length + body.length,
      dictionaryBytes: 0,
      statistics: statisticsOf(body.subarray(levelBytes), nulls, order),
    },
    // A copy, or a message would carry all of the buffer that it lies in.
    parts: [header, new Uint8Array(stored)],
  };
}
