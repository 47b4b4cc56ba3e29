import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';
import { type FileMetaData, MAGIC, readFooter, type RowGroup, type SchemaElement } from './footer.ts';

/** Types of Thrift's compact protocol. */
const THRIFT = { true: 1, false: 2, byte: 3, list: 9, struct: 12 } as const;

/** Streams files that `encode` wrote, all with one schema and the same keys, into one file under a new footer. */
export class ParquetJoiner {
  readonly #write: (bytes: Uint8Array) => void;
  /** Serialized at once: as objects, a wide file's row groups take many times the memory. */
  readonly #rowGroups: Uint8Array[] = [];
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
    for (const group of thrift.field_4) this.#rowGroups.push(this.#copyGroup(file, group));
  }

  finish(): void {
    if (!this.#first) throw new Error('A Parquet file needs at least one part');
    const { field_1: version, field_2: schema, field_5: keys, field_6: createdBy, field_7: columnOrders } = this.#first;
    const start = this.#position;

    // The row groups are field 4. A field's header holds its distance from the one before, and a struct ends in a stop
    // byte, so the fields on either side can be serialized as structs of their own.
    const before = serialized({ field_1: version, field_2: schema.map(withByteWidth), field_3: this.#rows });
    const after = serialized({ field_1: keys, field_2: createdBy, field_3: columnOrders });
    const listHeader = new ByteWriter();
    listHeader.appendUint8(0x10 | THRIFT.list);
    listHeader.appendUint8(0xf0 | THRIFT.struct);
    listHeader.appendVarInt(this.#rowGroups.length);
    for (const part of [before.subarray(0, -1), listHeader.getBytes(), ...this.#rowGroups, after]) this.#append(part);

    const ending = Buffer.from(`size${MAGIC}`);
    ending.writeUInt32LE(this.#position - start);
    this.#append(ending);
  }

  /** Page indexes hold offsets of their own, and are optional, so they are left behind. */
  #copyGroup(file: Uint8Array, group: RowGroup): Uint8Array {
    const chunks = group.field_1.map(({ field_3: chunk }) => {
      const position = BigInt(this.#position);
      this.#append(file.subarray(Number(chunk.field_9), Number(chunk.field_9 + chunk.field_7)));
      return { field_2: 0n, field_3: { ...chunk, field_9: position } };
    });
    return serialized({ field_1: chunks, field_2: group.field_2, field_3: group.field_3 });
  }

  #append(bytes: Uint8Array): void {
    this.#write(bytes);
    this.#position += bytes.length;
  }
}

export function serialized(struct: Record<`field_${number}`, unknown>): Uint8Array {
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes().slice();
}

/** The serializer would write an integer's bit width as an i32, and other readers insist on a byte. */
export function withByteWidth(element: SchemaElement): object {
  const integer = element.field_10?.field_10;
  if (!integer) return element;
  const exact = new ThriftStruct([
    [1, THRIFT.byte, integer.field_1],
    [2, integer.field_2 ? THRIFT.true : THRIFT.false, integer.field_2],
  ]);
  return { ...element, field_10: { field_10: exact } };
}
