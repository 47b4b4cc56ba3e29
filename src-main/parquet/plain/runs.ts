// Parquet's mix of repeated and bit-packed numbers, in which it stores levels and the keys into a dictionary.

/** So that a value, shifted by up to seven bits, is within 32. */
const WIDEST = 24;
const NOTHING = new Uint8Array();

/** Reads them as runs of one value. A histogram is mostly such runs, so this is much less work than its count of buckets. */
export class Runs {
  /** That of the run which `peek` last measured. */
  value = 0;
  readonly #bytes: Uint8Array;
  readonly #width: number;
  readonly #end: number;
  #at: number;
  #left = 0;
  /** Of the bit-packed values that are yet to be read: how many, and where the next starts. */
  #packed = 0;
  #bit = 0;

  constructor(bytes: Uint8Array, start: number, end: number, width: number) {
    this.#at = start;
    this.#end = end;
    if (width > WIDEST) throw new Error('its values are too wide');
    this.#bytes = bytes;
    this.#width = width;
  }

  /** For levels that are not stored, since they are all 0. */
  static zeros(): Runs {
    const runs = new Runs(NOTHING, 0, 0, 0);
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
    if (count === 0 || this.#at > this.#end) throw new Error('a run is empty or cut off');
  }

  #byte(): number {
    const byte = this.#bytes[this.#at++];
    if (byte === undefined) throw new Error('its runs end too soon');
    return byte;
  }
}

/** Writes levels, as repeated values alone. */
export class RunsWriter {
  readonly #bytes: number[] = [];
  #value = 0;
  #length = 0;

  add(value: number, length: number): void {
    if (value !== this.#value) this.#endRun();
    this.#value = value;
    this.#length += length;
  }

  /** With their length before them, as a page has them. */
  finish(): number[] {
    this.#endRun();
    return [...new Uint8Array(Uint32Array.of(this.#bytes.length).buffer), ...this.#bytes];
  }

  #endRun(): void {
    if (this.#length === 0) return;
    let header = 2 * this.#length;
    for (; header >= 0x80; header >>>= 7) this.#bytes.push((header & 0x7f) | 0x80);
    this.#bytes.push(header, this.#value);
    this.#length = 0;
  }
}
