// parquet-wasm decodes a whole file, so to read a few columns or one row group, their chunks get a small footer of their own.

import { CambiumError } from '../common/errors.ts';
import {
  type FileMetaData,
  type Footer,
  MAGIC,
  type RowGroup,
  type SchemaElement,
  unreadableParquet,
} from './footer.ts';
import { serialized, withByteWidth } from './join.ts';
import type { ByteSource } from './reader.ts';

/** A top-level column: where its elements lie in the schema, and its leaves among a row group's chunks. */
interface Branch {
  elements: SchemaElement[];
  firstLeaf: number;
  leaves: number;
}

function branchesOf({ thrift }: Pick<Footer, 'thrift'>): Branch[] {
  const branches: Branch[] = [];
  let [unread, leaf] = [0, 0];
  for (const element of thrift.field_2.slice(1)) {
    if (unread === 0) branches.push({ elements: [], firstLeaf: leaf, leaves: 0 });
    unread = Math.max(unread - 1, 0) + (element.field_5 ?? 0);
    const branch = branches.at(-1);
    branch?.elements.push(element);
    if (!branch || element.field_5) continue;
    branch.leaves++;
    leaf++;
  }
  return branches;
}

/** The stored size of each top-level column. */
export function columnBytes(footer: Footer): number[] {
  const chunksOf = ({ firstLeaf, leaves }: Branch): number[] =>
    footer.thrift.field_4.flatMap((group) =>
      group.field_1.slice(firstLeaf, firstLeaf + leaves).map((chunk) => Number(chunk.field_3.field_7)),
    );
  return branchesOf(footer).map((branch) => chunksOf(branch).reduce((total, bytes) => total + bytes, 0));
}

/** A file of those top-level columns. It has no field metadata, and a time in nanoseconds becomes a plain integer. */
export function project(file: ByteSource, footer: Pick<Footer, 'thrift'>, columns: readonly number[]): Uint8Array {
  const all = branchesOf(footer);
  const branches = columns.flatMap((column) => all[column] ?? []);
  const groups = footer.thrift.field_4.map((group) => ({
    ...group,
    field_1: branches.flatMap(({ firstLeaf, leaves }) => group.field_1.slice(firstLeaf, firstLeaf + leaves)),
  }));
  // The older converted type says all that is needed.
  const elements = branches.flatMap((branch) =>
    branch.elements.map((element) => ({ ...element, field_10: undefined })),
  );
  return assemble(file, [{ ...footer.thrift.field_2[0], field_5: branches.length }, ...elements], groups);
}

/** A file of that row group, with the whole file's schema and keys. */
export const withRowGroup = (file: ByteSource, { thrift }: Footer, group: RowGroup): Uint8Array =>
  assemble(file, thrift.field_2.map(withByteWidth), [group], thrift.field_5);

function assemble(...parts: Parameters<typeof assembled>): Uint8Array {
  try {
    return assembled(...parts);
  } catch (error) {
    throw error instanceof CambiumError ? error : unreadableParquet(error);
  }
}

function assembled(
  file: ByteSource,
  schema: readonly object[],
  groups: readonly RowGroup[],
  keys?: FileMetaData['field_5'],
): Uint8Array {
  const parts: Uint8Array[] = [Buffer.from(MAGIC)];
  let position = BigInt(MAGIC.length);
  const placed = groups.map(({ field_1: chunks, field_3: rows }) => {
    const moved = chunks.map(({ field_3: chunk }) => {
      const { field_1, field_2, field_3, field_4, field_5, field_6, field_7, field_9, field_11: dictionary } = chunk;
      const start = dictionary === undefined || dictionary === 0n ? field_9 : dictionary;
      const shift = position - start;
      position += field_7;
      if (position > file.size || start < 0n || field_7 < 0n) throw new Error('a column lies outside the file');
      parts.push(file.read(Number(start), Number(field_7)));
      const offsets = { field_9: field_9 + shift, field_11: start === field_9 ? undefined : start + shift };
      return { field_2: 0n, field_3: { field_1, field_2, field_3, field_4, field_5, field_6, field_7, ...offsets } };
    });
    const bytes = chunks.reduce((total, chunk) => total + chunk.field_3.field_6, 0n);
    return { field_1: moved, field_2: bytes, field_3: rows };
  });
  const rows = groups.reduce((total, group) => total + group.field_3, 0n);
  const metadata = serialized({ field_1: 1, field_2: schema, field_3: rows, field_4: placed, field_5: keys });
  const ending = Buffer.from(`size${MAGIC}`);
  ending.writeUInt32LE(metadata.length);
  return Buffer.concat([...parts, metadata, ending]);
}
