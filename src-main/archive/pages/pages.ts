// An archive as numbered pages, with its `-wal` laid over it. SQLite has no part in this.

import { type Cell, readNode, type TreeNode } from './node.ts';
import type { RawFile } from './raw-file.ts';
import { readWal, type WalContents } from './wal-file.ts';

/** The usual one first, so that it wins a tie. */
const PAGE_SIZES = [4096, 512, 1024, 2048, 8192, 16384, 32768, 65536];
const SAMPLED_BYTES = 16 * 2 ** 20;

/** Two cells may share an overflow page through one bad pointer. Any more would only make the work quadratic. */
const MOST_USES = 3;

export class Pages {
  readonly size: number;
  readonly count: number;
  readonly wal: WalContents | undefined;
  readonly #main: RawFile;
  readonly #walFile: RawFile | undefined;
  readonly #uses: Uint8Array;

  constructor(main: RawFile, walFile: RawFile | undefined) {
    this.#main = main;
    this.#walFile = walFile;
    this.wal = walFile && readWal(walFile);
    const { pageSize, pages, offsets } = this.wal ?? {};
    this.size = pages !== undefined && pageSize !== undefined ? pageSize : likeliestPageSize(main);
    const held = Math.ceil(main.size / this.size);
    // A header can claim any length, and a `-wal` can name any page.
    const reach = offsets?.keys().reduce((last, page) => Math.max(last, page), held) ?? held;
    this.count = Math.min(pages ?? held, reach, 2 ** 27);
    this.#uses = new Uint8Array(this.count + 1);
  }

  /** Short or empty where the file is. */
  read(number: number): Buffer {
    if (number < 1 || number > this.count) return Buffer.alloc(0);
    const offset = this.wal?.offsets.get(number);
    return this.#walFile && offset !== undefined
      ? this.#walFile.read(offset, this.size)
      : this.#main.read((number - 1) * this.size, this.size);
  }

  node(number: number): TreeNode | undefined {
    return readNode(this.read(number), number, this.size);
  }

  /** A cell's record, as far as its chain of pages leads. */
  payload({ local, overflow, size }: Cell): Buffer {
    if (local.length === size) return local;
    const parts = [local];
    let missing = size - local.length;
    for (let next = overflow; missing > 0 && (this.#uses[next] ?? MOST_USES) < MOST_USES;) {
      this.#uses[next] = (this.#uses[next] ?? 0) + 1;
      const page = this.read(next);
      if (page.length <= 4) break;
      const part = page.subarray(4, 4 + missing);
      parts.push(part);
      missing -= part.length;
      next = page.length === this.size ? page.readUInt32BE(0) : 0;
    }
    return Buffer.concat(parts);
  }
}

/** The header may be gone or wrong, so this is the size at which the most pages make sense. */
function likeliestPageSize(file: RawFile): number {
  const sample = file.read(0, SAMPLED_BYTES);
  const scores = PAGE_SIZES.map((size) => {
    let sound = 0;
    for (let start = 0; start < sample.length; start += size) {
      const node = readNode(sample.subarray(start, start + size), start / size + 1, size);
      if (node?.isWhole && node.cells.length > 0) sound++;
    }
    return { size, sound };
  });
  return scores.reduce((best, each) => (each.sound > best.sound ? each : best)).size;
}
