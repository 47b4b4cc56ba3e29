// The values of dendro's replication protocol as bytes. Integers are little-endian, and lengths and counts are u32.

import { sortedEntries } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';

export const badFrames = (cause: string): CambiumError =>
  new CambiumError('bad-input', `The input is not a sound replication stream: ${cause}.`);

/** A place in some bytes, which moves on as they are read or written. */
export class Cursor {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  offset = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Returns where the bytes that it passes start. */
  pass(length: number): number {
    if (this.offset + length > this.bytes.length) throw badFrames('a frame is shorter than its fields');
    this.offset += length;
    return this.offset - length;
  }
}

export interface Codec<Value> {
  size(value: Value): number;
  write(at: Cursor, value: Value): void;
  read(at: Cursor): Value;
}

export const u8: Codec<number> = {
  size: () => 1,
  write: (at, value) => at.view.setUint8(at.pass(1), value),
  read: (at) => at.view.getUint8(at.pass(1)),
};

export const u32: Codec<number> = {
  size: () => 4,
  write: (at, value) => at.view.setUint32(at.pass(4), value, true),
  read: (at) => at.view.getUint32(at.pass(4), true),
};

export const i64: Codec<bigint> = {
  size: () => 8,
  write: (at, value) => at.view.setBigInt64(at.pass(8), value, true),
  read: (at) => at.view.getBigInt64(at.pass(8), true),
};

export const u64: Codec<bigint> = { ...i64, read: (at) => at.view.getBigUint64(at.pass(8), true) };

export const bytes: Codec<Uint8Array> = {
  size: ({ length }) => 4 + length,
  write(at, value) {
    u32.write(at, value.length);
    at.bytes.set(value, at.pass(value.length));
  },
  read: (at) => at.bytes.subarray(at.pass(u32.read(at)), at.offset),
};

/** A value that is stored as another. */
function via<Stored, Value>(
  codec: Codec<Stored>,
  store: (value: Value) => Stored,
  load: (stored: Stored) => Value,
): Codec<Value> {
  return {
    size: (value) => codec.size(store(value)),
    write: (at, value) => codec.write(at, store(value)),
    read: (at) => load(codec.read(at)),
  };
}

export const bool = via<number, boolean>(u8, Number, (byte) => {
  if (byte > 1) throw badFrames(`a flag is ${byte}, not 0 or 1`);
  return byte === 1;
});

const [encoder, decoder] = [new TextEncoder(), new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })];

export const text = via<Uint8Array, string>(
  bytes,
  (value) => encoder.encode(value),
  (stored) => {
    try {
      return decoder.decode(stored);
    } catch {
      throw badFrames('a name is not UTF-8');
    }
  },
);

export const optional = <Value>(codec: Codec<Value>): Codec<Value | null> => ({
  size: (value) => 1 + (value === null ? 0 : codec.size(value)),
  write(at, value) {
    bool.write(at, value !== null);
    if (value !== null) codec.write(at, value);
  },
  read: (at) => (bool.read(at) ? codec.read(at) : null),
});

export const list = <Item>(codec: Codec<Item>): Codec<readonly Item[]> => ({
  size: (items) => items.reduce((size, item) => size + codec.size(item), 4),
  write(at, items) {
    u32.write(at, items.length);
    for (const item of items) codec.write(at, item);
  },
  read(at) {
    // The count may be a lie, so nothing is set aside for it.
    const items: Item[] = [];
    for (let left = u32.read(at); left > 0; left--) items.push(codec.read(at));
    return items;
  },
});

/** Its fields, in the order given. */
export function record<Shape>(codecs: { [Field in keyof Shape]: Codec<Shape[Field]> }): Codec<Shape> {
  const fields = Object.keys(codecs) as (keyof Shape)[];
  return {
    size: (value) => fields.reduce((size, field) => size + codecs[field].size(value[field]), 0),
    write(at, value) {
      for (const field of fields) codecs[field].write(at, value[field]);
    },
    read(at) {
      const value = {} as Shape;
      for (const field of fields) value[field] = codecs[field].read(at);
      return value;
    },
  };
}

export const map = via(
  list(record({ key: text, value: text })),
  (entries: ReadonlyMap<string, string>) => sortedEntries(entries).map(([key, value]) => ({ key, value })),
  (entries) => new Map(entries.map(({ key, value }) => [key, value])),
);
