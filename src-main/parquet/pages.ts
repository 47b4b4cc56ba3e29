// Looks at a file's pages without decoding their values.

import { type Chunk, type Footer, unreadableParquet } from './footer.ts';
import { requireWithin } from './limits.ts';
import { ThriftReader, ThriftWriter, TYPE } from './thrift.ts';

export const CODEC = { none: 0, zstd: 6, lz4: 7 } as const;

export const PAGE = { data: 0, dictionary: 2 } as const;
export const ENCODING = { plain: 0, runs: 3, deltaByteArray: 7, dictionary: 8 } as const;

export interface Page {
  kind: number;
  unpackedBytes: number;
  storedBytes: number;
  values: number;
  /** Only of a dictionary. */
  entries: number | undefined;
  encoding: number;
  /** How many of its two kinds of levels are in the only encoding that is still written. */
  runLevels: number;
  hasUnknownFields: boolean;
}

/** The decoder believes a page's own header rather than the footer, so they must agree, and be within the limits. */
export function checkPages(file: Uint8Array, { groups }: Footer): void {
  let [stored, unpacked] = [0, 0];
  for (const { chunks } of groups) {
    for (const chunk of chunks) {
      if ((stored += chunk.length) > file.length) throw unreadableParquet('a column lies outside the file');
      unpacked += walk(file, chunk);
    }
  }
  requireWithin('decodedBytes', unpacked, 'once decoded');
}

/** Returns how much the chunk unpacks to. */
function walk(file: Uint8Array, { start, length, values }: Chunk): number {
  try {
    const [reader, end] = [new ThriftReader(file, start), start + length];
    if (end > file.length) throw new Error('a column lies outside the file');
    let [counted, unpacked] = [0, 0];
    while (reader.at < end) {
      const { unpackedBytes, storedBytes, values: own } = pageIn(reader);
      requireWithin('pieceBytes', unpackedBytes, 'for one page');
      reader.at += storedBytes;
      counted += own;
      unpacked += unpackedBytes;
    }
    if (reader.at !== end || counted !== values) throw new Error("a column's pages disagree with the footer");
    return unpacked;
  } catch (error) {
    throw unreadableParquet(error);
  }
}

/** Leaves the reader at the end of its header. */
export function pageIn(reader: ThriftReader): Page {
  const page: Page = {
    kind: -1,
    unpackedBytes: -1,
    storedBytes: -1,
    values: 0,
    entries: undefined,
    encoding: -1,
    runLevels: 0,
    hasUnknownFields: false,
  };
  for (let id = 0; (id = reader.field(id));) {
    if (id === 1) page.kind = reader.integer();
    else if (id === 2) page.unpackedBytes = reader.integer();
    else if (id === 3) page.storedBytes = reader.integer();
    else if ((id === 5 || id === 7 || id === 8) && reader.type === TYPE.struct) {
      for (let inner = 0; (inner = reader.field(inner));) {
        if (inner === 1) page[id === 7 ? 'entries' : 'values'] = reader.integer();
        else if (inner === (id === 8 ? 4 : 2)) page.encoding = reader.integer();
        else if (id === 5 && inner <= 4) page.runLevels += Number(reader.integer() === ENCODING.runs);
        else {
          // Statistics, or whether a dictionary is sorted.
          page.hasUnknownFields ||=
            id === 5 ? inner !== 5 || reader.type !== TYPE.struct : inner !== 3 || reader.type > TYPE.false;
          reader.skip();
        }
      }
    } else {
      page.hasUnknownFields = true;
      reader.skip();
    }
  }
  if (Math.min(page.unpackedBytes, page.storedBytes, page.values, page.entries ?? 0) < 0)
    throw new Error('a page has no length');
  return page;
}

/** For a page of plain values. */
export function dataPageHeader(values: number, unpackedBytes: number, storedBytes: number): Uint8Array {
  const header = new ThriftWriter();
  const write = (...fields: number[]): void =>
    fields.forEach((value, index) => header.integer(index + 1, TYPE.i32, value));
  header.struct(undefined, () => {
    write(PAGE.data, unpackedBytes, storedBytes);
    header.struct(5, () => write(values, ENCODING.plain, ENCODING.runs, ENCODING.runs));
  });
  return header.bytes;
}
