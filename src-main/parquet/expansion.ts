// A dictionary, or a prefix shared with the value before, lets a few stored bytes stand for any number of long values.
// No footer says what they come to, so that is bounded here, and where need be measured.

import { type Batch, Type } from '@uwdata/flechette';
import { sum } from '../common/collections.ts';
import { bytesOf } from './columns.ts';
import { type Chunk, type Footer, PHYSICAL, type SchemaElement } from './footer.ts';
import { assemble } from './join.ts';
import { PARQUET_LIMITS, requireWithin } from './limits.ts';
import { dataPageHeader, ENCODING, pageIn } from './pages.ts';
import { branchesOf, chunksOf, inMemory, project, rootOf } from './project.ts';

import { ThriftReader, ThriftWriter, TYPE } from './thrift.ts';

/** Decodes some rows of a file, as one batch for each column. */
type Decoder = (file: Uint8Array, offset: number, limit: number) => Batch<unknown>[];

const { byteArray: BYTE_ARRAY } = PHYSICAL;
/** What costs no more than this to decode is not looked into. */
const SMALL_BYTES = 24 * 2 ** 20;
const PROBE_BYTES = 64 * 2 ** 20;

/** Whether the footer alone leaves room for it to be past the limit. */
export const mayRepeat = ({ type, values, unpackedBytes, dictionaryBytes }: Chunk): boolean =>
  type === BYTE_ARRAY && dictionaryBytes > 0 && values * unpackedBytes > PARQUET_LIMITS.repeatedBytes;

/** How many bytes of repeated text the file decodes to, at most. Past the limit, it throws. */
export function repeatedBytes(file: Uint8Array, footer: Footer, decoder: Decoder): number {
  if (footer.groups.every(({ chunks }) => chunks.every(({ type }) => type !== BYTE_ARRAY))) return 0;
  const pages = branchesOf(footer).map((branch) =>
    footer.groups.flatMap((group) =>
      chunksOf(group, branch).flatMap((chunk) =>
        pageBounds(file, chunk, decoder).map((bytes) => ({ bytes, isList: chunk.values > group.rows })),
      ),
    ),
  );
  const bound = sum(pages.flat(), ({ bytes }) => bytes);
  if (bound <= PARQUET_LIMITS.repeatedBytes) return bound;

  const columns = pages.flatMap((own, column) => (own.some(({ bytes }) => bytes > 0) ? column : []));
  // One row of a list could hold all of a page's values, and a row is decoded in one piece.
  for (const { bytes, isList } of pages.flat()) if (isList) requireWithin('repeatedBytes', bytes, 'of repeated text');
  requireWithin('pieceBytes', bound / footer.rows, 'for each row');

  const [narrow, step] = [project(inMemory(file), footer, columns), Math.ceil((footer.rows * PROBE_BYTES) / bound)];
  let measured = 0;
  for (let offset = 0; offset < footer.rows; offset += step) {
    measured += sum(decoder(narrow, offset, Math.min(step, footer.rows - offset)), bytesOf);
    if (measured > PARQUET_LIMITS.repeatedBytes)
      requireWithin(
        'repeatedBytes',
        (measured * footer.rows) / Math.min(offset + step, footer.rows),
        'of repeated text',
      );
  }
  return measured;
}

function pageBounds(file: Uint8Array, chunk: Chunk, decoder: Decoder): number[] {
  if (chunk.type !== BYTE_ARRAY) return [];
  const bounds: number[] = [];
  let longest = 0;
  for (const reader = new ThriftReader(file, chunk.start); reader.at < chunk.start + chunk.length;) {
    const { unpackedBytes, storedBytes, values, entries, encoding } = pageIn(reader);
    const stored = file.subarray(reader.at, (reader.at += storedBytes));
    if (entries === undefined) bounds.push(values * (encoding === ENCODING.deltaByteArray ? unpackedBytes : longest));
    else if (chunk.values * unpackedBytes <= SMALL_BYTES || entries === 0) longest = unpackedBytes;
    else longest = longestIn(decoder(asColumn(chunk, stored, unpackedBytes, entries), 0, entries));
  }
  return bounds;
}

/** A dictionary's page holds its entries as a plain page would, so under another header it is a column of them. */
function asColumn(chunk: Chunk, stored: Uint8Array, unpackedBytes: number, values: number): Uint8Array {
  requireWithin('pieceBytes', 4 * values, 'for one page');
  const [element, name] = [new ThriftWriter(), Buffer.from('entry')];
  element.struct(undefined, () => {
    element.integer(1, TYPE.i32, BYTE_ARRAY);
    element.integer(3, TYPE.i32, 0);
    element.binary(4, name);
  });
  const leaf: SchemaElement = { ...rootOf(0), name, type: BYTE_ARRAY, raw: element.bytes };
  const placed = {
    chunk: { ...chunk, values, dictionaryBytes: 0, statistics: undefined },
    parts: [dataPageHeader(values, unpackedBytes, stored.length), stored],
  };
  return assemble({ schema: [rootOf(1), leaf], trailer: undefined }, [{ rows: values, columns: [placed] }]);
}

function longestIn([entries]: readonly Batch<unknown>[]): number {
  const ends = Array.from(entries?.type.typeId === Type.Binary ? (entries.offsets as Int32Array) : []);
  return ends.reduce((longest, end, index) => Math.max(longest, end - (ends[index - 1] ?? 0)), 0);
}
