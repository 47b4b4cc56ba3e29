// Shows opaque bytes, such as a caller store entry or a segment's index, in each format that can read them.

import { parse, stringify } from 'lossless-json';
import { attempt } from '../common/errors.ts';
import { BYTES_FORMATS, type BytesFormat, type Reading } from '../contract/catalog.ts';
import { unpackExactly } from '../encoders/message-pack.ts';
import { indexFrames } from '../encoders/rezolus/names-index.ts';

const SHOWN_CHARACTERS = 200_000;
const HEX_LINE_BYTES = 16;

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Each throws, or returns undefined, for bytes that are not in its format. */
const READERS: Record<BytesFormat, (bytes: Uint8Array) => string | undefined> = {
  json: (bytes) => stringify(parse(utf8.decode(bytes)), null, 2),
  text: (bytes) => (/[^\P{Cc}\t\r\n]/u.test(utf8.decode(bytes)) ? undefined : utf8.decode(bytes)),
  msgpack: (bytes) => (indexFrames(bytes) ?? [bytes]).map(showMessagePack).join('\n'),
  hex: showHex,
};

export function* readingsOf(bytes: Uint8Array, formats: readonly BytesFormat[] = BYTES_FORMATS): Generator<Reading> {
  for (const format of formats) {
    const text = attempt(() => READERS[format](bytes));
    if (text !== undefined) yield shown(format, text);
  }
}

/** In `format`, or else the likeliest. Bytes that are not in that format are shown as hex. */
export function readingOf(bytes: Uint8Array, format?: BytesFormat): Reading {
  const [reading = shown('hex', showHex(bytes))] = readingsOf(bytes, format && [format]);
  return reading;
}

function shown(format: BytesFormat, text: string): Reading {
  return { format, text: text.slice(0, SHOWN_CHARACTERS), truncated: text.length > SHOWN_CHARACTERS };
}

function showMessagePack(bytes: Uint8Array): string | undefined {
  const plain = (_key: string, value: unknown): unknown => {
    if (value instanceof Uint8Array) return `0x${Buffer.from(value).toString('hex')}`;
    if (!(value instanceof Map)) return value;
    const entries = [...(value as Map<unknown, unknown>)];
    return entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : entries;
  };
  return stringify(unpackExactly(bytes), plain, 2);
}

function showHex(bytes: Uint8Array): string {
  const lines: string[] = [];
  for (let offset = 0, length = 0; offset < bytes.length && length <= SHOWN_CHARACTERS; offset += HEX_LINE_BYTES) {
    const chunk = Buffer.from(bytes.subarray(offset, offset + HEX_LINE_BYTES));
    const pairs = chunk
      .toString('hex')
      .replace(/../g, '$& ')
      .padEnd(3 * HEX_LINE_BYTES);
    const line = `${offset.toString(16).padStart(8, '0')}  ${pairs} ${chunk.toString('latin1').replace(/[^ -~]/g, '.')}`;
    lines.push(line);
    length += line.length;
  }
  return lines.join('\n');
}
