// Chooses a column's type: the first of bool, int64, uint64, float64 and utf8 that holds every value exactly.

import { bool, type DataType, utf8 } from '@uwdata/flechette';
import { splitNumber } from 'lossless-json';
import { WIDE_TYPES } from '../../parquet/widening.ts';
import { stringOf } from './members.ts';

interface TypedValues {
  type: DataType;
  values: unknown[];
  /** Whether the values are nested or mixed, and so are stored as JSON text. */
  isJson: boolean;
}

const NOT_FINITE = /"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)/g;

/** `texts` holds each value as JSON, with holes for nulls. An import's may have a bare NaN or Infinity. */
export function typeValues(texts: string[]): TypedValues {
  if (texts.every((text) => text === 'true' || text === 'false'))
    return { type: bool(), values: texts.map((text) => text === 'true'), isJson: false };
  if (texts.every((text) => text.startsWith('"'))) {
    const strings = texts.map(stringOf);
    // UTF-8 cannot hold a lone surrogate, but JSON text can escape one.
    if (strings.every((string) => string.isWellFormed())) return { type: utf8(), values: strings, isJson: false };
  }
  const numbers = texts.map((text) => (/^(NaN|-?Infinity)$/.test(text) ? Number(text) : exactNumber(text)));
  if (numbers.every((number) => number !== undefined)) {
    const wide = WIDE_TYPES.find((candidate) => numbers.every((number) => candidate.holds(number)));
    if (wide) return { type: wide.type, values: numbers.map((number) => wide.convert(number)), isJson: false };
  }
  return { type: utf8(), values: texts.map(asStrictJson), isJson: true };
}

export const asStrictJson = (text: string): string =>
  /NaN|Infinity/.test(text) ? text.replace(NOT_FINITE, (all, bare?: string) => (bare ? `"${bare}"` : all)) : text;

/** A bigint for an integer numeral, a number for any other that a double holds, and otherwise undefined. */
export function exactNumber(numeral: string): bigint | number | undefined {
  // No column holds an integer of more digits than the greatest double, and converting one would be slow.
  if (/^-?\d{1,309}$/.test(numeral) && numeral !== '-0') return BigInt(numeral);
  const float = Number(numeral);
  if (!Number.isFinite(float)) return undefined;
  // Any 15 digits survive a double, so long as no exponent takes them out of its range.
  if (numeral.length <= 16 && !/e/i.test(numeral)) return float;

  // A double holds the numeral if printing it gives those digits back, in the shortest form or at their length.
  const { digits, exponent } = splitNumber(numeral);
  const spellings = [String(float), float.toPrecision(Math.min(digits.length, 100))].map(splitNumber);
  return spellings.some((spelling) => spelling.digits === digits && spelling.exponent === exponent) ? float : undefined;
}
