// Parquet's mix of repeated and bit-packed numbers, in which it stores levels and the keys into a dictionary.

/** So that a value, shifted by up to seven bits, is within 32. */
const WIDEST = 24;

/** Reads them as runs of one value. A histogram is mostly such runs, so this is much less work than its count of buckets. */
export class Runs {
  /** That of the run which `peek` last measured. */
  value = 0;
  readonly #bytes: Uint8Array;
  readonly #width: number;
  #at = 0;
  #left = 0;
  /** Of the bit-packed values that are yet to be read: how many, and where the next starts. */
  #packed = 0;
  #bit = 0;

  constructor(bytes: Uint8Array, width: number) {
    if (width > WIDEST) throw new Error('its values are too wide');
    this.#bytes = bytes;
    this.#width = width;
  }

  /** For levels that are not stored, since they are all 0. */
  static zeros(): Runs {
    const runs = new Runs(new Uint8Array(), 0);
    runs.#left = 2 ** 30;
    return runs;
  }

  /** How many of the next values are `value`: at least one. */
  peek(): number {
    if (this.#left === 0 && this.#packed === 0) this.#begin();
    if (this.#left > 0) return this.#left;
    const bytes = this.#bytes;
    const at = this.#bit >>> 3;
    const word =
      (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16) | ((bytes[at + 3] ?? 0) << 24);
    this.value = (word >>> (this.#bit & 7)) & ((1 << this.#width) - 1);
    this.#bit += this.#width;
    this.#packed--;
    return (this.#left = 1);
  }

  /** No more than `peek` has just returned. */
  skip(count: number): void {
    this.#left -= count;
  }

  #begin(): void {
    let header = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      if (shift > 21) throw new Error('a run is too long');
      byte = this.#byte();
      header |= (byte & 0x7f) << shift;
    }
    const count = header >> 1;
    if (header & 1) {
      this.#packed = 8 * count;
      this.#bit = 8 * this.#at;
      this.#at += count * this.#width;
    } else {
      this.#left = count;
      this.value = 0;
      for (let shift = 0; shift < this.#width; shift += 8) this.value |= this.#byte() << shift;
    }
    if (count === 0 || this.#at > this.#bytes.length) throw new Error('a run is empty or cut off');
  }

  #byte(): number {
    const byte = this.#bytes[this.#at++];
    if (byte === undefined) throw new Error('its runs end too soon');
    return byte;
  }
}
