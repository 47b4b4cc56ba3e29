import { isInteger, parse } from 'lossless-json';
import { attempt } from './errors.ts';

/** JSON as Cambium prints it: 64-bit values as decimal strings, maps as objects, and bytes as base64. */
export function toJson(value: unknown): string {
  return JSON.stringify(
    value,
    function (this: Record<string, unknown>, key: string, converted: unknown) {
      // A Buffer has already been through its own toJSON, so look at the original.
      const original = this[key];
      if (typeof original === 'bigint') return original.toString();
      if (original instanceof Map) return Object.fromEntries(original as Map<string, unknown>);
      if (original instanceof Uint8Array)
        return btoa(Array.from(original, (byte) => String.fromCharCode(byte)).join(''));
      return converted;
    },
    2,
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined if the text is not JSON. */
export const parseJson = (text: string): unknown => attempt((): unknown => JSON.parse(text));

/** As `parseJson`, but integers are `bigint`. */
export function parseExactJson(text: string | undefined): unknown {
  if (text === undefined) return undefined;
  return attempt(() => parse(text, null, (numeral) => (isInteger(numeral) ? BigInt(numeral) : Number(numeral))));
}

/** JSON in which integers are exact numerals. It throws on what JSON would silently turn into `{}`, such as a Map. */
export function exactJson(value: object): string {
  const { rawJSON } = JSON as JSON & { rawJSON: (numeral: string) => unknown };
  return JSON.stringify(value, (key, member: unknown) => {
    const isWide =
      typeof member === 'number' &&
      Number.isInteger(member) &&
      Math.abs(member) > 2 ** 53 &&
      Math.abs(member) < 2 ** 64;
    if (typeof member === 'bigint' || isWide) return rawJSON(String(BigInt(member)));
    const kind = typeof member === 'object' ? Object.prototype.toString.call(member).slice(8, -1) : '';
    if (!/^(\w*(Map|Set)|Error|Promise|ArrayBuffer|RegExp)$/.test(kind)) return member;
    throw new Error(`${key ? `"${key}"` : 'it'} is of the kind ${kind}, which JSON cannot hold`);
  });
}
