import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { sum } from '../common/collections.ts';
import { CambiumError, isUnreadable, messageOf } from '../common/errors.ts';
import { checkFooter, requireWithin } from './limits.ts';

// The parts of parquet.thrift that Cambium touches, under the field numbers that hyparquet gives them.

export interface FileMetaData {
  /** version */
  field_1: number;
  /** schema */
  field_2: SchemaElement[];
  /** num_rows */
  field_3: bigint;
  /** row_groups */
  field_4: RowGroup[];
  /** key_value_metadata */
  field_5?: { field_1: Uint8Array; field_2?: Uint8Array }[];
  /** created_by */
  field_6?: Uint8Array;
  /** column_orders */
  field_7?: object[];
}

export interface SchemaElement {
  /** num_children */
  field_5?: number;
  /** logicalType, whose field 10 is an integer's bitWidth and isSigned */
  field_10?: { field_10?: { field_1: number; field_2: boolean } };
}

export interface RowGroup {
  /** columns */
  field_1: { field_3: ColumnMetaData }[];
  /** total_byte_size */
  field_2: bigint;
  /** num_rows */
  field_3: bigint;
}

export interface ColumnMetaData {
  /** type, encodings, path_in_schema and codec */
  field_1: number;
  field_2: number[];
  field_3: Uint8Array[];
  field_4: number;
  /** num_values */
  field_5: bigint;
  /** total_uncompressed_size */
  field_6: bigint;
  /** total_compressed_size */
  field_7: bigint;
  /** data_page_offset */
  field_9: bigint;
  /** dictionary_page_offset */
  field_11?: bigint;
}

export interface Footer {
  rows: number;
  /** The file's own keys. The embedded Arrow schema is not among them. */
  keys: Map<string, string>;
  /** Equal for files with equal Arrow schemas, and undefined for a file that embeds none. */
  schemaKey: string | undefined;
  /** About how much memory the rows take once decoded. */
  decodedBytes: number;
  thrift: FileMetaData;
}

export const MAGIC = 'PAR1';
const ARROW_SCHEMA = 'ARROW:schema';
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

export const isParquet = (file: Uint8Array): boolean => utf8.decode(file.subarray(0, MAGIC.length)) === MAGIC;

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
    if (file.length < 12 || utf8.decode(file.subarray(-4)) !== MAGIC) throw new Error('it has no Parquet footer');
    const view = new DataView(file.buffer, file.byteOffset, file.length - 8);
    const length = new DataView(file.buffer, file.byteOffset).getUint32(file.length - 8, true);
    if (length > view.byteLength) throw new Error('its footer is longer than the file');
    requireWithin('footerBytes', length, 'for its footer');
    const thrift = deserializeTCompactProtocol({ view, offset: view.byteLength - length }) as object as FileMetaData;

    const keys = new Map(thrift.field_5?.map((entry) => [utf8.decode(entry.field_1), utf8.decode(entry.field_2)]));
    const schemaKey = keys.get(ARROW_SCHEMA);
    keys.delete(ARROW_SCHEMA);
    const decodedBytes = sum(thrift.field_4, (group) =>
      Math.max(Number(group.field_2), 8 * sum(group.field_1, (chunk) => Number(chunk.field_3.field_5))),
    );
    const rows = Number(thrift.field_3);
    const isCountedAlike = (group: RowGroup): boolean =>
      group.field_3 >= 0n && group.field_1.every((chunk) => chunk.field_3.field_5 >= group.field_3);
    if (
      rows !== sum(thrift.field_4, (group) => Number(group.field_3)) ||
      !thrift.field_4.every(isCountedAlike) ||
      Number.isNaN(decodedBytes)
    )
      throw new Error('its row counts disagree');
    const footer = { rows, keys, schemaKey, decodedBytes: Math.max(decodedBytes, rows), thrift };
    checkFooter(footer);
    return footer;
  } catch (error) {
    throw unreadableParquet(error);
  }
}
