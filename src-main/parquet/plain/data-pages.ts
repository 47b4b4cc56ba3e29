// Splits the pages of a plain column into their levels and values.

import { type Chunk, PHYSICAL } from '../footer.ts';
import { requireWithin } from '../limits.ts';
import { CODEC, ENCODING, type Page, PAGE, pageIn } from '../pages.ts';
import { ThriftReader } from '../thrift.ts';
import { Runs } from './runs.ts';
import type { Shape } from './shape.ts';
import { unpack } from './unpack.ts';

export interface DataPage {
  /** With nulls and empty lists. */
  count: number;
  /** Where its header counts its rows, and its values that are not null. */
  claimed: { rows: number; values: number } | undefined;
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
export function* dataPagesOf(file: Uint8Array, chunk: Chunk, shape: Shape, need: Need): Generator<DataPage, undefined> {
  const end = Math.min(file.length, chunk.start + chunk.length);
  let dictionary: { values: Uint8Array; entries: number } | undefined;
  let unpacked = 0;
  for (const reader = new ThriftReader(file, chunk.start); reader.at < chunk.start + chunk.length;) {
    const isFirst = reader.at === chunk.start;
    const page = pageIn(reader);
    const { encoding, entries, unpackedBytes: size } = page;
    const start = reader.at;
    if (!page.isUsual || (reader.at += page.storedBytes) > end || (unpacked += size) > chunk.unpackedBytes)
      throw new Error('a page has an unusual header, or disagrees with the footer');
    requireWithin('pieceBytes', size, 'for one page');
    const stored = reader.since(start);
    const isPlain = encoding === ENCODING.plain;
    if (entries !== undefined && isPlain && isFirst && chunk.dictionaryBytes > 0) {
      dictionary = { values: unpack(chunk.codec, stored, size, size, true), entries };
      continue;
    }
    const keyed = encoding === ENCODING.dictionary && chunk.type !== PHYSICAL.boolean ? dictionary : undefined;
    if (!(isPlain || keyed) || page.values === 0) throw new Error('a page is of an unusual kind');

    const split = page.kind === PAGE.data ? splitFirstKind : splitSecondKind;
    const parts = split(page, stored, chunk.codec, shape, keyed && need === 'levels' ? 'values' : need);
    if (keyed) {
      parts.keys = new Runs(parts.values, 1, parts.values.length, parts.values[0] ?? 0);
      parts.values = keyed.values;
      parts.valueBytes = keyed.values.length;
      parts.entries = keyed.entries;
    }
    yield parts;
  }
}

const levelsIn = (bytes: Uint8Array, start: number, end: number, greatest: number): Runs =>
  greatest === 0 ? Runs.zeros() : new Runs(bytes, start, end, 32 - Math.clz32(greatest));

/** All of it is packed, and its levels come after their lengths. */
function splitFirstKind(
  page: Page,
  stored: Uint8Array,
  codec: number,
  { isList, deepest }: Shape,
  need: Need,
): DataPage {
  const { values: count, unpackedBytes: size, own } = page;
  const bytes = unpack(codec, stored, size, need === 'levels' ? levelBytesOf(page) : size, need === 'lasting values');
  const middle = isList ? 4 + lengthAt(bytes, 0) : 0;
  const end = deepest > 0 ? middle + 4 + lengthAt(bytes, middle) : 0;
  if (end > bytes.length || own[2] !== ENCODING.runs || own[3] !== ENCODING.runs)
    throw new Error("a page's levels are unusual");
  return {
    count,
    claimed: undefined,
    repetitions: levelsIn(bytes, 4, middle, Number(isList)),
    definitions: levelsIn(bytes, middle + 4, end, deepest),
    values: bytes.subarray(end),
    valueBytes: size - end,
    keys: undefined,
    entries: 0,
  };
}

/** Its levels are not packed, and its header has their lengths. */
function splitSecondKind(
  page: Page,
  stored: Uint8Array,
  codec: number,
  { isList, deepest }: Shape,
  need: Need,
): DataPage {
  const [count = 0, nulls = 0, rows = 0, , definitionBytes = 0, middle = 0, isPacked = 1] = page.own;
  const end = middle + definitionBytes;
  const valueBytes = page.unpackedBytes - end;
  if (
    Math.min(middle, definitionBytes, valueBytes, stored.length - end) < 0 ||
    middle > 0 !== isList ||
    end > middle !== deepest > 0
  )
    throw new Error("a page's levels are unusual");
  const wanted = need === 'levels' ? 0 : valueBytes;
  return {
    count,
    claimed: { rows, values: count - nulls },
    repetitions: levelsIn(stored, 0, middle, Number(isList)),
    definitions: levelsIn(stored, middle, end, deepest),
    values: unpack(isPacked ? codec : CODEC.none, stored.subarray(end), valueBytes, wanted, need === 'lasting values'),
    valueBytes,
    keys: undefined,
    entries: 0,
  };
}
