// Looks at a file's pages without decoding their values.

import { type Chunk, type Footer, unreadableParquet } from './footer.ts';
import { requireWithin } from './limits.ts';
import { ThriftReader, ThriftWriter, TYPE } from './thrift.ts';

export const CODEC = { none: 0, zstd: 6, lz4: 7 } as const;

export const PAGE = { data: 0, dictionary: 2, secondData: 3 } as const;
export const ENCODING = { plain: 0, runs: 3, deltaByteArray: 7, dictionary: 8 } as const;

export interface Page {
  kind: number;
  unpackedBytes: number;
  storedBytes: number;
  values: number;
  /** Only of a dictionary. */
  entries: number | undefined;
  encoding: number;
  /** The numbers of the header that its kind has, in order, and then its flag if that is given. */
  own: number[];
  /** Whether it has every field that it must, and no other than those that recorders write. */
  isUsual: boolean;
}

/** The ids of a header's fields. Those up to `numbers` are required integers. */
interface OwnHeader {
  kind: number;
  numbers: number;
  encoding: number;
  flag?: number;
  statistics?: number;
}

const HEADERS: Partial<Record<number, OwnHeader>> = {
  5: { kind: PAGE.data, numbers: 4, encoding: 2, statistics: 5 },
  7: { kind: PAGE.dictionary, numbers: 2, encoding: 2, flag: 3 },
  8: { kind: PAGE.secondData, numbers: 6, encoding: 4, flag: 7, statistics: 8 },
};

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
    own: [],
    isUsual: true,
  };
  for (let id = 0; (id = reader.field(id));) {
    const header = id > 3 && reader.type === TYPE.struct ? HEADERS[id] : undefined;
    if (id === 1) page.kind = reader.integer();
    else if (id === 2) page.unpackedBytes = reader.integer();
    else if (id === 3) page.storedBytes = reader.integer();
    else if (header) ownHeaderIn(reader, header, page);
    else {
      page.isUsual = false;
      reader.skip();
    }
  }
  page.isUsual &&= page.own.length > 0;
  if (Math.min(page.unpackedBytes, page.storedBytes, page.values, page.entries ?? 0) < 0)
    throw new Error('a page has no length');
  return page;
}

function ownHeaderIn(reader: ThriftReader, { kind, numbers, encoding, flag, statistics }: OwnHeader, page: Page): void {
  const { own } = page;
  let found = 0;
  for (let id = 0; (id = reader.field(id));) {
    if (id <= numbers) {
      own[id - 1] = reader.integer();
      found++;
    } else if (id === flag && (reader.type === TYPE.true || reader.type === TYPE.false))
      own[numbers] = Number(reader.type === TYPE.true);
    else {
      page.isUsual &&= id === statistics && reader.type === TYPE.struct;
      reader.skip();
    }
  }
  page.isUsual &&= found === numbers && page.kind === kind;
  page.encoding = own[encoding - 1] ?? -1;
  if (kind === PAGE.dictionary) page.entries = own[0];
  else page.values = own[0] ?? 0;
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
