// Splits a JSON object into its members without converting any value, so that no digit is lost.

import { messageOf } from '../../common/errors.ts';
import { isRecord } from '../../common/json.ts';

const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];

// A byte order mark is kept, and so refused: other readers of these rows would not skip it.
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The text of a row. Throws the reason if it is not one UTF-8 JSON object. */
export function objectText(bytes: Uint8Array): string {
  let text: string;
  let value: unknown;
  try {
    value = JSON.parse((text = utf8.decode(bytes)));
  } catch (error) {
    const reason = error instanceof SyntaxError ? `it is not JSON (${messageOf(error)})` : 'it is not UTF-8 text';
    throw new Error(reason, { cause: error });
  }
  if (isRecord(value)) return text;
  const kind = Array.isArray(value) ? 'an array' : value === null ? 'null' : `a ${typeof value}`;
  throw new Error(`it is ${kind}, not a JSON object`);
}

/** Gives each key of what `objectText` returned, with its value as JSON text. */
export function forEachMember(text: string, visit: (key: string, value: string) => void): void {
  let key: string | undefined;
  let start = text.indexOf('{') + 1;
  for (let at = start, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = endOfString(text, at);
    } else if (depth === 0 && code === COLON) {
      key = stringOf(text.slice(start, at).trim());
      start = at + 1;
    } else if (depth === 0 && (code === COMMA || code === CLOSE_BRACE)) {
      if (key !== undefined) visit(key, text.slice(start, at).trim());
      start = at + 1;
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
      depth++;
    } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
      depth--;
    }
  }
}

/** The value of a JSON string. */
export const stringOf = (json: string): string =>
  json.includes('\\') ? (JSON.parse(json) as string) : json.slice(1, -1);

/** The same JSON without the spaces between its parts. */
export function compact(json: string): string {
  let result = '';
  let at = 0;
  for (let quote = json.indexOf('"'); quote >= 0; quote = json.indexOf('"', at)) {
    const end = endOfString(json, quote) + 1;
    result += json.slice(at, quote).replace(/\s+/g, '') + json.slice(quote, end);
    at = end;
  }
  return result + json.slice(at).replace(/\s+/g, '');
}

function endOfString(text: string, opening: number): number {
  let at = opening + 1;
  while (text.charCodeAt(at) !== QUOTE) at += text.charCodeAt(at) === BACKSLASH ? 2 : 1;
  return at;
}
