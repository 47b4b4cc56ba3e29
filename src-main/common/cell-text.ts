// A value as text, exactly.

type Value = bigint | number | string | boolean | { json: string } | null;

/** Null is empty. */
export function cellText(cell: Value): string {
  if (cell === null) return '';
  return typeof cell === 'object' ? cell.json : Object.is(cell, -0) ? '-0.0' : String(cell);
}

/** JSON has no NaN or infinities, so those are strings. */
export function cellJson(cell: Value): string {
  if (cell === null) return 'null';
  const isText = typeof cell === 'string' || (typeof cell === 'number' && !Number.isFinite(cell));
  return isText ? JSON.stringify(String(cell)) : cellText(cell);
}

/** For pasting into a spreadsheet, which would run text that starts like a formula. */
export const spreadsheetText = (cell: Value): string =>
  typeof cell === 'string' && /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cellText(cell);

export const jsonList = (items: readonly string[]): { json: string } => ({ json: `[${items.join()}]` });

export const jsonObject = (members: readonly (readonly [string, Value])[]): { json: string } => ({
  json: `{${members.map(([name, value]) => `${JSON.stringify(name)}:${cellJson(value)}`).join()}}`,
});
