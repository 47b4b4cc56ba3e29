// What a Parquet file may claim. It is checked before anything is decoded. docs/limits.md lists these too.

import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { CambiumError } from '../common/errors.ts';
import { formatCount, formatSize } from '../common/words.ts';
import type { Footer, SchemaElement } from './footer.ts';

export const PARQUET_LIMITS = {
  footerBytes: 100e6,
  columns: 100_000,
  nesting: 32,
  decodedBytes: 16e9,
  /** A row, or one page of one column, is decoded in one piece. */
  pieceBytes: 256e6,
};

/** A page's header: uncompressed_page_size and compressed_page_size. */
interface PageHeader {
  field_2: number;
  field_3: number;
}

export function requireWithin(limit: keyof typeof PARQUET_LIMITS, claimed: number, what: string): void {
  if (claimed <= PARQUET_LIMITS[limit]) return;
  const say = limit.endsWith('Bytes') ? formatSize : formatCount;
  throw new CambiumError('limit', `it claims ${say(claimed)} ${what}, and the limit is ${say(PARQUET_LIMITS[limit])}`);
}

export function checkFooter({ rows, decodedBytes, thrift }: Footer): void {
  requireWithin('columns', thrift.field_2.filter(({ field_5: children }) => !children).length, 'columns');
  requireWithin('nesting', depthOf(thrift.field_2), 'levels of nesting');
  requireWithin('pieceBytes', decodedBytes / Math.max(rows, 1), 'for each row');
}

/** The decoder believes a page's own header rather than the footer. Throws a plain error if one makes no sense. */
export function checkPages(file: Uint8Array, { thrift }: Footer): void {
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  let [stored, unpacked] = [0, 0];
  for (const { field_3: chunk } of thrift.field_4.flatMap((group) => group.field_1)) {
    const reader = { view, offset: Number(chunk.field_11 ?? 0n) || Number(chunk.field_9) };
    const end = reader.offset + Number(chunk.field_7);
    stored += Number(chunk.field_7);
    if (end > file.length || stored > file.length) throw new Error('a column lies outside the file');
    while (reader.offset < end) {
      const page = deserializeTCompactProtocol(reader) as object as PageHeader;
      if (!(page.field_2 >= 0 && page.field_3 >= 0)) throw new Error('a page has no length');
      requireWithin('pieceBytes', page.field_2, 'for one page');
      reader.offset += page.field_3;
      unpacked += page.field_2;
    }
  }
  requireWithin('decodedBytes', unpacked, 'once decoded');
}

/** The schema is a tree, listed depth first. */
function depthOf(schema: readonly SchemaElement[]): number {
  const unfinished: number[] = [];
  let deepest = 0;
  for (const { field_5: children = 0 } of schema) {
    deepest = Math.max(deepest, unfinished.length - 1);
    unfinished.push((unfinished.pop() ?? 1) - 1, children);
    while (unfinished.at(-1) === 0) unfinished.pop();
  }
  return deepest;
}
