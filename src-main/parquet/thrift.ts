// Thrift's compact protocol, in which Parquet writes footers and page headers. A general parser builds an object for every
// struct, which takes seconds for 50,000 footers. This one reads the fields that are asked for and steps over the rest.

export const TYPE = {
  true: 1,
  false: 2,
  byte: 3,
  i16: 4,
  i32: 5,
  i64: 6,
  double: 7,
  binary: 8,
  list: 9,
  set: 10,
  struct: 12,
  uuid: 13,
} as const;

const FIXED_SIZES: Partial<Record<number, number>> = { [TYPE.byte]: 1, [TYPE.double]: 8, [TYPE.uuid]: 16 };
const DEEPEST = 32;

/** It throws a plain error wherever the bytes make no sense. */
export class ThriftReader {
  at: number;
  /** Of the field that `field` last found. */
  type = 0;
  readonly #bytes: Uint8Array;

  readonly #buffer: ArrayBufferLike;
  readonly #offset: number;

  constructor(bytes: Uint8Array, at: number) {
    this.#bytes = bytes;
    this.#buffer = bytes.buffer;
    this.#offset = bytes.byteOffset;
    this.at = at;
  }

  /** Moves to a struct's next field, and returns its id, or 0 at the struct's end. */
  field(previous: number): number {
    const header = this.#byte();
    this.type = header & 0x0f;
    if (header === 0) return 0;
    const id = header >> 4 === 0 ? this.#zigzag() : previous + (header >> 4);
    if (id <= 0) throw new Error('a field has no number');
    return id;
  }

  integer(): number {
    if (this.type < TYPE.i16 || this.type > TYPE.i64) throw new Error('a field is not an integer');
    return this.#zigzag();
  }

  binary(): Uint8Array {
    if (this.type !== TYPE.binary) throw new Error('a field is not text');
    const length = this.#varint();
    this.#advance(length);
    return this.since(this.at - length);
  }

  /** Calls `read` at the start of each struct of a list. */
  structs<Item>(read: () => Item): Item[] {
    const isList = this.type === TYPE.list;
    const count = this.#listSize();
    if (!isList || (count > 0 && this.type !== TYPE.struct)) throw new Error('a field is not a list of structs');
    const items: Item[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  /** The field's value as it is written. */
  raw(): Uint8Array {
    const start = this.at;
    this.skip();
    return this.since(start);
  }

  since(start: number): Uint8Array {
    // A Buffer's own `subarray` takes several times as long.
    return new Uint8Array(this.#buffer, this.#offset + start, this.at - start);
  }

  skipIfNext(known: Buffer | undefined): boolean {
    const end = this.at + (known?.length ?? Infinity);
    const isNext = end <= this.#bytes.length && known?.compare(this.#bytes, this.at, end) === 0;
    if (isNext) this.at = end;
    return isNext;
  }

  skip(type = this.type, depth = 0): void {
    if (depth > DEEPEST) throw new Error('its structs are nested without end');
    if (type >= TYPE.i16 && type <= TYPE.i64) this.#varint();
    else if (type === TYPE.binary) this.#advance(this.#varint());
    else if (type === TYPE.struct) for (let id = 0; (id = this.field(id));) this.skip(this.type, depth + 1);
    else if (type === TYPE.list || type === TYPE.set) {
      const count = this.#listSize();
      // A boolean is part of its field's header, but takes a byte in a list.
      const itemType = this.type <= TYPE.false ? TYPE.byte : this.type;
      for (let item = 0; item < count; item++) this.skip(itemType, depth + 1);
    } else if (type !== TYPE.true && type !== TYPE.false) this.#advance(FIXED_SIZES[type] ?? Infinity);
  }

  #listSize(): number {
    const header = this.#byte();
    this.type = header & 0x0f;
    return header >> 4 === 0x0f ? this.#varint() : header >> 4;
  }

  #zigzag(): number {
    const value = this.#varint();
    if (value < 2 ** 30) return (value >> 1) ^ -(value & 1);
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  #varint(): number {
    let byte = this.#byte();
    let value = byte & 0x7f;
    for (let scale = 0x80; byte & 0x80; scale *= 0x80) {
      if (scale > 2 ** 63) throw new Error('a number has no end');
      byte = this.#byte();
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  #byte(): number {
    const byte = this.#bytes[this.at++];
    if (byte === undefined) throw new Error('it ends too soon');
    return byte;
  }

  #advance(length: number): void {
    if (length > this.#bytes.length - this.at) throw new Error('it ends too soon');
    this.at += length;
  }
}

/** Fields must be written in rising order, at most 15 apart. */
export class ThriftWriter {
  #bytes = new Uint8Array(1024);
  #length = 0;
  #field = 0;

  get bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }

  integer(id: number, type: typeof TYPE.i32 | typeof TYPE.i64, value: number): void {
    this.header(id, type);
    this.#varint(value * 2);
  }

  /** Without an id, an item of a list. */
  binary(id: number | undefined, value: Uint8Array): void {
    if (id !== undefined) this.header(id, TYPE.binary);
    this.#varint(value.length);
    this.raw(value);
  }

  /** Its items follow. */
  list(id: number, itemType: number, count: number): void {
    this.header(id, TYPE.list);
    this.#push(Math.min(count, 0x0f) * 16 + itemType);
    if (count >= 0x0f) this.#varint(count);
  }

  /** Without an id, an item of a list. */
  struct(id: number | undefined, writeFields: () => void): void {
    if (id !== undefined) this.header(id, TYPE.struct);
    const outer = this.#field;
    this.#field = 0;
    writeFields();
    this.#push(0);
    this.#field = outer;
  }

  /** Its value follows. */
  header(id: number, type: number): void {
    this.#push((id - this.#field) * 16 + type);
    this.#field = id;
  }

  raw(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  #varint(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.#push((rest % 0x80) + 0x80);
    this.#push(rest);
  }

  #push(byte: number): void {
    this.#reserve(1);
    this.#bytes[this.#length++] = byte;
  }

  #reserve(more: number): void {
    if (this.#length + more <= this.#bytes.length) return;
    const grown = new Uint8Array(2 * (this.#length + more));
    grown.set(this.bytes);
    this.#bytes = grown;
  }
}
