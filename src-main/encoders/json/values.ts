// Chooses a column's type: the first of bool, int64, uint64, float64 and utf8 that holds every value exactly.

import { bool, type DataType, utf8 } from '@uwdata/flechette';
import { LosslessNumber, splitNumber, stringify } from 'lossless-json';
import { WIDE_TYPES } from '../../parquet/widening.ts';

export interface TypedValues {
  type: DataType;
  values: unknown[];
  /** Whether the values are nested or mixed, and so are stored as JSON text. */
  isJson: boolean;
}

/** `values` holds what lossless-json parsed, with holes for nulls. */
export function typeValues(values: unknown[]): TypedValues {
  if (values.every((value) => typeof value === 'boolean')) return { type: bool(), values, isJson: false };
  // UTF-8 cannot hold a lone surrogate, but JSON text can escape one.
  if (values.every((value) => typeof value === 'string' && value.isWellFormed()))
    return { type: utf8(), values, isJson: false };

  const numbers = values.map((value) => (value instanceof LosslessNumber ? exactNumber(value.value) : undefined));
  if (numbers.every((number) => number !== undefined)) {
    const wide = WIDE_TYPES.find((candidate) => numbers.every((number) => candidate.holds(number)));
    if (wide) return { type: wide.type, values: numbers.map((number) => wide.convert(number)), isJson: false };
  }
  return { type: utf8(), values: values.map((value) => stringify(value)), isJson: true };
}

/** A bigint for an integer numeral, a number for any other that a double holds, and otherwise undefined. */
function exactNumber(numeral: string): bigint | number | undefined {
  if (/^-?\d+$/.test(numeral) && numeral !== '-0') return BigInt(numeral);
  const float = Number(numeral);
  // Any 15 digits survive a double, so long as no exponent takes them out of its range.
  if (numeral.length <= 16 && !/e/i.test(numeral)) return float;
  if (!Number.isFinite(float)) return undefined;

  // A double holds the numeral if printing it gives those digits back, in the shortest form or at their length.
  const { digits, exponent } = splitNumber(numeral);
  const spellings = [String(float), float.toPrecision(Math.min(digits.length, 100))].map(splitNumber);
  return spellings.some((spelling) => spelling.digits === digits && spelling.exponent === exponent) ? float : undefined;
}
