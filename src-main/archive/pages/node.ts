// One page of a b-tree (sqlite.org/fileformat.html, section 1.6). Nothing in it is trusted.

export interface Cell {
  /** Undefined in an index. */
  rowid: bigint | undefined;
  /** The length of its record, of which `local` is on this page and the rest in a chain from `overflow`. */
  size: number;
  local: Buffer;
  overflow: number;
}

export interface TreeNode {
  children: number[];
  cells: Cell[];
  /** Whether every cell that it lists could be read. */
  isWhole: boolean;
}

const [INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF] = [2, 5, 10, 13];
const FILE_HEADER_BYTES = 100;

/** Undefined if the page is anything else. */
export function readNode(page: Buffer, number: number, pageSize: number): TreeNode | undefined {
  const start = number === 1 ? FILE_HEADER_BYTES : 0;
  const type = page[start] ?? 0;
  if (page.length < pageSize || ![INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF].includes(type)) return undefined;
  const isBranch = type < INDEX_LEAF;
  const pointers = start + (isBranch ? 12 : 8);
  const end = pointers + 2 * page.readUInt16BE(start + 3);
  if (end > pageSize) return undefined;

  const node: TreeNode = { children: [], cells: [], isWhole: true };
  const offsets = new Set<number>();
  for (let pointer = pointers; pointer < end; pointer += 2) offsets.add(page.readUInt16BE(pointer));
  for (const offset of offsets) {
    try {
      if (offset < end) throw new RangeError('The cell overlaps the header');
      if (isBranch) node.children.push(page.readUInt32BE(offset));
      if (type !== TABLE_BRANCH) node.cells.push(readCell(page, offset + (isBranch ? 4 : 0), type === TABLE_LEAF));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      node.isWhole = false;
    }
  }
  if (isBranch) node.children.push(page.readUInt32BE(start + 8));
  node.isWhole &&= offsets.size === (end - pointers) / 2;
  return node;
}

/** Throws a RangeError if the cell leaves the page. */
function readCell(page: Buffer, offset: number, hasRowid: boolean): Cell {
  const [wideSize, afterSize] = readVarint(page, offset);
  const [rowid, start] = hasRowid ? readVarint(page, afterSize) : [undefined, afterSize];
  const size = Number(wideSize);
  const end = start + localBytes(size, page.length, hasRowid);
  if (size < 0 || end > page.length) throw new RangeError('The cell is longer than its page');
  return { rowid, size, local: page.subarray(start, end), overflow: end - start < size ? page.readUInt32BE(end) : 0 };
}

/** SQLite's rule for how much of a record stays on its page. */
function localBytes(size: number, pageSize: number, isTable: boolean): number {
  const most = isTable ? pageSize - 35 : Math.floor(((pageSize - 12) * 64) / 255) - 23;
  if (size <= most) return size;
  const least = Math.floor(((pageSize - 12) * 32) / 255) - 23;
  const remainder = least + ((size - least) % (pageSize - 4));
  return remainder <= most ? remainder : least;
}

/** The value, and the offset after it. Throws a RangeError past the end. */
export function readVarint(bytes: Buffer, offset: number): [bigint, number] {
  let value = 0n;
  for (let at = offset; at < offset + 8; at++) {
    const byte = bytes.readUInt8(at);
    value = (value << 7n) | BigInt(byte & 0x7f);
    if (byte < 0x80) return [value, at + 1];
  }
  return [BigInt.asIntN(64, (value << 8n) | BigInt(bytes.readUInt8(offset + 8))), offset + 9];
}
