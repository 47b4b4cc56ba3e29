// parquet-wasm decodes every column of a file, so to read a few, their chunks get a small footer of their own.

import { type Footer, MAGIC, type SchemaElement } from './footer.ts';
import { serialized } from './join.ts';

/** A top-level column: where its elements lie in the schema, and its leaves among a row group's chunks. */
interface Branch {
  elements: SchemaElement[];
  firstLeaf: number;
  leaves: number;
}

function branchesOf({ thrift }: Footer): Branch[] {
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
export function project(file: Uint8Array, footer: Footer, columns: readonly number[]): Uint8Array {
  const all = branchesOf(footer);
  const branches = columns.flatMap((column) => all[column] ?? []);
  const parts: Uint8Array[] = [Buffer.from(MAGIC)];
  let position = BigInt(MAGIC.length);
  const groups = footer.thrift.field_4.map(({ field_1: chunks, field_3: rows }) => {
    const own = branches.flatMap(({ firstLeaf, leaves }) => chunks.slice(firstLeaf, firstLeaf + leaves));
    const moved = own.map(({ field_3: chunk }) => {
      const { field_1, field_2, field_3, field_4, field_5, field_6, field_7, field_9, field_11: dictionary } = chunk;
      const start = dictionary === undefined || dictionary === 0n ? field_9 : dictionary;
      const shift = position - start;
      parts.push(file.subarray(Number(start), Number(start + field_7)));
      position += field_7;
      const offsets = { field_9: field_9 + shift, field_11: start === field_9 ? undefined : start + shift };
      return { field_2: 0n, field_3: { field_1, field_2, field_3, field_4, field_5, field_6, field_7, ...offsets } };
    });
    return { field_1: moved, field_2: own.reduce((bytes, chunk) => bytes + chunk.field_3.field_6, 0n), field_3: rows };
  });
  // The older converted type says all that is needed, and the serializer gets a logical type's widths wrong.
  const elements = branches.flatMap((branch) =>
    branch.elements.map((element) => ({ ...element, field_10: undefined })),
  );
  const schema = [{ ...footer.thrift.field_2[0], field_5: branches.length }, ...elements];
  const metadata = serialized({ field_1: 1, field_2: schema, field_3: footer.thrift.field_3, field_4: groups });
  const ending = Buffer.from(`size${MAGIC}`);
  ending.writeUInt32LE(metadata.length);
  return Buffer.concat([...parts, metadata, ending]);
}
