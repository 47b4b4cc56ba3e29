// The commonest columns, built straight from the rows' bytes: short numerals, and strings without escapes. They come
// out as `typeValues` would make them, many times faster.

import { type Column, float64, int64, utf8 } from '@uwdata/flechette';
import { flatColumn } from '../../parquet/columns.ts';
import type { Cells } from './cells.ts';
import { BACKSLASH, QUOTE } from './members.ts';

const [MINUS, POINT, ZERO] = [0x2d, 0x2e, 0x30];

/** Any this many digits fit an int64, and survive a double. */
const MOST_DIGITS = { integer: 18, float: 15 };
const LOW_DIGITS = 9;
const POWERS_OF_TEN = Array.from({ length: MOST_DIGITS.float + 1 }, (_, power) => Number(`1e${power}`));

/** Undefined unless every value is of one such kind. */
export function plainColumn(text: Uint8Array, cells: Cells, length: number): Column<unknown> | undefined {
  if (cells.rows.length === 0) return undefined;
  return integers(text, cells, length) ?? floats(text, cells, length) ?? strings(text, cells, length);
}

function integers(text: Uint8Array, { rows, starts, ends }: Cells, length: number): Column<unknown> | undefined {
  const values = new BigInt64Array(length);
  for (let cell = 0; cell < rows.length; cell++) {
    const end = ends[cell] ?? 0;
    const isNegative = text[starts[cell] ?? 0] === MINUS;
    const start = (starts[cell] ?? 0) + Number(isNegative);
    const split = Math.max(start, end - LOW_DIGITS);
    const high = digitsIn(text, start, split);
    const low = digitsIn(text, split, end);
    // Only a float can be -0.
    if (end - start > MOST_DIGITS.integer || Number.isNaN(high + low) || (isNegative && high + low === 0))
      return undefined;
    const value = BigInt.asIntN(64, BigInt(high | 0) * 1_000_000_000n + BigInt(low | 0));
    values[rows[cell] ?? 0] = isNegative ? -value : value;
  }
  return flatColumn(int64(), length, rows, { values });
}

function floats(text: Uint8Array, { rows, starts, ends }: Cells, length: number): Column<unknown> | undefined {
  const values = new Float64Array(length);
  for (let cell = 0; cell < rows.length; cell++) {
    const end = ends[cell] ?? 0;
    const isNegative = text[starts[cell] ?? 0] === MINUS;
    const start = (starts[cell] ?? 0) + Number(isNegative);
    let point = start;
    while (point < end && text[point] !== POINT) point++;
    const decimals = Math.max(0, end - point - 1);
    if (point - start + decimals > MOST_DIGITS.float) return undefined;
    // Both sides of the division are exact, so it rounds as parsing the numeral would.
    const scale = POWERS_OF_TEN[decimals] ?? NaN;
    const value = (digitsIn(text, start, point) * scale + digitsIn(text, point + 1, end)) / scale;
    if (Number.isNaN(value)) return undefined;
    values[rows[cell] ?? 0] = isNegative ? -value : value;
  }
  return flatColumn(float64(), length, rows, { values });
}

function strings(text: Uint8Array, { rows, starts, ends }: Cells, length: number): Column<unknown> | undefined {
  if (starts.some((start) => text[start] !== QUOTE)) return undefined;
  const values = new Uint8Array(ends.reduce((total, end, cell) => total + end - (starts[cell] ?? 0) - 2, 0));
  const offsets = new Int32Array(length + 1);
  for (let row = 0, cell = 0, size = 0; row < length; row++) {
    if (rows[cell] === row) {
      for (let at = (starts[cell] ?? 0) + 1, end = (ends[cell++] ?? 0) - 1; at < end; at++)
        values[size++] = text[at] ?? 0;
    }
    offsets[row + 1] = size;
  }
  return values.includes(BACKSLASH) ? undefined : flatColumn(utf8(), length, rows, { values, offsets });
}

/** NaN if there is anything else. */
function digitsIn(text: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = (text[at] ?? 0) - ZERO;
    if (digit < 0 || digit > 9) return NaN;
    value = value * 10 + digit;
  }
  return value;
}
