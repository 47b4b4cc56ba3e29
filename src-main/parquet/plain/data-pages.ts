// Splits the pages of a plain column into their levels and values.

import { type Chunk, PHYSICAL } from '../footer.ts';
import { requireWithin } from '../limits.ts';
import { ENCODING, type Page, PAGE, pageIn } from '../pages.ts';
import { ThriftReader } from '../thrift.ts';
import { Runs } from './runs.ts';
import type { Shape } from './shape.ts';
import { unpack } from './unpack.ts';

export interface DataPage {
  /** With nulls and empty lists. */
  count: number;
  repetitions: Runs;
  definitions: Runs;
  /** The values themselves, or the dictionary's. */
  values: Uint8Array;
  /** How long `values` is, though it may not have been unpacked. */
  valueBytes: number;
  /** Where the page has keys into a dictionary of this many entries. */
  keys: Runs | undefined;
  entries: number;
}

/** Infinity past the end. */
export const lengthAt = (bytes: Uint8Array, at: number): number =>
  (bytes[at] ?? 0) +
  2 ** 8 * (bytes[at + 1] ?? 0) +
  2 ** 16 * (bytes[at + 2] ?? 0) +
  2 ** 24 * (bytes[at + 3] ?? Infinity);

/** The levels of one value are two bits, and seldom take more than twice that. */
const levelBytesOf = ({ values }: Page): number => 64 + Math.ceil(values / 2);

/** What a reader needs of each page. Only lasting values outlast the step to another page, of any column. */
type Need = 'levels' | 'values' | 'lasting values';

/** It throws at anything unusual. */
export function* dataPagesOf(
  file: Uint8Array,
  chunk: Chunk,
  { isList, deepest }: Shape,
  need: Need,
): Generator<DataPage, undefined> {
  let dictionary: { values: Uint8Array; entries: number } | undefined;
  let unpacked = 0;
  for (const reader = new ThriftReader(file, chunk.start); reader.at < chunk.start + chunk.length;) {
    const isFirst = reader.at === chunk.start;
    const page = pageIn(reader);
    const { kind, encoding, entries = 0, unpackedBytes: size } = page;
    const start = reader.at;
    if (
      (reader.at += page.storedBytes) > Math.min(file.length, chunk.start + chunk.length) ||
      (unpacked += size) > chunk.unpackedBytes
    )
      throw new Error('its pages disagree with the footer');
    requireWithin('pieceBytes', size, 'for one page');
    const stored = reader.since(start);
    const isPlain = encoding === ENCODING.plain;
    if (page.hasUnknownFields) throw new Error("a page's header is unusual");
    if (kind === PAGE.dictionary && page.entries !== undefined && isPlain && isFirst && chunk.dictionaryBytes > 0) {
      dictionary = { values: unpack(chunk.codec, stored, size, size, true), entries };
      continue;
    }
    const hasKeys = encoding === ENCODING.dictionary && chunk.type !== PHYSICAL.boolean;
    if (kind !== PAGE.data || page.runLevels !== 2 || !(isPlain || (hasKeys && dictionary)) || page.values === 0)
      throw new Error('a page is of an unusual kind');

    const bytes = unpack(
      chunk.codec,
      stored,
      size,
      need === 'levels' && !hasKeys ? levelBytesOf(page) : size,
      need === 'lasting values',
    );
    let at = 0;
    const levels = (greatest: number): Runs => {
      if (greatest === 0) return Runs.zeros();
      const start = at + 4;
      at = start + lengthAt(bytes, at);
      if (at > bytes.length) throw new Error("a page's levels are cut off");
      return new Runs(bytes, start, at, 32 - Math.clz32(greatest));
    };
    const [count, repetitions, definitions] = [page.values, levels(Number(isList)), levels(deepest)];
    yield dictionary && hasKeys
      ? {
          count,
          repetitions,
          definitions,
          values: dictionary.values,
          valueBytes: dictionary.values.length,
          keys: new Runs(bytes, at + 1, bytes.length, bytes[at] ?? Infinity),
          entries: dictionary.entries,
        }
      : {
          count,
          repetitions,
          definitions,
          values: bytes.subarray(at),
          valueBytes: size - at,
          keys: undefined,
          entries,
        };
  }
}
