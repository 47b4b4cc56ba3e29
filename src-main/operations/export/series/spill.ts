// An archive is read in time order, and written out series by series. In between, the numbers wait on disk.

import * as fs from 'node:fs';
import { temporaryIn } from '../../../archive/disk.ts';
import { joined } from '../../../metrics/clock.ts';
import { check } from '../../support/job.ts';

const WAITING_NUMBERS = 1e6;
/** A block starts with the place of the one before it, so that memory holds only each list's last. */
const HEADER_NUMBERS = 2;

interface Block {
  offset: number;
  length: number;
}

/** A list of numbers for each key. */
export class Spill<Key> implements Disposable {
  readonly #path: string;
  readonly #descriptor: number;
  readonly #waiting = new Map<Key, Float64Array[]>();
  readonly #last = new Map<Key, Block>();
  #waitingNumbers = 0;
  #size = 0;

  constructor(folder: string) {
    this.#path = temporaryIn(folder);
    this.#descriptor = fs.openSync(this.#path, 'wx+');
  }

  /** These stay together in one block. */
  add(key: Key, numbers: readonly number[]): void {
    if (numbers.length === 0) return;
    const own = this.#waiting.get(key) ?? [];
    own.push(Float64Array.from(numbers));
    this.#waiting.set(key, own);
    // A short array costs more than its numbers.
    if ((this.#waitingNumbers += numbers.length + 20) >= WAITING_NUMBERS) this.#flush();
  }

  /** In the order that they were added. */
  *blocks(key: Key): Generator<Float64Array> {
    this.#flush();
    const blocks: Block[] = [];
    for (let block = this.#last.get(key); block?.length;) {
      blocks.push(block);
      const [offset = 0, length = 0] = this.#read({ ...block, length: HEADER_NUMBERS });
      block = { offset, length };
    }
    for (const block of blocks.reverse()) yield this.#read(block).subarray(HEADER_NUMBERS);
  }

  [Symbol.dispose](): void {
    fs.closeSync(this.#descriptor);
    fs.rmSync(this.#path);
  }

  #flush(): void {
    for (const [key, parts] of this.#waiting) {
      const { offset = 0, length = 0 } = this.#last.get(key) ?? {};
      const block = joined([Float64Array.of(offset, length), ...parts], Float64Array);
      fs.writeFileSync(this.#descriptor, block);
      this.#last.set(key, { offset: this.#size, length: block.length });
      this.#size += block.byteLength;
    }
    this.#waiting.clear();
    this.#waitingNumbers = 0;
  }

  #read({ offset, length }: Block): Float64Array {
    const numbers = new Float64Array(length);
    const bytes = fs.readSync(this.#descriptor, numbers, 0, numbers.byteLength, offset);
    check(bytes === numbers.byteLength, 'a temporary file is shorter than it was written');
    return numbers;
  }
}
