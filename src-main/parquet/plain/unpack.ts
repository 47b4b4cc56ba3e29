// Unpacks one page. Each function throws wherever the bytes make no sense.

import { zstdDecompressSync } from 'node:zlib';
import { CODEC } from '../pages.ts';

const LEAST_MATCH = 4;
/** In an LZ4 token, this says that more bytes of the length follow. */
const LONG = 15;

/** The first `wanted` bytes at least. All of the page has been seen to unpack to `size`. */
export function unpack(codec: number, stored: Uint8Array, size: number, wanted = size): Uint8Array {
  if (codec === CODEC.lz4) return unpackLz4(stored, size, Math.min(wanted, size));
  // With room to spare, Node needs no second buffer to find that it has reached the end.
  const options = { chunkSize: size + 64, maxOutputLength: size + 1 };
  const isZstd = codec === CODEC.zstd && isOneFrame(stored);
  const bytes = isZstd ? zstdDecompressSync(stored, options) : codec === CODEC.none ? stored : undefined;
  if (bytes?.length !== size) throw new Error('a page does not unpack to its size');
  return bytes;
}

/** Node takes a ZSTD frame that is unfinished, or has more after it. Other readers do not. */
function isOneFrame(frame: Uint8Array): boolean {
  const flags = frame[4] ?? 0;
  const isOneSegment = (flags >> 5) & 1;
  const [dictionaryId = 0, contentSize = 0] = [[0, 1, 2, 4][flags & 3], [isOneSegment, 2, 4, 8][flags >> 6]];
  let at = 6 - isOneSegment + dictionaryId + contentSize;
  for (let header = 0; (header & 1) === 0 && at <= frame.length;) {
    header = (frame[at] ?? 0) | ((frame[at + 1] ?? 0) << 8) | ((frame[at + 2] ?? 0) << 16);
    const isOneByteRepeated = (header & 6) === 2;
    at += 3 + (isOneByteRepeated ? 1 : header >> 3);
  }
  const checksum = flags & 4;
  return at + checksum === frame.length;
}

/** Past `wanted`, a block's sequences are checked but not carried out, which takes a fraction of the time. */
function unpackLz4(block: Uint8Array, size: number, wanted: number): Uint8Array {
  const out = new Uint8Array(wanted);
  const end = block.length;
  let at = 0;
  let made = 0;
  while (at < end) {
    const token = block[at++] ?? 0;
    let literals = token >> 4;
    for (let more = literals === LONG ? 255 : 0; more === 255; literals += more) more = block[at++] ?? 0;
    for (let index = 0; index < literals && made + index < wanted; index++) out[made + index] = block[at + index] ?? 0;
    at += literals;
    made += literals;
    // The last sequence has no match.
    if (at === end && made === size) return out;
    if (at + 2 > end) break;

    const distance = (block[at] ?? 0) | ((block[at + 1] ?? 0) << 8);
    at += 2;
    let length = token & LONG;
    for (let more = length === LONG ? 255 : 0; more === 255; length += more) more = block[at++] ?? 0;
    if (distance === 0 || distance > made) break;
    const until = made + length + LEAST_MATCH;
    for (let to = made; to < until && to < wanted; to++) out[to] = out[to - distance] ?? 0;
    made = until;
  }
  throw new Error('a page is not an LZ4 block of its size');
}
