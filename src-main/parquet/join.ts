// Puts column chunks, from any files, under a new footer. Page indexes hold offsets of their own, and are optional, so they
// are left behind.

import { sum } from '../common/collections.ts';
import { type Chunk, type Layout, MAGIC, type SchemaElement } from './footer.ts';
import { ThriftWriter, TYPE } from './thrift.ts';

/** A column of a new row group: a chunk, and its bytes in one or more parts. */
export interface Placed {
  chunk: Omit<Chunk, 'start' | 'length'>;
  parts: readonly Uint8Array[];
}

export const placedFrom = (file: Uint8Array, chunk: Chunk): Placed => ({
  chunk,
  parts: [file.subarray(chunk.start, chunk.start + chunk.length)],
});

/** Several chunks of one column as one. They must share a codec, and have no dictionary. */
export const endToEnd = (columns: readonly Placed[]): Placed => ({
  chunk: {
    ...columns.reduce((first) => first).chunk,
    values: sum(columns, ({ chunk }) => chunk.values),
    unpackedBytes: sum(columns, ({ chunk }) => chunk.unpackedBytes),
    statistics: undefined,
  },
  parts: columns.flatMap(({ parts }) => parts),
});

export class ParquetJoiner {
  readonly #write: (bytes: Uint8Array) => void;
  readonly #layout: Layout;
  readonly #paths: Uint8Array[][];
  /** Serialized at once: as objects, a wide file's row groups take many times the memory. */
  readonly #groups = new ThriftWriter();
  groupCount = 0;
  #position = MAGIC.length;
  #rows = 0;

  constructor(write: (bytes: Uint8Array) => void, layout: Layout) {
    this.#write = write;
    this.#layout = layout;
    this.#paths = leafPaths(layout.schema);
    write(Buffer.from(MAGIC));
  }

  /** There is a column for each leaf of the schema. */
  addGroup(rows: number, columns: readonly Placed[]): void {
    const out = this.#groups;
    out.struct(undefined, () => {
      out.list(1, TYPE.struct, columns.length);
      columns.forEach((column, leaf) =>
        out.struct(undefined, () => {
          out.integer(2, TYPE.i64, 0);
          out.struct(3, () => this.#describe(column, this.#paths[leaf] ?? []));
        }),
      );
      out.integer(
        2,
        TYPE.i64,
        sum(columns, ({ chunk }) => chunk.unpackedBytes),
      );
      out.integer(3, TYPE.i64, rows);
    });
    this.groupCount++;
    this.#rows += rows;
    for (const bytes of coalesced(columns.flatMap(({ parts }) => parts))) this.#write(bytes);
  }

  finish(): void {
    const { schema, trailer } = this.#layout;
    const out = new ThriftWriter();
    out.struct(undefined, () => {
      out.integer(1, TYPE.i32, 1);
      out.list(2, TYPE.struct, schema.length);
      for (const { raw } of schema) out.raw(raw);
      out.integer(3, TYPE.i64, this.#rows);
      out.list(4, TYPE.struct, this.groupCount);
      out.raw(this.#groups.bytes);
      if (trailer) out.raw(trailer);
    });
    const ending = Buffer.from(`size${MAGIC}`);
    ending.writeUInt32LE(out.bytes.length);
    out.raw(ending);
    this.#write(out.bytes);
  }

  #describe({ chunk, parts }: Placed, path: readonly Uint8Array[]): void {
    const [out, length] = [this.#groups, sum(parts, (part) => part.length)];
    out.integer(1, TYPE.i32, chunk.type);
    out.header(2, TYPE.list);
    out.raw(chunk.encodings);
    out.list(3, TYPE.binary, path.length);
    for (const name of path) out.binary(undefined, name);
    out.integer(4, TYPE.i32, chunk.codec);
    out.integer(5, TYPE.i64, chunk.values);
    out.integer(6, TYPE.i64, chunk.unpackedBytes);
    out.integer(7, TYPE.i64, length);
    out.integer(9, TYPE.i64, this.#position + chunk.dictionaryBytes);
    if (chunk.dictionaryBytes > 0) out.integer(11, TYPE.i64, this.#position);
    if (chunk.statistics) {
      out.header(12, TYPE.struct);
      out.raw(chunk.statistics);
    }
    this.#position += length;
  }
}

/** A whole file in memory. */
export function assemble(layout: Layout, groups: Iterable<{ rows: number; columns: readonly Placed[] }>): Uint8Array {
  const parts: Uint8Array[] = [];
  const joiner = new ParquetJoiner((bytes) => parts.push(bytes), layout);
  for (const { rows, columns } of groups) joiner.addGroup(rows, columns);
  joiner.finish();
  return Buffer.concat(parts);
}

/** Chunks mostly lie end to end, and one write costs less than a thousand. */
function coalesced(parts: readonly Uint8Array[]): Uint8Array[] {
  const runs: Uint8Array[] = [];
  for (const part of parts) {
    const run = runs.at(-1);
    if (run?.buffer !== part.buffer || run.byteOffset + run.length !== part.byteOffset) runs.push(part);
    else runs[runs.length - 1] = new Uint8Array(run.buffer, run.byteOffset, run.length + part.length);
  }
  return runs;
}

function leafPaths(schema: readonly SchemaElement[]): Uint8Array[][] {
  const paths: Uint8Array[][] = [];
  const open: { name: Uint8Array; left: number }[] = [];
  for (const { name, children } of schema.slice(1)) {
    const parent = open.at(-1);
    if (parent) parent.left--;
    if (children > 0) open.push({ name, left: children });
    else paths.push([...open.map((group) => group.name), name]);
    while (open.at(-1)?.left === 0) open.pop();
  }
  return paths;
}
