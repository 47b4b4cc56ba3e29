import { type Batch, Column, Table } from '@uwdata/flechette';
import { sum } from '../common/collections.ts';
import { BATCH_BYTES, encode } from './codec.ts';
import { hasDictionary } from './columns.ts';
import { ParquetJoiner } from './join.ts';

/** What one column of one batch costs besides its values. It bounds a row group made of tiny batches. */
const BATCH_OVERHEAD_BYTES = 512;

/** Writes any number of tables with equal fields as one Parquet file, holding one row group in memory. */
export class ParquetWriter {
  readonly #joiner: ParquetJoiner;
  readonly #keys: ReadonlyMap<string, string>;
  #pending: Table[] = [];
  #pendingBytes = 0;

  constructor(write: (bytes: Uint8Array) => void, keys: ReadonlyMap<string, string>) {
    this.#joiner = new ParquetJoiner(write);
    this.#keys = keys;
  }

  add(table: Table): void {
    const bytes = sum(table.children, ({ data }) => sum(data, bytesOf));
    if (this.#pendingBytes + bytes > BATCH_BYTES) this.#flush();
    this.#pending.push(table);
    this.#pendingBytes += bytes;
    // flechette would write every batch of a column with the first batch's dictionary.
    if (table.schema.fields.some(({ type }) => hasDictionary(type))) this.#flush();
  }

  finish(): void {
    this.#flush();
    this.#joiner.finish();
  }

  #flush(): void {
    const [first] = this.#pending;
    if (!first) return;
    const columns = first.schema.fields.map(
      ({ type }, index) =>
        new Column(
          this.#pending.flatMap((table) => table.getChildAt(index).data),
          type,
        ),
    );
    this.#pending = [];
    this.#pendingBytes = 0;
    this.#joiner.add(encode(new Table(first.schema, columns), this.#keys));
  }
}

function bytesOf(batch: Batch<unknown>): number {
  // flechette declares these as always present, but each type has only some of them.
  const { values, offsets, children } = batch as Partial<Batch<unknown>>;
  return BATCH_OVERHEAD_BYTES + (values?.byteLength ?? 0) + (offsets?.byteLength ?? 0) + sum(children ?? [], bytesOf);
}
