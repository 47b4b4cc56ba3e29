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
