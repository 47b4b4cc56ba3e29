// One exported table, in any format.

import * as fs from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Field, Table } from '@uwdata/flechette';
import type { OnWritten } from '../../archive/flushing.ts';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { rowsAsText } from '../../common/row-text.ts';
import type { TableFormat } from '../../contract/exports.ts';
import { isJsonColumn } from '../../encoders/json/encoder.ts';
import type { FileKeys } from '../../encoders/module.ts';
import { hasSmallChunks, type Opened } from '../../parquet/gather.ts';
import { rowsWrittenTo } from '../../parquet/reader.ts';
import { type Mapping, ParquetWriter } from '../../parquet/writer.ts';
import { cellOf } from '../../stream/cells.ts';
import { check } from '../support/job.ts';

export interface Written {
  rows: number;
  bytes: number;
}

/** What other threads may do while a large file is written. */
interface Overlap {
  onWritten: OnWritten;
  /** A first try checks what it copies late. A second overwrites that, since Windows removes no file that is being flushed. */
  isFirstTry: boolean;
}

/** Text takes many times the memory of the values, so it is made for a few at a time. */
const CELLS_PER_WRITE = 4096;

/** Without rows, there is no file. */
export class FileWriter implements Disposable {
  rows = 0;
  readonly #path: string;
  readonly #format: TableFormat;
  readonly #keys: FileKeys;
  readonly #overlap: Overlap | undefined;
  #descriptor: number | undefined;
  #parquet: ParquetWriter | undefined;

  constructor(path: string, format: TableFormat, keys: FileKeys = new Map(), overlap?: Overlap) {
    this.#overlap = overlap;
    this.#path = path;
    this.#format = format;
    this.#keys = keys;
  }

  add(table: Table): void {
    if (this.#format === 'parquet') this.#parquetWriter().add(table);
    else for (const text of textOf(table, this.#format, this.rows === 0)) this.#write(text);
    this.rows += table.numRows;
  }

  /** As `ParquetWriter.copy`. A text file copies nothing. */
  copy(whole: Opened, mapping: Mapping, how: 'copy' | 'repack' = 'copy'): boolean {
    const isCopied = this.#format === 'parquet' && this.#parquetWriter()[how](whole, mapping);
    if (isCopied) this.rows += whole.footer.rows;
    return isCopied;
  }

  /** As `copy`, but it packs the rows again where that is asked for, or where they would read badly as they are. */
  take(whole: Opened, mapping: Mapping, smallest: boolean | undefined): boolean {
    return this.copy(whole, mapping, smallest || hasSmallChunks(whole.footer) ? 'repack' : 'copy');
  }

  finish(): Written {
    if (this.rows === 0) {
      this[Symbol.dispose]();
      fs.rmSync(this.#path, { force: true });
      return { rows: 0, bytes: 0 };
    }
    this.#parquet?.finish();
    if (this.#descriptor !== undefined) fs.fsyncSync(this.#descriptor);
    using written = new RawFile(this.#path);
    if (this.#parquet)
      check(rowsWrittenTo(written) === this.rows, `${basename(this.#path)} does not hold its ${this.rows} rows`);
    return { rows: this.rows, bytes: written.size };
  }

  [Symbol.dispose](): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #parquetWriter(): ParquetWriter {
    return (this.#parquet ??= new ParquetWriter((bytes) => this.#write(bytes), this.#keys, this.#overlap?.isFirstTry));
  }

  #write(content: Uint8Array | string): void {
    if (this.#descriptor === undefined) {
      fs.mkdirSync(dirname(this.#path), { recursive: true });
      this.#descriptor = fs.openSync(this.#path, this.#overlap?.isFirstTry === false ? 'w' : 'wx');
    }
    fs.writeFileSync(this.#descriptor, content);
    this.#overlap?.onWritten(this.#path, content.length);
  }
}

export function writeFile(path: string, format: TableFormat, tables: Iterable<Table>): Written {
  using writer = new FileWriter(path, format);
  for (const table of tables) writer.add(table);
  return writer.finish();
}

function* textOf(table: Table, format: 'csv' | 'jsonl', isFirst: boolean): Generator<string> {
  const columns = table.schema.fields.map((field: Field, index) => ({
    field,
    isJson: isJsonColumn(field),
    values: table.getChildAt(index),
  }));
  const names = columns.map(({ field }) => field.name);
  const step = Math.ceil(CELLS_PER_WRITE / columns.length);
  for (let start = 0; start < table.numRows; start += step) {
    const rows = Array.from({ length: Math.min(step, table.numRows - start) }, (_, row) =>
      columns.map((column) => cellOf(column.values.at(start + row), column)),
    );
    yield rowsAsText(format, names, rows, isFirst && start === 0);
  }
}
