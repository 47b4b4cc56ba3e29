// Reads what Cambium wrote with hyparquet, a decoder that the product does not use.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { tableFromIPC } from '@uwdata/flechette';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';

export async function readParquet(bytes) {
  const file = Uint8Array.from(bytes).buffer;
  const metadata = parquetMetadata(file);
  const { 'ARROW:schema': schema, ...keys } = Object.fromEntries(
    metadata.key_value_metadata.map(({ key, value }) => [key, value]),
  );
  const { fields } = tableFromIPC(Uint8Array.from(Buffer.from(schema, 'base64'))).schema;
  return {
    keys,
    rowGroups: metadata.row_groups.length,
    required: fields.filter(({ nullable }) => !nullable).map(({ name }) => name),
    names: fields.map(({ name }) => name),
    fieldMetadata: Object.fromEntries(fields.map(({ name, metadata }) => [name, Object.fromEntries(metadata ?? [])])),
    types: Object.fromEntries(metadata.schema.map(({ name, type, converted_type }) => [name, converted_type ?? type])),
    rows: await parquetReadObjects({ file, compressors: { ZSTD: (input) => zstdDecompressSync(input) } }),
  };
}

export const readManifest = (folder) => JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'));

/** The first exported file of a stream. */
export function readExported(folder, stream) {
  const { path } = readManifest(folder).files.find((file) => file.stream === stream);
  return readParquet(readFileSync(join(folder, path)));
}
