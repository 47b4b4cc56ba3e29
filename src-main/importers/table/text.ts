// A text file's content, unpacked if it is gzipped, and as UTF-8.

import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { explain } from '../../archive/failures.ts';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { CambiumError, messageOf } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { badInput, type Importing } from '../importing.ts';
import { USUAL_LINE_BYTES } from './clean-csv.ts';

export const NOT_UTF8 = `is not UTF-8 text. Name its encoding${hint({ field: 'encoding' })}, which from Excel is often windows-1252`;
export const CUT_BY_NULS = 'it is cut off by NUL bytes, as a crash leaves them';

const HEAD_BYTES = 2 ** 20;

export class TextFile {
  readonly path: string;
  readonly isGzipped: boolean;
  /** Whether its last line has no end. Known once it has been read through. */
  isUnended = false;
  readonly #encoding: string;
  readonly #importing: Importing;
  #isUtf8 = true;

  constructor(path: string, importing: Importing) {
    const { encoding = 'utf-8' } = importing.choices;
    const named = normalizeEncoding(encoding);
    if (!named)
      throw new CambiumError('usage', `"${encoding}" is not an encoding. Name one such as windows-1252 or utf-16le.`);
    using raw = new RawFile(path);
    this.isGzipped = raw.read(0, 2).toString('hex') === '1f8b';
    [this.path, this.#encoding, this.#importing] = [path, named, importing];
  }

  /** A byte order mark overrides the encoding that was named. */
  async *chunks(): AsyncGenerator<Buffer> {
    const { path } = this;
    using raw = new RawFile(path);
    const stored = createReadStream(path, { highWaterMark: Math.min(2 ** 19, raw.size + 1) });
    const chunks = this.isGzipped ? pipeline(stored, createGunzip({ chunkSize: 2 ** 18 }), () => undefined) : stored;
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    try {
      for await (const chunk of chunks as AsyncIterable<Buffer>) {
        decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? this.#encoding, { fatal: true });
        this.#isUtf8 = decoder.encoding === 'utf-8';
        this.#importing.step(`Reading ${basename(path)}`, stored.bytesRead / raw.size);
        // UTF-8 is checked by whoever knows the line.
        const text = this.#isUtf8 ? chunk : Buffer.from(decoder.decode(chunk, { stream: true }));
        this.isUnended = textEnd(text) === text.length;
        yield text;
      }
      // It throws if it still holds part of a character.
      decoder?.decode();
    } catch (error) {
      const explained = explain(error, path);
      throw explained instanceof CambiumError
        ? explained
        : badInput(path, `cannot be read (${messageOf(error)})`, error);
    }
  }

  /** The first lines, for telling how the file is laid out. */
  async head(): Promise<string> {
    let head = Buffer.alloc(0);
    for await (const chunk of this.chunks()) {
      head = Buffer.concat([head, chunk]);
      if (head.length >= HEAD_BYTES) break;
    }
    const text = new TextDecoder().decode(head);
    if (isBinary(text.slice(0, 4096)))
      throw badInput(
        this.path,
        `is in no format that Cambium imports. If it is UTF-16 text, name that encoding${hint({ field: 'encoding', value: 'utf-16le' })}`,
      );
    return head.length < HEAD_BYTES ? text : text.slice(0, text.lastIndexOf('\n') + 1 || undefined);
  }

  /**
   * Its unpacked size, if DuckDB can read the file as it is. `areRegular` gets whole lines, a character for each byte, and
   * says whether they are all as expected. Empty lines at the end do not count.
   */
  async sizeIfRegular(newline: string, areRegular: (lines: string) => boolean): Promise<number | undefined> {
    let [rest, size] = [Buffer.alloc(0), 0];
    const isRegular = (bytes: Buffer, end = ''): boolean => isUtf8(bytes) && areRegular(bytes.toString('latin1') + end);
    for await (const chunk of this.chunks()) {
      const bytes = Buffer.concat([rest, chunk]);
      const end = bytes.lastIndexOf('\n', Math.max(0, textEnd(bytes) - 1)) + 1;
      if (!this.#isUtf8 || bytes.length > USUAL_LINE_BYTES || !isRegular(bytes.subarray(0, end))) return undefined;
      [rest, size] = [bytes.subarray(end), size + chunk.length];
    }
    const ending = rest.toString('latin1', textEnd(rest));
    return ending.replaceAll(newline, '') === '' && isRegular(rest.subarray(0, textEnd(rest)), newline)
      ? size
      : undefined;
  }

  noteComment(line: number): void {
    const title = `The comments among the rows of ${basename(this.path)} will not be imported.`;
    this.#importing.note('info', 'lines-skipped', title, `The first is in line ${line}.`);
  }

  /** No row is lost to the import, but the recording probably has a gap there. */
  noteNuls(line: number): void {
    const title = `${basename(this.path)} has NUL bytes, as a crash leaves them.`;
    this.#importing.note('warning', 'lines-skipped', title, `The first are in line ${line}. They are passed over.`);
  }
}

const textEnd = (bytes: Buffer): number => bytes.findLastIndex((byte) => byte !== 0x0a && byte !== 0x0d) + 1;

/** A crash leaves a run of NUL bytes and a program may write a stray one, where UTF-16 and binary formats have many. */
const isBinary = (start: string): boolean =>
  start.includes('\0') &&
  (/^\0*$/.test(start) ||
    /\p{Cc}/u.test(start.replace(/[\t\r\n]|\0{4,}|^\0+$/gm, '').replace(/(?<=\P{Cc}{8})\0/u, '')));

/** Where the pattern stops matching line after line. It is sticky, and takes one line with its end. */
export function endOfMatches(line: RegExp, lines: string, start: number): number {
  let end = start;
  for (line.lastIndex = start; end < lines.length && line.test(lines);) end = line.lastIndex;
  return end;
}
