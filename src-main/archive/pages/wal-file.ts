// Reads a `-wal` (sqlite.org/fileformat.html, section 4). SQLite stops at the first frame that fails its checksum, and
// says nothing. Each frame can also be checked against its neighbour alone, which shows what lies past that point.

import type { RawFile } from './raw-file.ts';

export interface WalContents {
  pageSize: number;
  /** Where the newest committed copy of each page is, counting the commits that SQLite would not reach. */
  offsets: Map<number, number>;
  /** The archive's length in pages at the last of those commits. */
  pages: number | undefined;
  /** Pages whose newest copy is damaged, so that only an older one is left. */
  outdated: Set<number>;
  /** The bytes that were written, but that SQLite passes over. */
  ignored: { from: number; to: number };
  /** How many whole commits lie among those. Any at all means damage, rather than a write that was cut off. */
  strandedCommits: number;
  /** After the last commit: nothing, a write such as a killed process leaves, or one that is cut or damaged. */
  ending: 'clean' | 'unfinished' | 'torn';
}

type Checksum = readonly [number, number];

const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const BIG_ENDIAN_MAGIC = 0x377f0683;
const USUAL_PAGE_SIZE = 4096;

export function readWal(file: RawFile): WalContents {
  const header = Buffer.alloc(HEADER_BYTES);
  header.set(file.read(0, HEADER_BYTES));
  const isBigEndian = header.readUInt32BE(0) === BIG_ENDIAN_MAGIC;
  const isHeaderSound =
    isPageSize(header.readUInt32BE(8)) &&
    same(sumOf([0, 0], header.subarray(0, 24), isBigEndian), storedAt(header, 24));
  const pageSize = isHeaderSound ? header.readUInt32BE(8) : USUAL_PAGE_SIZE;
  const frameBytes = FRAME_HEADER_BYTES + pageSize;
  const wal: WalContents = {
    pageSize,
    offsets: new Map(),
    pages: undefined,
    outdated: new Set(),
    ignored: { from: 0, to: 0 },
    strandedCommits: 0,
    ending: isHeaderSound ? 'clean' : 'torn',
  };

  // The file is reused from its start. The salt tells this round's frames from what is left of earlier rounds.
  let salt = isHeaderSound ? header.readBigUInt64BE(16) : 0n;
  let previous = storedAt(header, 24);
  let isChainBroken = !isHeaderSound;
  let isCommitSound = true;
  const pending: { page: number; offset: number; isSound: boolean }[] = [];
  for (let offset = HEADER_BYTES; offset + FRAME_HEADER_BYTES <= file.size; offset += frameBytes) {
    const frame = file.read(offset, frameBytes);
    const [page, pagesAtCommit] = [frame.readUInt32BE(0), frame.readUInt32BE(4)];
    if (!isHeaderSound) salt ||= frame.readBigUInt64BE(8);
    const isCurrent = page > 0 && frame.readBigUInt64BE(8) === salt;
    const covered = [frame.subarray(0, 8), frame.subarray(FRAME_HEADER_BYTES)];
    const isSound =
      isCurrent &&
      frame.length === frameBytes &&
      same(
        covered.reduce((sum, part) => sumOf(sum, part, isBigEndian), previous),
        storedAt(frame, 16),
      );
    previous = storedAt(frame, 16);
    pending.push({ page, offset: offset + FRAME_HEADER_BYTES, isSound });
    if (isCurrent) {
      wal.ignored.to = offset + frame.length;
      // A kill between a frame's header and its page leaves no page, part of one, or that of an earlier round.
      const isAsKilled =
        frame.length === FRAME_HEADER_BYTES ||
        (frame.length < frameBytes ? file.size % USUAL_PAGE_SIZE === 0 : offset + frameBytes < file.size);
      wal.ending = (isSound || isAsKilled) && !isChainBroken ? 'unfinished' : 'torn';
    }
    if (!isSound) [isChainBroken, isCommitSound] = [true, false];
    if (!isCurrent || pagesAtCommit === 0) continue;

    // A commit with a bad frame may never have been confirmed. It counts only once a sound one has followed it.
    if (isCommitSound) {
      for (const each of pending.splice(0)) {
        if (each.isSound) wal.offsets.set(each.page, each.offset);
        wal.outdated[each.isSound ? 'delete' : 'add'](each.page);
      }
      [wal.pages, wal.ending] = [pagesAtCommit, 'clean'];
      if (isChainBroken) wal.strandedCommits++;
      else wal.ignored.from = wal.ignored.to;
    }
    isCommitSound = true;
  }
  // Too little is left of a last frame to tell whose it is, but it follows one of this round's.
  const rest = file.size - Math.max(wal.ignored.to, HEADER_BYTES);
  if (rest > 0 && rest < FRAME_HEADER_BYTES) [wal.ending, wal.ignored.to] = ['torn', file.size];
  return wal;
}

const isPageSize = (size: number): boolean => size >= 512 && size <= 65536 && (size & (size - 1)) === 0;

const storedAt = (bytes: Buffer, at: number): Checksum => [bytes.readUInt32BE(at), bytes.readUInt32BE(at + 4)];
const same = (a: Checksum, b: Checksum): boolean => a[0] === b[0] && a[1] === b[1];

function sumOf([first, second]: Checksum, bytes: Buffer, isBigEndian: boolean): Checksum {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + view.getInt32(at, !isBigEndian) + second) | 0;
    second = (second + view.getInt32(at + 4, !isBigEndian) + first) | 0;
  }
  return [first >>> 0, second >>> 0];
}
