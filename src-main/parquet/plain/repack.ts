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

/** Some rows of one column. */
export interface Unpacked {
  /** Three numbers for each run: its repetition level, its definition level and its length. */
  levels: number[];
  pages: { values: Uint8Array; count: number }[];
}

export const nullRows = (rows: number): Unpacked => ({ levels: [0, 0, rows], pages: [] });

/** It throws at anything unusual, damage included. */
export function unpacked(file: Uint8Array, chunk: Chunk, rows: number, from: Shape, to: Shape): Unpacked {
  const own: Unpacked = { levels: [], pages: [] };
  const onRun = (repetition: number, definition: number, length: number): unknown =>
    own.levels.push(repetition, definition + to.deepest - from.deepest, length);
  let [rowsLeft, valuesLeft] = [rows, chunk.values];
  for (const page of dataPagesOf(file, chunk, from, true)) {
    const found = checkPage(page, from, onRun);
    own.pages.push({ values: page.values, count: found.values });
    rowsLeft -= found.rows;
    valuesLeft -= page.count;
  }
  if (rowsLeft !== 0 || valuesLeft !== 0 || chunk.type !== from.type)
    throw new Error('its pages disagree with the footer');
  return own;
}

/** One column of a new row group, as plain data that another thread can take. */
export interface Page {
  type: number;
  order: Order | undefined;
  count: number;
  nulls: number;
  levels: Uint8Array;
  values: Uint8Array;
}

export function pageOf(parts: readonly Unpacked[], shape: Shape, type: DataType): Page {
  const [repetitions, definitions] = [new RunsWriter(), new RunsWriter()];
  let count = 0;
  for (const { levels } of parts)
    for (let at = 0; at < levels.length; at += 3) {
      const length = levels[at + 2] ?? 0;
      repetitions.add(levels[at] ?? 0, length);
      definitions.add(levels[at + 1] ?? 0, length);
      count += length;
    }
  const pages = parts.flatMap((part) => part.pages);
  return {
    type: shape.type,
    order: orderOf(type),
    count,
    nulls: count - sum(pages, (page) => page.count),
    levels: Uint8Array.from([
      ...(shape.isList ? repetitions.finish() : []),
      ...(shape.deepest > 0 ? definitions.finish() : []),
    ]),
    values: shape.type === PHYSICAL.boolean ? joinedBits(pages) : joinedBytes(pages),
  };
}

function orderOf(type: DataType): Order | undefined {
  if (type.typeId === Type.Int && type.bitWidth === 64) return type.signed ? 'signed' : 'unsigned';
  return type.typeId === Type.Timestamp ? 'signed' : type.typeId === Type.Float ? 'float' : undefined;
}

/** With a buffer of its own, so that it starts on a word's boundary. */
function joinedBytes(pages: Unpacked['pages']): Uint8Array {
  const joined = new Uint8Array(sum(pages, ({ values }) => values.length));
  pages.reduce((at, { values }) => (joined.set(values, at), at + values.length), 0);
  return joined;
}

function joinedBits(pages: Unpacked['pages']): Uint8Array {
  const joined = new Uint8Array(Math.ceil(sum(pages, ({ count }) => count) / 8));
  let at = 0;
  for (const { values, count } of pages)
    for (let bit = 0; bit < count; bit++, at++)
      joined[at >> 3] = (joined[at >> 3] ?? 0) | ((((values[bit >> 3] ?? 0) >> (bit & 7)) & 1) << (at & 7));
  return joined;
}

/** In Thrift, a list of two numbers. */
const ENCODINGS = Uint8Array.of(16 * 2 + TYPE.i32, 2 * ENCODING.plain, 2 * ENCODING.runs);
/** As the encoder in WebAssembly has it. Higher ones gain a few per cent, in twice the time. */
const LEVEL = { [constants.ZSTD_c_compressionLevel]: 1 };

export function packed({ type, order, count, nulls, levels, values }: Page): Placed {
  const body = Buffer.concat([levels, values]);
  const stored = zstdCompressSync(body, { params: LEVEL, chunkSize: 1024 + body.length, pledgedSrcSize: body.length });
  const header = dataPageHeader(count, body.length, stored.length);
  const isWide = type === PHYSICAL.int64 || type === PHYSICAL.double;
  return {
    chunk: {
      type,
      encodings: ENCODINGS,
      codec: CODEC.zstd,
      values: count,
      unpackedBytes: header.length + body.length,
      dictionaryBytes: 0,
      statistics: statisticsOf(values, nulls, isWide ? order : undefined),
    },
    // A copy, or a message would carry all of the buffer that it lies in.
    parts: [header, new Uint8Array(stored)],
  };
}
