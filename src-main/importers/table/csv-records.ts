// Splits CSV into records, and counts its lines. This is for the sample, and for a file that is not regular throughout.

import Papa from 'papaparse';
import { attempt } from '../../common/errors.ts';
import { formatSize } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';
import { badInput } from '../importing.ts';
import { NOT_UTF8, type TextFile } from './text.ts';

export interface CsvRecord {
  cells: string[];
  line: number;
  /** `open` is a quote that would swallow the lines after it, `nuls` a line that NUL bytes end, and `cut` one that ends inside a character. */
  fault?: 'misquoted' | 'open' | 'nuls' | 'cut';
  /** Whether the file ends in it, with no line end. */
  isUnended?: boolean;
}

/** Without padding, and the quotes within that. */
export const trimmed = ({ cells }: CsvRecord): string[] => cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));

export class RecordParser {
  /** That of the next record. */
  line = 1;
  pending = '';
  readonly #separator: string;
  /** A quoted cell, or else a carriage return. One at the very end may have its line feed in the next chunk. */
  readonly #returns: RegExp;

  constructor(separator: string) {
    this.#separator = separator;
    this.#returns = new RegExp(`((?<=^|[${escaped(separator)}\\r\\n])"[^"]*(?:""[^"]*)*"?)|\\r\\n|\\r(?!$)`, 'g');
  }

  /** The records that this text completes. */
  parse(more: string, isEnd: boolean): CsvRecord[] {
    let text = this.pending + more + (isEnd && !(more || this.pending).endsWith('\n') ? '\n' : '');
    // A quote that a crash left open must not take in what was written later.
    if (text.includes('\0'))
      text = text.replace(/(?<=^|[\r\n\0])[^\r\n\0]+(?=\0)/g, (cut) =>
        cut.split('"').length % 2 ? cut : cut.replaceAll('"', ''),
      );
    if (text.includes('\r')) text = text.replace(this.#returns, (_all, quoted?: string) => quoted ?? '\n');
    // What follows the NUL bytes was written after a restart, and is a record of its own.
    if (text.includes('\0')) text = text.replace(/\0+/g, '\0').replace(/\0(?!\n|$)/g, '\0\0\n');
    const parser = new Papa.Parser({ delimiter: this.#separator, newline: '\n' });
    const { data, errors, meta } = parser.parse(text, 0, !isEnd) as Papa.ParseResult<string[]>;
    const misquoted = new Set(errors.map(({ row }) => row));
    const [hasQuotes, hasNuls] = [text.includes('"'), text.includes('\0')];
    this.pending = text.slice(meta.cursor);
    return data.map((cells, row): CsvRecord => {
      const [line, joined] = [this.line, hasQuotes || hasNuls ? cells.join('') : ''];
      this.line += joined.split('\n').length - Number(joined.endsWith('\0\0'));
      if (misquoted.has(row)) return { cells, line, fault: joined.trimEnd().includes('\n') ? 'open' : 'misquoted' };
      if (!joined.endsWith('\0')) return { cells, line };
      return { cells: cells.map((cell) => cell.replaceAll('\0', '')), line, fault: 'nuls' };
    });
  }
}

/** For a class of characters in a pattern. */
export const escaped = (separator: string): string => `\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}`;

export async function* recordsOf(file: TextFile, separator: string): AsyncGenerator<CsvRecord[]> {
  const [parser, decoder] = [new RecordParser(separator), new TextDecoder('utf-8', { fatal: true })];
  const decode = (chunk: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: true });
    } catch (error) {
      const [before = ''] = chunk.toString().split('\ufffd', 1);
      const line = parser.line + (parser.pending + before).split('\n').length - 1;
      throw badInput(file.path, `has a line, ${line}, that ${NOT_UTF8}`, error);
    }
  };
  for await (const chunk of file.chunks()) {
    yield parser.parse(decode(chunk), false);
    if (parser.pending.length > LIMITS.rowBytes)
      throw badInput(
        file.path,
        `has a row of over ${formatSize(LIMITS.rowBytes)} in line ${parser.line}. Is a quote there not closed?`,
      );
  }
  const isCut = attempt(() => decoder.decode()) === undefined;
  yield parser
    .parse('', true)
    .map((record) => ({ ...record, isUnended: file.isUnended, fault: record.fault ?? (isCut ? 'cut' : undefined) }));
}
