// A value as text, exactly.

type Value = bigint | number | string | boolean | { json: string } | null;

/** Null is empty. */
export function cellText(cell: Value): string {
  if (cell === null) return '';
  return typeof cell === 'object' ? cell.json : typeof cell === 'number' ? floatText(cell) : String(cell);
}

/** The shortest digits that give a double back are not those of the 64-bit integer that it may hold. */
function floatText(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 64
    ? String(BigInt(value))
    : String(value);
}

/** JSON has no NaN or infinities, so those are strings. */
export function cellJson(cell: Value): string {
  if (cell === null) return 'null';
  const isText = typeof cell === 'string' || (typeof cell === 'number' && !Number.isFinite(cell));
  return isText ? JSON.stringify(String(cell)) : cellText(cell);
}

const NEGATIVE_NUMERAL = /^-\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** For pasting into a spreadsheet, which would run text that starts like a formula. */
export const spreadsheetText = (cell: Value): string =>
  typeof cell === 'string' && /^[=+\-@\t\r]/.test(cell) && !NEGATIVE_NUMERAL.test(cell) ? `'${cell}` : cellText(cell);

export const jsonList = (items: readonly string[]): { json: string } => ({ json: `[${items.join()}]` });

export const jsonObject = (members: readonly (readonly [string, Value])[]): { json: string } => ({
  json: `{${members.map(([name, value]) => `${JSON.stringify(name)}:${cellJson(value)}`).join()}}`,
});
