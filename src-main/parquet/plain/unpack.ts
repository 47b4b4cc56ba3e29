// Unpacks one page. Each function throws wherever the bytes make no sense.

import { zstdDecompressSync } from 'node:zlib';
import { CODEC } from '../pages.ts';

const LEAST_MATCH = 4;
/** In an LZ4 token, this says that more bytes of the length follow. */
const LONG = 15;
/** How far a copy may run past what it was to copy. */
const SLACK = 8;

/** Making a buffer for each tiny page would take longer than unpacking it. */
const SHARED = viewed(new ArrayBuffer(2 ** 20));
let source = viewed(new ArrayBuffer(0));

function viewed(buffer: ArrayBufferLike): { buffer: ArrayBufferLike; bytes: Uint8Array; words: DataView } {
  return { buffer, bytes: new Uint8Array(buffer), words: new DataView(buffer) };
}

/**
 * The first `wanted` bytes at least. All of the page has been seen to unpack to `size`. Unless they are to last, the next
 * call may overwrite them.
 */
export function unpack(codec: number, stored: Uint8Array, size: number, wanted: number, lasts: boolean): Uint8Array {
  if (codec === CODEC.lz4) return unpackLz4(stored, size, Math.min(wanted, size), lasts);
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
function unpackLz4(
  { buffer, byteOffset, length: stored }: Uint8Array,
  size: number,
  wanted: number,
  lasts: boolean,
): Uint8Array {
  if (source.buffer !== buffer) source = viewed(buffer);
  const target = lasts || wanted + SLACK > SHARED.bytes.length ? viewed(new ArrayBuffer(wanted + SLACK)) : SHARED;
  const { bytes: block, words: from } = source;
  const { bytes: out, words: to } = target;
  const end = byteOffset + stored;
  let at = byteOffset;
  let made = 0;
  while (at < end) {
    const token = block[at++] ?? 0;
    let literals = token >> 4;
    if (literals === LONG)
      do literals += block[at] ?? 0;
      while (block[at++] === 255);
    if (made < wanted) {
      // Most are short, and two words are copied faster than a few bytes.
      if (literals <= SLACK && at + SLACK <= end) {
        to.setInt32(made, from.getInt32(at, true), true);
        to.setInt32(made + 4, from.getInt32(at + 4, true), true);
      } else
        for (let index = 0; index < literals && made + index < wanted; index++)
          out[made + index] = block[at + index] ?? 0;
    }
    at += literals;
    made += literals;
    // The last sequence has no match.
    if (at === end && made === size) return new Uint8Array(target.buffer, 0, wanted);
    if (at + 2 > end) break;

    const distance = from.getUint16(at, true);
    at += 2;
    let length = token & LONG;
    if (length === LONG)
      do length += block[at] ?? 0;
      while (block[at++] === 255);
    if (distance === 0 || distance > made) break;
    const until = made + length + LEAST_MATCH;
    const limit = Math.min(until, wanted);
    if (distance < 4) for (; made < limit; made++) out[made] = out[made - distance] ?? 0;
    else for (; made < limit; made += 4) to.setInt32(made, to.getInt32(made - distance, true), true);
    made = until;
  }
  throw new Error('a page is not an LZ4 block of its size');
}
