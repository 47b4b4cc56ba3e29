// Writes points to Parquet files of `series`, `time` and `value`, which DuckDB reads without holding them in memory.

import { Batch, Column, type DataType, field, float64, int64 } from '@uwdata/flechette';
import { encode } from '../../parquet/codec.ts';
import { type ColumnData, tableOf } from '../../parquet/columns.ts';
import type { Workbench } from './workbench.ts';

const FILE_ROWS = 2 ** 18;
/** Of a point that only fills a file. It joins with no series. */
const NO_SERIES = -1;

export class PointFiles {
  readonly #workbench: Workbench;
  readonly #paths: string[] = [];
  readonly #series = new BigInt64Array(FILE_ROWS);
  readonly #times = new BigInt64Array(FILE_ROWS);
  readonly #values = new Float64Array(FILE_ROWS);
  #rows = 0;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  add(series: number, times: BigInt64Array, values: Float64Array): void {
    for (let start = 0; start < times.length;) {
      if (this.#rows === FILE_ROWS) this.#write();
      const end = Math.min(times.length, start + FILE_ROWS - this.#rows);
      this.#series.fill(BigInt(series), this.#rows, this.#rows + end - start);
      this.#times.set(times.subarray(start, end), this.#rows);
      this.#values.set(values.subarray(start, end), this.#rows);
      this.#rows += end - start;
      start = end;
    }
  }

  /** There is always a file, so that a table without rows has its columns. */
  finish(): string[] {
    if (this.#rows === 0) this.add(NO_SERIES, new BigInt64Array(1), new Float64Array(1));
    this.#write();
    return this.#paths;
  }

  #write(): void {
    const length = this.#rows;
    const column = (name: string, type: DataType, all: BigInt64Array | Float64Array): ColumnData => ({
      field: field(name, type, false),
      values: new Column([
        new Batch({ type, length, nullCount: 0, validity: new Uint8Array(), values: all.subarray(0, length) }),
      ]),
    });
    const columns = [
      column('series', int64(), this.#series),
      column('time', int64(), this.#times),
      column('value', float64(), this.#values),
    ];
    this.#paths.push(this.#workbench.add(encode(tableOf(columns, length))));
    this.#rows = 0;
  }
}
