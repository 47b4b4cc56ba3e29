import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';
import { type FileMetaData, MAGIC, readFooter, type RowGroup, type SchemaElement } from './footer.ts';

const THRIFT = { true: 1, false: 2, byte: 3 } as const;

/** Streams files that `encode` wrote, all with one schema and the same keys, into one file under a new footer. */
export class ParquetJoiner {
  readonly #write: (bytes: Uint8Array) => void;
  readonly #rowGroups: object[] = [];
  #first: FileMetaData | undefined;
  #position = 0;
  #rows = 0n;

  constructor(write: (bytes: Uint8Array) => void) {
    this.#write = write;
    this.#append(Buffer.from(MAGIC));
  }

  add(file: Uint8Array): void {
    const { thrift } = readFooter(file);
    this.#first ??= thrift;
    this.#rows += thrift.field_3;
    for (const group of thrift.field_4) this.#rowGroups.push(detached(this.#copyGroup(file, group)));
  }

  finish(): void {
    if (!this.#first) throw new Error('A Parquet file needs at least one part');
    const footer = new ByteWriter();
    const schema = this.#first.field_2.map(withByteWidth);
    serializeTCompactProtocol(footer, {
      ...this.#first,
      field_2: schema,
      field_3: this.#rows,
      field_4: this.#rowGroups,
    });
    footer.appendUint32(footer.offset);
    this.#append(footer.getBytes());
    this.#append(Buffer.from(MAGIC));
  }

  /** Page indexes hold offsets of their own, and are optional, so they are left behind. */
  #copyGroup(file: Uint8Array, group: RowGroup): object {
    const chunks = group.field_1.map(({ field_3: chunk }) => {
      const position = BigInt(this.#position);
      this.#append(file.subarray(Number(chunk.field_9), Number(chunk.field_9 + chunk.field_7)));
      return { field_2: 0n, field_3: { ...chunk, field_9: position } };
    });
    return { field_1: chunks, field_2: group.field_2, field_3: group.field_3 };
  }

  #append(bytes: Uint8Array): void {
    this.#write(bytes);
    this.#position += bytes.length;
  }
}

/** Names and statistics are views into the file that they were read from, and would keep all of it in memory. */
function detached(value: object): object {
  if (value instanceof Uint8Array) return Uint8Array.from(value);
  const copy = (member: unknown): unknown => (typeof member === 'object' && member ? detached(member) : member);
  if (Array.isArray(value)) return value.map(copy);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copy(member)]));
}

/** The serializer would write an integer's bit width as an i32, and other readers insist on a byte. */
function withByteWidth(element: SchemaElement): object {
  const integer = element.field_10?.field_10;
  if (!integer) return element;
  const exact = new ThriftStruct([
    [1, THRIFT.byte, integer.field_1],
    [2, integer.field_2 ? THRIFT.true : THRIFT.false, integer.field_2],
  ]);
  return { ...element, field_10: { field_10: exact } };
}
