import { isInteger, parse } from 'lossless-json';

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

/** Undefined if the text is not JSON. Integers are `bigint`. */
export function parseExactJson(text: string | undefined): unknown {
  try {
    return text === undefined
      ? undefined
      : parse(text, null, (numeral) => (isInteger(numeral) ? BigInt(numeral) : Number(numeral)));
  } catch {
    return undefined;
  }
}

/** JSON in which a `bigint` is an exact numeral. */
export function exactJson(value: object): string {
  const { rawJSON } = JSON as JSON & { rawJSON: (numeral: string) => unknown };
  return JSON.stringify(value, (_key, member: unknown) =>
    typeof member === 'bigint' ? rawJSON(String(member)) : member,
  );
}
