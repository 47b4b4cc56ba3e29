// The parts of a Parquet footer that Cambium touches. The numbers are those of the fields in parquet.thrift.

import { sum } from '../common/collections.ts';
import { CambiumError, isUnreadable, messageOf } from '../common/errors.ts';
import { requireWithin } from './limits.ts';
import { ThriftReader, TYPE } from './thrift.ts';

export const PHYSICAL = { boolean: 0, int32: 1, int64: 2, int96: 3, float: 4, double: 5, byteArray: 6 } as const;

/** Parquet's number for that annotation. */
export const INTERVAL = 21;

/** A schema is a tree, listed depth first. */
export interface SchemaElement {
  name: Uint8Array;
  children: number;
  /** The physical one, or -1 for a group. */
  type: number;
  repetition: number;
  isInterval: boolean;
  /** Of a value of fixed length, or else 0. */
  width: number;
  raw: Uint8Array;
}

/** One column of one row group. */
export interface Chunk {
  type: number;
  encodings: Uint8Array;
  codec: number;
  values: number;
  unpackedBytes: number;
  start: number;
  length: number;
  /** How much of it is a dictionary, which comes first. */
  dictionaryBytes: number;
  statistics: Uint8Array | undefined;
}

export interface RowGroup {
  rows: number;
  chunks: Chunk[];
}

/** What a footer says besides its rows. */
export interface Layout {
  schema: SchemaElement[];
  /** The fields after the row groups, with the file's keys, as they are written. */
  trailer: Uint8Array | undefined;
}

export interface Footer extends Layout {
  rows: number;
  groups: RowGroup[];
  /** The file's own keys. The embedded Arrow schema is not among them. */
  keys: ReadonlyMap<string, string>;
  /** In base64. */
  arrowSchema: string | undefined;
  /** Equal for files with equal schemas, and undefined for a file that embeds no Arrow schema. */
  schemaKey: string | undefined;
  /** About how much memory the rows take once decoded. */
  decodedBytes: number;
}

export const MAGIC = 'PAR1';
const ARROW_SCHEMA = 'ARROW:schema';
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

const hasMagicAt = (file: Uint8Array, at: number): boolean =>
  [0, 1, 2, 3].every((index) => file[at + index] === MAGIC.charCodeAt(index));

export const isParquet = (file: Uint8Array): boolean => hasMagicAt(file, 0);

/** What is wrong with the two ends of a file, if anything. */
export function frameFault(file: Uint8Array): string | undefined {
  return isParquet(file) ? endingFault(file) : 'it does not start as a Parquet file does';
}

function endingFault(file: Uint8Array): string | undefined {
  if (file.length < 12 || !hasMagicAt(file, file.length - 4)) return 'it has no Parquet footer';
  const length = footerLength(file);
  if (length > file.length - 8) return 'its footer is longer than the file';
  return length === 0 || file[file.length - 8 - length] === 0 ? 'its footer is blank' : undefined;
}

const footerLength = (file: Uint8Array): number =>
  new DataView(file.buffer, file.byteOffset).getUint32(file.length - 8, true);

export function unreadableParquet(error: unknown): CambiumError {
  if (isUnreadable(error)) return error;
  // The file may be sound, and only beyond this decoder.
  const isBeyond = /NYI|not yet implemented|disabled feature|out of memory|allocation failed/i.test(messageOf(error));
  return new CambiumError(isBeyond ? 'limit' : 'damaged', `its Parquet data cannot be read (${messageOf(error)})`, {
    cause: error,
  });
}

/** Of a file that is decoded as a whole, and so must be within the limits. */
export function readFooter(file: Uint8Array): Footer {
  const footer = parseFooter(file);
  requireWithin('decodedBytes', footer.decodedBytes, 'once decoded');
  return footer;
}

/** It needs only the end of the file. */
export function parseFooter(file: Uint8Array): Footer {
  try {
    const fault = endingFault(file);
    if (fault !== undefined) throw new Error(fault);
    const [end, length] = [file.length - 8, footerLength(file)];
    requireWithin('footerBytes', length, 'for its footer');
    const [footer, leaves] = footerIn(new ThriftReader(file.subarray(0, end), end - length));
    requireWithin('pieceBytes', footer.decodedBytes / Math.max(footer.rows, 1), 'for each row');
    const isWhole = ({ rows, chunks }: RowGroup): boolean =>
      rows >= 0 && chunks.length === leaves && chunks.every(({ values }) => values >= rows);
    if (footer.rows !== sum(footer.groups, ({ rows }) => rows) || !footer.groups.every(isWhole))
      throw new Error('its row counts disagree');
    return footer;
  } catch (error) {
    throw unreadableParquet(error);
  }
}

/** Reads no further into a footer than its row count, so it needs no limit. */
export function rowsClaimedBy(footer: Uint8Array): number | undefined {
  const reader = new ThriftReader(footer, 0);
  for (let id = 0; (id = reader.field(id));) {
    if (id === 3) return reader.integer();
    reader.skip();
  }
  return undefined;
}

interface Schema {
  bytes: Buffer;
  elements: SchemaElement[];
  leaves: number;
}

type Trailer = Pick<Footer, 'keys' | 'arrowSchema' | 'schemaKey'> & { bytes: Buffer; schema: Schema };

/** Neighbouring segments nearly always have the same bytes before and after their row groups, so those are read once. */
const latest: { schema?: Schema; trailer?: Trailer } = {};

function footerIn(reader: ThriftReader): [footer: Footer, leaves: number] {
  let schema: Schema | undefined;
  const totals = { rows: NaN, decodedBytes: 0 };
  for (let id = 0; (id = reader.field(id));) {
    if (id === 2) schema = latest.schema = reader.skipIfNext(latest.schema?.bytes) ? latest.schema : schemaIn(reader);
    else if (id === 3) totals.rows = reader.integer();
    else if (id !== 4) reader.skip();
    else if (schema?.elements.length) {
      const groups = reader.structs(() => groupIn(reader, totals));
      const known = latest.trailer?.schema === schema ? latest.trailer : undefined;
      latest.trailer = known && reader.skipIfNext(known.bytes) ? known : trailerIn(reader, schema);
      const { bytes, keys, arrowSchema, schemaKey } = latest.trailer;
      // An early release of parquet-rs counted no rows for the file.
      const rows = totals.rows || sum(groups, (group) => group.rows);
      const decodedBytes = Math.max(totals.decodedBytes + wideValueBytes(schema.elements, groups), rows);
      const trailer = bytes.subarray(0, -1);
      return [
        { schema: schema.elements, trailer, rows, groups, keys, arrowSchema, schemaKey, decodedBytes },
        schema.leaves,
      ];
    } else break;
  }
  throw new Error('its footer is not whole');
}

function schemaIn(footer: ThriftReader): Schema {
  const { type } = footer;
  // A copy, which does not keep the whole file in memory.
  const bytes = Buffer.from(footer.raw());
  const reader = Object.assign(new ThriftReader(bytes, 0), { type });
  const elements = reader.structs(() => elementIn(reader));
  const leaves = elements.filter(({ children }) => children === 0).length;
  requireWithin('columns', leaves, 'columns');
  requireWithin('nesting', depthOf(elements), 'levels of nesting');
  return { bytes, elements, leaves };
}

function trailerIn(reader: ThriftReader, schema: Schema): Trailer {
  const start = reader.at;
  let keys = new Map<string, string>();
  for (let id = 4; (id = reader.field(id));) {
    if (id === 5) keys = new Map(reader.structs(() => keyIn(reader)));
    else reader.skip();
  }
  const arrowSchema = keys.get(ARROW_SCHEMA);
  keys.delete(ARROW_SCHEMA);
  // One Arrow schema can be stored in several ways, such as a time in different units.
  const schemaKey = arrowSchema?.concat(schema.bytes.toString('latin1'));
  return { bytes: Buffer.from(reader.since(start)), schema, keys, arrowSchema, schemaKey };
}

/** A value of fixed length takes all of it once decoded, though it be null or come from a dictionary. */
function wideValueBytes(schema: readonly SchemaElement[], groups: readonly RowGroup[]): number {
  if (schema.every(({ width }) => width <= 8)) return 0;
  const widths = schema.flatMap(({ children, width }) => (children === 0 ? Math.max(0, width - 8) : []));
  return sum(groups, ({ chunks }) =>
    chunks.reduce((bytes, { values }, leaf) => bytes + values * (widths[leaf] ?? 0), 0),
  );
}

function elementIn(reader: ThriftReader): SchemaElement {
  const start = reader.at;
  const element = { children: 0, type: -1, width: 0, repetition: 0, isInterval: false };
  let name: Uint8Array | undefined;
  for (let id = 0; (id = reader.field(id));) {
    if (id === 1) element.type = reader.integer();
    else if (id === 2) element.width = reader.integer();
    else if (id === 3) element.repetition = reader.integer();
    else if (id === 4) name = reader.binary();
    else if (id === 5) element.children = reader.integer();
    else if (id === 6) element.isInterval = reader.integer() === INTERVAL;
    else reader.skip();
  }
  if (!name || element.children < 0) throw new Error('a column has no name');
  const { children, type, width, repetition, isInterval } = element;
  return { name, children, type, width, repetition, isInterval, raw: reader.since(start) };
}

function groupIn(reader: ThriftReader, footer: Pick<Footer, 'decodedBytes'>): RowGroup {
  const group: RowGroup = { rows: NaN, chunks: [] };
  let claimed = 0;
  for (let id = 0; (id = reader.field(id));) {
    if (id === 1) group.chunks = reader.structs(() => chunkIn(reader));
    else if (id === 2) claimed = reader.integer();
    else if (id === 3) group.rows = reader.integer();
    else reader.skip();
  }
  footer.decodedBytes += Math.max(claimed, 8 * sum(group.chunks, ({ values }) => values));
  return group;
}

function chunkIn(reader: ThriftReader): Chunk {
  let chunk: Chunk | undefined;
  for (let id = 0; (id = reader.field(id));) {
    if (id === 3 && reader.type === TYPE.struct) chunk = metadataIn(reader);
    else reader.skip();
  }
  if (!chunk) throw new Error('a column is not described');
  return chunk;
}

function metadataIn(reader: ThriftReader): Chunk {
  let [type, codec, values, unpackedBytes, length, dataStart, dictionaryStart] = [-1, -1, -1, -1, -1, -1, 0];
  let encodings: Uint8Array | undefined;
  let statistics: Uint8Array | undefined;
  for (let id = 0; (id = reader.field(id));) {
    if (id === 1) type = reader.integer();
    else if (id === 2 && reader.type === TYPE.list) encodings = reader.raw();
    else if (id === 4) codec = reader.integer();
    else if (id === 5) values = reader.integer();
    else if (id === 6) unpackedBytes = reader.integer();
    else if (id === 7) length = reader.integer();
    else if (id === 9) dataStart = reader.integer();
    else if (id === 11) dictionaryStart = reader.integer();
    else if (id === 12 && reader.type === TYPE.struct) statistics = reader.raw();
    else reader.skip();
  }
  if (!encodings || Math.min(type, codec, values, unpackedBytes, length, dataStart, dictionaryStart) < 0)
    throw new Error('a column is not described in full');
  const start = dictionaryStart || dataStart;
  return {
    type,
    encodings,
    codec,
    values,
    unpackedBytes,
    start,
    length,
    dictionaryBytes: Math.max(0, dataStart - start),
    statistics,
  };
}

function keyIn(reader: ThriftReader): [string, string] {
  const entry: [string, string] = ['', ''];
  for (let id = 0; (id = reader.field(id));) {
    if (id <= 2) entry[id - 1] = utf8.decode(reader.binary());
    else reader.skip();
  }
  return entry;
}

function depthOf(schema: readonly SchemaElement[]): number {
  const unfinished: number[] = [];
  let deepest = 0;
  for (const { children } of schema) {
    deepest = Math.max(deepest, unfinished.length - 1);
    unfinished.push((unfinished.pop() ?? 1) - 1, children);
    while (unfinished.at(-1) === 0) unfinished.pop();
  }
  return deepest;
}
