// A Parquet file that may be larger than memory, read one row group at a time.

import type { Field, Table } from '@uwdata/flechette';
import { decode, fieldsIn } from './codec.ts';
import { mayRepeat } from './expansion.ts';
import { type Footer, parseFooter, rowsClaimedBy } from './footer.ts';
import { requireWithin } from './limits.ts';
import { branchesOf, type ByteSource, chunksOf, project, withRowGroups } from './project.ts';

export class ParquetReader {
  readonly footer: Footer;
  readonly size: number;
  readonly #source: ByteSource;
  #fields: Field[] | undefined;

  constructor(source: ByteSource) {
    this.#source = source;
    this.size = source.size;
    const ending = (length: number): Uint8Array => source.read(Math.max(0, source.size - length), length);
    const length = source.size < 12 ? 0 : Buffer.from(ending(8)).readUInt32LE();
    requireWithin('footerBytes', length < source.size ? length : 0, 'for its footer');
    this.footer = parseFooter(ending(length < source.size ? length + 12 : 12));
  }

  fields(): Field[] {
    return (this.#fields ??= fieldsIn(this.#source, this.footer));
  }

  repeatingColumns(): number[] {
    return branchesOf(this.footer).flatMap((branch, column) =>
      this.footer.groups.some((group) => chunksOf(group, branch).some(mayRepeat)) ? column : [],
    );
  }

  /** Each as a file of its own. With `columns`, only those, as `project` gives them. */
  *rowGroups(columns?: readonly number[], groups = this.footer.groups): Generator<Uint8Array> {
    for (const group of groups) {
      const own = { ...this.footer, groups: [group] };
      yield columns ? project(this.#source, own, columns) : withRowGroups(this.#source, own, own.groups);
    }
  }

  *tables(columns?: readonly number[]): Generator<Table> {
    for (const file of this.rowGroups(columns)) yield* decode(file);
  }
}

/** Of a file that was just written, whose footer may be past the limit for reading. */
export function rowsWrittenTo(source: ByteSource): number | undefined {
  const length = Buffer.from(source.read(source.size - 8, 4)).readUInt32LE();
  return rowsClaimedBy(source.read(source.size - 8 - length, length));
}
