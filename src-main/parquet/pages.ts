// Looks at a file's pages without decoding their values.

import { zstdDecompressSync } from 'node:zlib';
import { type Chunk, type Footer, unreadableParquet } from './footer.ts';
import { requireWithin } from './limits.ts';
import { ThriftReader, TYPE } from './thrift.ts';

export const CODEC = { none: 0, zstd: 6, lz4: 7 } as const;

interface Page {
  unpackedBytes: number;
  storedBytes: number;
  values: number;
  /** How much at its start is not compressed. */
  plainBytes: number;
}

type Unpacker = (stored: Uint8Array, most: number) => number;

/** Each gives the length that a page unpacks to, or throws. */
const UNPACKERS: Partial<Record<number, Unpacker>> = {
  [CODEC.none]: ({ length }) => length,
  [CODEC.zstd]: (stored, most) =>
    zstdDecompressSync(stored, { chunkSize: Math.max(64, most + 1), maxOutputLength: most + 1 }).length,
  [CODEC.lz4]: lz4Length,
};

export const canUnpack = ({ codec }: Chunk): boolean => codec in UNPACKERS;

/** The decoder believes a page's own header rather than the footer, so they must agree, and be within the limits. */
export function checkPages(file: Uint8Array, { groups }: Footer): void {
  let [stored, unpacked] = [0, 0];
  for (const { chunks } of groups) {
    for (const chunk of chunks) {
      if ((stored += chunk.length) > file.length) throw unreadableParquet('a column lies outside the file');
      unpacked += walk(file, chunk, undefined);
    }
  }
  requireWithin('decodedBytes', unpacked, 'once decoded');
}

/** For a chunk that is copied rather than decoded. Most damage that decoding would notice keeps a page from unpacking. */
export function checkUnpacks(file: Uint8Array, chunk: Chunk): void {
  walk(file, chunk, UNPACKERS[chunk.codec]);
}

/** Returns how much the chunk unpacks to. */
function walk(file: Uint8Array, { start, length, values }: Chunk, unpack: Unpacker | undefined): number {
  try {
    const [reader, end] = [new ThriftReader(file, start), start + length];
    if (end > file.length) throw new Error('a column lies outside the file');
    let [counted, unpacked] = [0, 0];
    while (reader.at < end) {
      const { unpackedBytes, storedBytes, values: own, plainBytes } = pageIn(reader);
      requireWithin('pieceBytes', unpackedBytes, 'for one page');
      const expected = unpackedBytes - plainBytes;
      if (
        unpack &&
        plainBytes < storedBytes &&
        unpack(file.subarray(reader.at + plainBytes, reader.at + storedBytes), expected) !== expected
      )
        throw new Error('a page does not unpack to its length');
      reader.at += storedBytes;
      counted += own;
      unpacked += unpackedBytes;
    }
    if (reader.at !== end || counted !== values) throw new Error("a column's pages disagree with the footer");
    return unpacked;
  } catch (error) {
    throw unreadableParquet(error);
  }
}

function pageIn(reader: ThriftReader): Page {
  const page = { unpackedBytes: -1, storedBytes: -1, values: 0, plainBytes: 0 };
  for (let id = 0; (id = reader.field(id));) {
    if (id === 2) page.unpackedBytes = reader.integer();
    else if (id === 3) page.storedBytes = reader.integer();
    else if ((id === 5 || id === 8) && reader.type === TYPE.struct) {
      // The second kind of data page keeps its levels, or all of it, uncompressed.
      for (let inner = 0; (inner = reader.field(inner));) {
        if (inner === 1) page.values = reader.integer();
        else if (id === 8 && (inner === 5 || inner === 6)) page.plainBytes += reader.integer();
        else if (id === 8 && inner === 7 && (reader.type as number) === TYPE.false) page.plainBytes = Infinity;
        else reader.skip();
      }
    } else reader.skip();
  }
  if (page.unpackedBytes < 0 || page.storedBytes < 0 || page.plainBytes < 0) throw new Error('a page has no length');
  return page;
}

/** Follows an LZ4 block's runs of literals and matches, without copying any. */
function lz4Length(block: Uint8Array): number {
  let [at, length] = [0, 0];
  while (at < block.length) {
    const token = block[at++] ?? 0;
    let literals = token >> 4;
    if (literals === 15) for (let more = 255; more === 255; literals += more) more = block[at++] ?? 0;
    at += literals;
    length += literals;
    if (at >= block.length) break;
    const distance = (block[at++] ?? 0) | ((block[at++] ?? 0) << 8);
    if (distance === 0 || distance > length) return -1;
    let matched = token & 15;
    if (matched === 15) for (let more = 255; more === 255; matched += more) more = block[at++] ?? 0;
    length += matched + 4;
  }
  return at === block.length ? length : -1;
}
