// A text file's content, unpacked if it is gzipped, and as UTF-8.

import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { explain } from '../../archive/failures.ts';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { CambiumError, messageOf } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { badInput } from '../importing.ts';

export const NOT_UTF8 = `is not UTF-8 text. Name its encoding${hint({ field: 'encoding' })}, which from Excel is often windows-1252`;

const HEAD_BYTES = 2 ** 20;

/** A byte order mark overrides `encoding`. */
export async function* utf8Chunks(
  path: string,
  encoding = 'utf-8',
  progress?: (fraction: number) => void,
): AsyncGenerator<Buffer> {
  const named = normalizeEncoding(encoding);
  if (!named)
    throw new CambiumError('usage', `"${encoding}" is not an encoding. Name one such as windows-1252 or utf-16le.`);
  using raw = new RawFile(path);
  const stored = createReadStream(path, { highWaterMark: 2 ** 18 });
  const chunks = raw.read(0, 2).toString('hex') === '1f8b' ? pipeline(stored, createGunzip(), () => undefined) : stored;
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const chunk of chunks as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? named, { fatal: true });
      progress?.(stored.bytesRead / raw.size);
      // UTF-8 is checked by whoever knows the line.
      yield decoder.encoding === 'utf-8' ? chunk : Buffer.from(decoder.decode(chunk, { stream: true }));
    }
    // It throws if it still holds part of a character.
    decoder?.decode();
  } catch (error) {
    const explained = explain(error, path);
    throw explained instanceof CambiumError ? explained : badInput(path, `cannot be read (${messageOf(error)})`, error);
  }
}

/** The first lines, for telling how the file is laid out. */
export async function headOf(path: string, encoding: string | undefined): Promise<string> {
  let head = Buffer.alloc(0);
  for await (const chunk of utf8Chunks(path, encoding)) {
    head = Buffer.concat([head, chunk]);
    if (head.length >= HEAD_BYTES) break;
  }
  if (head.subarray(0, 4096).includes(0))
    throw badInput(
      path,
      `is in no format that Cambium imports. If it is UTF-16 text, name that encoding${hint({ field: 'encoding', value: 'utf-16le' })}`,
    );
  const text = new TextDecoder().decode(head).replace(/\r\n?/g, '\n');
  return head.length < HEAD_BYTES ? text : text.slice(0, text.lastIndexOf('\n') + 1 || undefined);
}
