// The values in a cell (sqlite.org/fileformat.html, section 2.1).

import { type Cell, readVarint } from './node.ts';

export type Value = bigint | string | Buffer | null;

interface Heading {
  /** A letter for each column: `n`ull, `i`nteger, `f`loat, `t`ext or `b`lob. */
  shape: string;
  serialTypes: number[];
  length: number;
}

const FIXED_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];
const [FLOAT, ZERO, FIRST_VARIABLE] = [7, 8, 12];

const bytesOf = (type: number): number =>
  type < FIRST_VARIABLE ? (FIXED_BYTES[type] ?? NaN) : Math.floor((type - FIRST_VARIABLE) / 2);

function letterOf(type: number): string {
  if (type >= FIRST_VARIABLE) return type % 2 === 0 ? 'b' : 't';
  return type === 0 ? 'n' : type === FLOAT ? 'f' : 'i';
}

/** Undefined unless the lengths add up. */
export function headingOf({ local, size }: Cell): Heading | undefined {
  try {
    const [length, start] = readVarint(local, 0);
    const serialTypes: number[] = [];
    let at = start;
    while (at < length) {
      const [type, next] = readVarint(local, at);
      serialTypes.push(Number(type));
      at = next;
    }
    const total = serialTypes.reduce((bytes, type) => bytes + bytesOf(type), at);
    return total === size && at === Number(length)
      ? { shape: serialTypes.map(letterOf).join(''), serialTypes, length: at }
      : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Those that lie wholly within `payload`, which may be only the start of the record. A float reads as null. */
export function valuesOf({ serialTypes, length }: Heading, payload: Buffer): Value[] {
  const values: Value[] = [];
  let at = length;
  for (const type of serialTypes) {
    if (at + bytesOf(type) > payload.length) break;
    values.push(valueOf(type, payload.subarray(at, (at += bytesOf(type)))));
  }
  return values;
}

function valueOf(type: number, bytes: Buffer): Value {
  const letter = letterOf(type);
  if (letter === 'b') return bytes;
  if (letter === 't') return bytes.toString();
  if (letter !== 'i') return null;
  if (bytes.length === 0) return BigInt(type - ZERO);
  return bytes.length === 8 ? bytes.readBigInt64BE() : BigInt(bytes.readIntBE(0, bytes.length));
}
