// parquet-wasm decodes a whole file, so to read a few columns or one row group, their chunks get a small footer of their own.

import { sum } from '../common/collections.ts';
import {
  type Chunk,
  type Footer,
  type Layout,
  type RowGroup,
  type SchemaElement,
  unreadableParquet,
} from './footer.ts';
import { assemble, type Placed } from './join.ts';

import { ThriftWriter, TYPE } from './thrift.ts';

export interface ByteSource {
  size: number;
  read(offset: number, length: number): Uint8Array;
}

export const inMemory = (file: Uint8Array): ByteSource => ({
  size: file.length,
  read: (offset, length) => file.subarray(offset, offset + length),
});

/** A top-level column: where its elements lie in the schema, and its leaves among a row group's chunks. */
export interface Branch {
  elements: SchemaElement[];
  firstLeaf: number;
  leaves: number;
}

export function branchesOf({ schema }: Layout): Branch[] {
  const branches: Branch[] = [];
  let [unread, leaf] = [0, 0];
  for (const element of schema.slice(1)) {
    if (unread === 0) branches.push({ elements: [], firstLeaf: leaf, leaves: 0 });
    unread = Math.max(unread - 1, 0) + element.children;
    const branch = branches.at(-1);
    branch?.elements.push(element);
    if (!branch || element.children > 0) continue;
    branch.leaves++;
    leaf++;
  }
  return branches;
}

export const chunksOf = ({ chunks }: RowGroup, { firstLeaf, leaves }: Branch): Chunk[] =>
  chunks.slice(firstLeaf, firstLeaf + leaves);

/** The stored size of each top-level column. */
export const columnBytes = (footer: Footer): number[] =>
  branchesOf(footer).map((branch) =>
    sum(footer.groups, (group) => sum(chunksOf(group, branch), ({ length }) => length)),
  );

/** A file of those top-level columns. It has no field metadata. */
export function project(
  file: ByteSource,
  footer: Pick<Footer, keyof Layout | 'groups'>,
  columns: readonly number[],
): Uint8Array {
  const all = branchesOf(footer);
  const branches = columns.flatMap((column) => all[column] ?? []);
  const schema = [rootOf(branches.length), ...branches.flatMap(({ elements }) => elements)];
  const groups = footer.groups.map((group) => ({
    rows: group.rows,
    chunks: branches.flatMap((branch) => chunksOf(group, branch)),
  }));
  return withRowGroups(file, { schema, trailer: undefined }, groups);
}

/** A file of those row groups. */
export function withRowGroups(file: ByteSource, layout: Layout, groups: readonly RowGroup[]): Uint8Array {
  let taken = 0;
  const read = (chunk: Chunk): Placed => {
    taken += chunk.length;
    if (taken > file.size || chunk.start + chunk.length > file.size)
      throw unreadableParquet('a column lies outside the file');
    return { chunk, parts: [file.read(chunk.start, chunk.length)] };
  };
  return assemble(
    layout,
    groups.map(({ rows, chunks }) => ({ rows, columns: chunks.map(read) })),
  );
}

export function rootOf(children: number): SchemaElement {
  const [out, name] = [new ThriftWriter(), Buffer.from('schema')];
  out.struct(undefined, () => {
    out.binary(4, name);
    out.integer(5, TYPE.i32, children);
  });
  return { name, children, type: -1, repetition: 0, isInterval: false, width: 0, raw: out.bytes };
}
