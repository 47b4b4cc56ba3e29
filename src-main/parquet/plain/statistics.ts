// A column's least and greatest values, by which readers skip row groups.

import { ThriftWriter, TYPE } from '../thrift.ts';

/** How values of 64 bits compare. */
export type Order = 'signed' | 'unsigned' | 'float';

/** As a footer has them. Without an order, they count only the nulls. */
export function statisticsOf(values: Uint8Array, nulls: number, order: Order | undefined): Uint8Array {
  const bounds = order === 'float' ? floatBounds(values) : order && integerBounds(values, order);
  const out = new ThriftWriter();
  out.struct(undefined, () => {
    out.integer(3, TYPE.i64, nulls);
    if (!bounds) return;
    out.binary(5, bounds.subarray(8));
    out.binary(6, bounds.subarray(0, 8));
  });
  return out.bytes;
}

/** The least, then the greatest. They are compared as two words each, so that none becomes a bigint. */
function integerBounds({ buffer, byteOffset, length }: Uint8Array, order: Order): Uint8Array | undefined {
  if (length === 0) return undefined;
  const lows = new Uint32Array(buffer, byteOffset, length / 4);
  const highs = order === 'signed' ? new Int32Array(buffer, byteOffset, length / 4) : lows;
  const compare = (a: number, b: number): number =>
    (highs[a + 1] ?? 0) - (highs[b + 1] ?? 0) || (lows[a] ?? 0) - (lows[b] ?? 0);
  let least = 0;
  let greatest = 0;
  for (let at = 2; at < lows.length; at += 2) {
    if (compare(at, greatest) > 0) greatest = at;
    else if (compare(at, least) < 0) least = at;
  }
  return new Uint8Array(
    Uint32Array.of(...lows.subarray(least, least + 2), ...lows.subarray(greatest, greatest + 2)).buffer,
  );
}

/** Readers disagree on where NaN lies, so a column that has one gets none. A zero is given the sign that covers both. */
function floatBounds({ buffer, byteOffset, length }: Uint8Array): Uint8Array | undefined {
  let least = Infinity;
  let greatest = -Infinity;
  for (const value of new Float64Array(buffer, byteOffset, length / 8)) {
    least = Math.min(least, value);
    greatest = Math.max(greatest, value);
  }
  return least <= greatest ? new Uint8Array(Float64Array.of(least || -0, greatest || 0).buffer) : undefined;
}
