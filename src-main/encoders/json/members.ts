// Finds the members of a JSON object without converting any value, so that no digit is lost.

import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../common/errors.ts';
import { isRecord } from '../../common/json.ts';

export const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const [SPACE, COMMA, COLON] = [0x20, 0x2c, 0x3a];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];

const PLAIN_STRING = String.raw`"[^"\\\0-\x1f]*"`;
const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const MEMBER = `${PLAIN_STRING}: ?(?:${NUMBER}|${PLAIN_STRING}|true|false|null)`;
/** Most rows look like this, and matching takes a fraction of the time that parsing does. */
const FLAT_OBJECT = new RegExp(`^\\{${MEMBER}(?:, ?${MEMBER}){0,999}\\}$`);

export const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Throws the reason if a row is not one UTF-8 JSON object. A byte order mark is refused, as other readers would. */
export function requireObject(row: Buffer): Buffer {
  if (!isUtf8(row)) throw new Error('it is not UTF-8 text');
  if (FLAT_OBJECT.test(row.toString('latin1'))) return row;
  let value: unknown;
  try {
    value = JSON.parse(row.toString());
  } catch (error) {
    throw new Error(`it is not JSON (${messageOf(error)})`, { cause: error });
  }
  if (isRecord(value)) return row;
  const kind = Array.isArray(value) ? 'an array' : value === null ? 'null' : `a ${typeof value}`;
  throw new Error(`it is ${kind}, not a JSON object`);
}

/** Where a key, with its quotes, and its value start and end. */
type Visit = (keyStart: number, keyEnd: number, start: number, end: number) => void;

/** For a row that has passed `requireObject`. */
export function forEachMember(row: Uint8Array, visit: Visit): void {
  for (let at = 0, { length } = row; ;) {
    while (at < length && row[at] !== QUOTE) at++;
    if (at >= length) return;
    const keyStart = at;
    const keyEnd = (at = pastString(row, at));
    while (row[at] === COLON || isSpace(row[at])) at++;
    const start = at;
    visit(keyStart, keyEnd, start, (at = pastValue(row, at)));
  }
}

/** The value of a JSON string. */
export const stringOf = (json: string): string =>
  json.includes('\\') ? (JSON.parse(json) as string) : json.slice(1, -1);

/** A value's JSON, without the spaces between its parts. */
export function compactText(row: Buffer, start: number, end: number): string {
  let text = '';
  let from = start;
  for (let at = start; at < end; at = row[at] === QUOTE ? pastString(row, at) : at + 1) {
    if (!isSpace(row[at])) continue;
    text += row.toString('utf8', from, at);
    from = at + 1;
  }
  return text + row.toString('utf8', from, end);
}

const isSpace = (byte: number | undefined): boolean => byte !== undefined && byte <= SPACE;

function pastString(row: Uint8Array, opening: number): number {
  let at = opening + 1;
  for (let byte = row[at]; byte !== QUOTE; byte = row[at]) at += byte === BACKSLASH ? 2 : 1;
  return at + 1;
}

function pastValue(row: Uint8Array, start: number): number {
  const initial = row[start];
  if (initial === QUOTE) return pastString(row, start);
  if (initial !== OPEN_BRACE && initial !== OPEN_BRACKET) {
    let at = start + 1;
    for (let byte = row[at] ?? 0; byte > SPACE && byte !== COMMA && byte !== CLOSE_BRACE; byte = row[at] ?? 0) at++;
    return at;
  }
  for (let at = start, depth = 0; ;) {
    const byte = row[at];
    if (depth === 0 && (byte === COMMA || byte === CLOSE_BRACE || isSpace(byte))) return at;
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++;
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
    at = byte === QUOTE ? pastString(row, at) : at + 1;
  }
}
