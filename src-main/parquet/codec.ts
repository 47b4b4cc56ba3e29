// The only user of parquet-wasm. Its objects never leave this file: some calls consume them, others leak them, and
// reused writer properties silently drop compression and file keys.

import { createRequire } from 'node:module';
import { type Field, Table, tableFromIPC, tableToIPC } from '@uwdata/flechette';
import type * as ParquetWasm from 'parquet-wasm/node';
import { attempt } from '../common/errors.ts';
import { nullTable } from './columns.ts';
import { repeatedBytes } from './expansion.ts';
import { type Footer, readFooter, unreadableParquet } from './footer.ts';
import { assemble } from './join.ts';
import { BATCH_BYTES } from './limits.ts';
import { checkPages } from './pages.ts';
import { isPlainlySound } from './plain/check.ts';
import { plainDecoder } from './plain/decode.ts';
import { asStored } from './plain/shape.ts';
import { branchesOf, type ByteSource, inMemory, withRowGroups } from './project.ts';
import { hasArrowOnlyType, hasLossyColumn, type RawCodec, retyped } from './retype.ts';

const require = createRequire(import.meta.url);
const MODULE = 'parquet-wasm/node';

/** Loaded on first use, since many commands never touch Parquet. */
function withWasm<Value>(work: (wasm: typeof ParquetWasm) => Value): Value {
  try {
    return work(require(MODULE) as typeof ParquetWasm);
  } catch (error) {
    // A Rust panic leaves the instance's memory in an unknown state, so the next call starts a new one.
    if (error instanceof Error && error.name === 'RuntimeError')
      Reflect.deleteProperty(require.cache, require.resolve(MODULE));
    throw error;
  }
}

export const loadWasm = (): void => withWasm(() => undefined);

function reading<Value>(work: (wasm: typeof ParquetWasm) => Value): Value {
  try {
    return withWasm(work);
  } catch (error) {
    throw unreadableParquet(error);
  }
}

export const fromIpc = (ipc: Uint8Array): Table =>
  tableFromIPC(ipc, { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true });

/** Keys left in the schema's metadata would be buried in the embedded Arrow schema, where other readers never look. */
export const toIpc = ({ schema, children }: Table): Uint8Array =>
  tableToIPC(new Table({ fields: schema.fields }, children), { format: 'stream' }) ?? new Uint8Array();

export const readFields = (file: Uint8Array, footer = readFooter(file)): Field[] => fieldsIn(inMemory(file), footer);

export function fieldsIn(file: ByteSource, footer: Footer): Field[] {
  const fields = plainFieldsOf(footer) ?? RAW.fieldsOf(footer);
  return hasLossyColumn(footer) || fields.some(hasArrowOnlyType) ? RAW.fieldsOf(retyped(file, footer, RAW)) : fields;
}

/** The embedded Arrow schema, if the columns are all stored just as it says. Then WebAssembly need not even be loaded. */
function plainFieldsOf(footer: Footer): Field[] | undefined {
  if (footer.schemaKey !== latest.schemaKey) latest = { schemaKey: footer.schemaKey, fields: embeddedFieldsOf(footer) };
  return latest.fields?.slice();
}

let latest: { schemaKey?: string; fields?: Field[] } = {};

function embeddedFieldsOf(footer: Footer): Field[] | undefined {
  const message = new Uint8Array(Buffer.from(footer.arrowSchema ?? '', 'base64'));
  const [fields = [], branches] = [attempt(() => fromIpc(message).schema.fields), branchesOf(footer)];
  const stored = fields.flatMap((field, column) => (branches[column] && asStored(branches[column], field)) ?? []);
  return fields.length > 0 && fields.length === branches.length && stored.length === fields.length ? stored : undefined;
}

/** The decoder refuses footers that other readers take, for flaws in parts that say nothing of the values. */
function leniently<Value>(file: Uint8Array, read: (file: Uint8Array) => Value): Value {
  try {
    return read(file);
  } catch {
    const footer = readFooter(file);
    return read(withRowGroups(inMemory(file), footer, footer.groups));
  }
}

const RAW: RawCodec = {
  fieldsOf: (layout) => reading((wasm) => fromIpc(wasm.readSchema(assemble(layout, [])).intoIPCStream())).schema.fields,
  decode: (file) => decodeAsIs(file, readFooter(file)),
  trailerFor: (fields) => readFooter(encode(nullTable(fields, 0))).trailer,
};

/** About how much memory the rows take once decoded. It throws for a file that is past a limit. */
export function checkedSize(file: Uint8Array, footer = readFooter(file)): number {
  checkPages(file, footer);
  const repeated = repeatedBytes(file, footer, (some, offset, limit) =>
    reading(() => fromIpc(parquetToIpc(some, offset, limit))).children.flatMap(({ data }) => data),
  );
  return footer.decodedBytes + repeated;
}

function* batchesOf(file: Uint8Array, footer: Footer): Generator<{ offset: number; limit: number }> {
  const [rows, decodedBytes] = [footer.rows, checkedSize(file, footer)];
  const most = Math.max(1, Math.floor((rows * BATCH_BYTES) / Math.max(decodedBytes, 1)));
  for (let offset = 0; offset < rows; offset += most) yield { offset, limit: Math.min(most, rows - offset) };
}

function requireRows(rows: number, claimed: number): void {
  if (rows !== claimed) throw unreadableParquet('it has fewer rows than it claims');
}

/** The file's rows, as tables that each hold one batch. Giving the `fields` of a projection, which has none of its own, makes it much quicker. */
export function* decode(file: Uint8Array, fields?: readonly Field[]): Generator<Table> {
  const footer = readFooter(file);
  let needsRetyping = hasLossyColumn(footer);
  for (const table of needsRetyping ? [] : decodeAsIs(file, footer, fields)) {
    // Every batch has the same types, so only the first can end this.
    needsRetyping = table.schema.fields.some(hasArrowOnlyType);
    if (needsRetyping) break;
    yield table;
  }
  if (needsRetyping)
    yield* RAW.decode(withRowGroups(inMemory(file), retyped(inMemory(file), footer, RAW), footer.groups));
}

function* decodeAsIs(
  file: Uint8Array,
  footer: Footer,
  fields: readonly Field[] | undefined = plainFieldsOf(footer),
): Generator<Table> {
  const plainly = fields && plainDecoder(file, footer, fields);
  for (const { offset, limit } of batchesOf(file, footer))
    yield (
      plainly?.(limit) ??
      leniently(file, (own) => {
        const table = reading(() => fromIpc(parquetToIpc(own, offset, limit)));
        requireRows(table.numRows, limit);
        return table;
      })
    );
}

/** Throws where `decode` would, but hands no value to JavaScript. */
export function checkDecodes(file: Uint8Array): void {
  const footer = readFooter(file);
  const batches = [...batchesOf(file, footer)];
  if (plainFieldsOf(footer) && branchesOf(footer).every((branch) => isPlainlySound(file, footer, branch))) return;
  for (const { offset, limit } of batches)
    leniently(file, (own) =>
      reading((wasm) => {
        const table = wasm.readParquet(own, { offset, limit, batchSize: limit });
        const batch = table.recordBatch(0);
        const rows = batch?.numRows ?? 0;
        batch?.free();
        table.free();
        requireRows(rows, limit);
      }),
    );
}

/** Some rows as one batch, of a file whose pages have passed `checkPages`. */
export const parquetToIpc = (file: Uint8Array, offset: number, limit: number): Uint8Array =>
  reading((wasm) => wasm.readParquet(file, { offset, limit, batchSize: limit }).intoIPCStream());

/** Cuts runs of rows, each `[start, end)`, out of a one-batch table. No value passes through JavaScript. */
export function slices(table: Table, runs: readonly [number, number][]): Table[] {
  return withWasm((wasm) => {
    const whole = wasm.Table.fromIPCStream(toIpc(table));
    const batch = whole.recordBatch(0);
    whole.free();
    if (!batch) return [];
    const tables = runs.map(([start, end]) => fromIpc(batch.slice(start, end - start).intoIPCStream()));
    batch.free();
    return tables;
  });
}

/** One ZSTD Parquet file without dictionaries. Field metadata is kept, and `keys` become the file's keys. */
export const encode = (table: Table, keys: ReadonlyMap<string, string> = new Map()): Uint8Array =>
  parquetFromIpc(toIpc(table), keys);

export function parquetFromIpc(ipc: Uint8Array, keys: ReadonlyMap<string, string>): Uint8Array {
  return withWasm((wasm) => {
    const properties = new wasm.WriterPropertiesBuilder()
      .setCompression(wasm.Compression.ZSTD)
      .setDictionaryEnabled(false)
      .setKeyValueMetadata(new Map(keys))
      .build();
    return wasm.writeParquet(wasm.Table.fromIPCStream(ipc), properties);
  });
}
