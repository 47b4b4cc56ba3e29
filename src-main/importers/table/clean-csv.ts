// CSV that DuckDB reads in bulk: a user's file that is regular throughout, or a copy of the rows of one that is not.

import { appendFileSync } from 'node:fs';
import { explaining } from '../../archive/failures.ts';
import { literal } from '../../common/sql-text.ts';
import { pathLiteral } from './duck.ts';
import type { Rows, Text } from './row-file.ts';

const FLUSH_CHARACTERS = 2 ** 18;
/** DuckDB's own limit on a line, unless it is given a greater. */
export const USUAL_LINE_BYTES = 2e6;

/** DuckDB's buffers follow from this limit, and large ones cost more than reading a small file does. */
export const lineBytesFor = (fileBytes: number): number => Math.min(USUAL_LINE_BYTES, fileBytes + 4096);

interface Dialect {
  separator: string;
  newline: '\n' | '\r\n';
  hasHeader: boolean;
  isGzipped: boolean;
  lineBytes: number;
}

/** Every cell is text, or null where it is empty. */
export function readCsv(path: string, names: readonly string[], dialect: Dialect): string {
  const { separator, newline, hasHeader, isGzipped, lineBytes } = dialect;
  return `read_csv(${pathLiteral(path)}, auto_detect = false, hive_partitioning = false, header = ${hasHeader},
    delim = ${literal(separator)}, quote = '"', escape = '"', new_line = '${newline === '\n' ? '\\n' : '\\r\\n'}',
    compression = '${isGzipped ? 'gzip' : 'none'}', max_line_size = ${lineBytes}, buffer_size = ${2 * lineBytes + Math.min(4e6, 2 * lineBytes)},
    columns = {${names.map((name) => `${name}: 'VARCHAR'`).join()}})`;
}

export const cellNames = (count: number): string[] => Array.from({ length: count }, (_, place) => `c${place}`);

/** Each row gets its line in the original. */
export class CleanCsv {
  bytes = 0;
  readonly #path: string;
  readonly #width: number;
  #waiting = '';
  #longest = 0;

  constructor(path: string, width: number) {
    this.#path = path;
    this.#width = width;
  }

  add(line: number, cells: readonly Text[]): void {
    let record = String(line);
    for (let place = 0; place < this.#width; place++) {
      const cell = cells[place] ?? '';
      record += /[\t"\r\n]/.test(cell) ? `\t"${cell.replaceAll('"', '""')}"` : `\t${cell}`;
    }
    this.#longest = Math.max(this.#longest, record.length);
    this.#waiting += `${record}\n`;
    if (this.#waiting.length > FLUSH_CHARACTERS) this.#flush();
  }

  /** Returns the SQL that reads it, as `line` and then `c0`, `c1` and so on. */
  finish(): string {
    this.#flush();
    const lineBytes = Math.max(lineBytesFor(3 * this.bytes), 3 * this.#longest + 1);
    const dialect = { separator: '\t', newline: '\n', hasHeader: false, isGzipped: false, lineBytes } as const;
    return readCsv(this.#path, ['line', ...cellNames(this.#width)], dialect);
  }

  #flush(): void {
    explaining(this.#path, () => appendFileSync(this.#path, this.#waiting));
    this.bytes += this.#waiting.length;
    this.#waiting = '';
  }
}

/** For a copy whose rows have the keyed cells, and then the whole row as a JSON object. */
export const objectRows = (copy: CleanCsv, keyed: readonly string[]): Rows => ({
  from: copy.finish(),
  line: 'line::BIGINT',
  bytes: copy.bytes,
  textOf: (name) => `c${keyed.indexOf(name)}`,
  values: () => `c${keyed.length}`,
});
