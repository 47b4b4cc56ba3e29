// Reads a table's files into DuckDB, typed and timed. Where a value does not fit its column's type, they are read again.

import { basename } from 'node:path';
import type { DuckDBValue } from '@duckdb/node-api';
import { getOrAdd, sum } from '../../common/collections.ts';
import type { DuckDb } from '../../queries/sql/duckdb.ts';
import type { Importing } from '../importing.ts';
import { isMarkerSql } from './csv-values.ts';
import { allowFor, explainingDuck } from './duck.ts';
import type { Column, RowFile, Rows } from './row-file.ts';
import { type TableColumns, uniteColumns } from './table-columns.ts';
import type { TimeColumn } from './time-column.ts';
import { timeSql } from './time-sql.ts';

/** How many of each column's misfits one reading of a file collects. */
const MISFITS_TAKEN = 50;

/** Planning a statement takes longer than reading a small file, so this many such files share one. */
const [BATCH_FILES, SMALL_BYTES] = [50, 2 ** 18];

interface Batch {
  /** A statement that lacks only its rows, and the bracket after them. */
  select: string;
  places: number[];
}

export interface KeyedFile {
  file: RowFile;
  rows: Rows;
  time: TimeColumn;
  by: string[];
}

/**
 * Its DuckDB table has a row's `file`, `line` and `ts`; its time as text in `unread`, where SQL could not read it; its
 * entity in `k0`, `k1` and so on; and its values in `v0`, `v1` and so on.
 */
export class Staging {
  readonly files: readonly KeyedFile[];
  readonly keys: string[];
  /** Undefined where `v0` is the row as a JSON object. */
  columns: Column[] | undefined;
  readonly duck: DuckDb;
  readonly table: string;
  readonly #importing: Importing;
  /** The id of each file's first row. */
  #starts: number[] = [];
  #checked: Column[][] = [];

  constructor(files: readonly KeyedFile[], duck: DuckDb, table: string, importing: Importing) {
    [this.files, this.duck, this.table, this.#importing] = [files, duck, table, importing];
    this.keys = Array.from(
      { length: files.reduce((most, { by }) => Math.max(most, by.length), 0) },
      (_, at) => `k${at}`,
    );
  }

  async query(sql: string, path = this.files[0]?.file.path ?? ''): Promise<DuckDBValue[][]> {
    const { duck } = this;
    const run = async (): Promise<DuckDBValue[][]> => (await duck.connection.runAndReadAll(sql)).getRows();
    return explainingDuck(path, () => duck.interruptibly(this.#importing.throwIfCancelled, run));
  }

  async load(): Promise<void> {
    const united = uniteColumns(this.files.map(({ rows }) => rows.values()));
    [this.columns, this.#checked, this.#starts] = [united.united, united.checked, []];
    const values = this.columns?.map(({ type }, place) => `v${place} ${type}`) ?? ['v0 VARCHAR'];
    await this.reserveMemory();
    await this.query(`CREATE OR REPLACE TABLE ${this.table} (file INTEGER, line BIGINT, ts BIGINT, unread VARCHAR,
      misfits VARCHAR[], ${[...this.keys.map((key) => `${key} VARCHAR`), ...values].join()})`);
    let count = 0;
    for (const batch of this.#batches(united)) {
      const [place = 0] = batch.places;
      const name = basename(this.files[place]?.file.path ?? '');
      this.#importing.step(`Typing the rows of ${name}`, this.files.length > 1 ? place / this.files.length : undefined);
      for (const added of await this.#insert(batch, count)) {
        this.#starts.push(count);
        count += added;
      }
    }
  }

  #batches(columns: TableColumns): Batch[] {
    const batches: Batch[] = [];
    let open: Batch | undefined;
    for (const [place, keyed] of this.files.entries()) {
      const select = this.#select(keyed, place, columns);
      // A union would bring the types of Parquet files together in DuckDB's own way.
      const isSmall = keyed.rows.bytes < SMALL_BYTES && keyed.file.format === 'csv';
      if (isSmall && open && open.places.length < BATCH_FILES && open.select === select) {
        open.places.push(place);
        continue;
      }
      batches.push({ select, places: [place] });
      open = isSmall ? batches.at(-1) : undefined;
    }
    return batches;
  }

  /** Returns how many rows each file added. `first` is the id that the first of them gets. */
  async #insert({ select, places }: Batch, first: number): Promise<number[]> {
    const parts = places.map((place) => `SELECT ${place} AS place, * FROM ${this.files[place]?.rows.from}`);
    const [[added] = []] = await this.query(
      `INSERT INTO ${this.table} ${select} (${parts.join(' UNION ALL BY NAME ')}))`,
      this.files[places[0] ?? 0]?.file.path,
    );
    if (places.length === 1) return [Number(added)];
    const counts = await this.query(`SELECT file, count(*) FROM ${this.table} WHERE rowid >= ${first} GROUP BY file`);
    return places.map((place) => Number(counts.find(([file]) => file === place)?.[1] ?? 0));
  }

  reserveMemory(): Promise<void> {
    const sizes = this.files.map(
      ({ file: { sample } }) => sum(sample, (row) => sum(row, (cell) => cell?.length ?? 0)) / (sample.length || 1),
    );
    const rowBytes = sizes.reduce((most, size) => Math.max(most, size), 0);
    return allowFor(this.duck, this.columns?.length ?? 1, rowBytes);
  }

  /** Tells each file of its misfits among `rows`, and returns whether there were any. */
  async widen(rows: string): Promise<boolean> {
    const found = await this.query(`
      SELECT file, place, unnest(list_distinct(min_by(text, id, ${MISFITS_TAKEN})))
      FROM (SELECT file, id, generate_subscripts(misfits, 1) AS place, unnest(misfits) AS text
            FROM ${rows} WHERE misfits IS NOT NULL AND ts IS NOT NULL)
      WHERE NOT ${isMarkerSql('text')} GROUP BY file, place ORDER BY ALL`);
    for (const [file, own] of Map.groupBy(found, ([place]) => Number(place))) {
      const misfits = new Map<string, string[]>();
      for (const [, place, text] of own)
        getOrAdd(misfits, this.#checked[file]?.[Number(place) - 1]?.name ?? '', () => []).push(String(text));
      this.files[file]?.rows.widen?.(misfits);
    }
    return found.length > 0;
  }

  lineOf(file: number, id: bigint, line: bigint | null): number {
    return Number(line ?? Number(id) - (this.#starts[file] ?? 0) + Number(this.files[file]?.rows.line));
  }

  #select({ rows, time, by }: KeyedFile, place: number, { united, files, checked }: TableColumns): string {
    const [own = '', watched = []] = [files[place], checked[place]];
    const names = new Map(watched.map((column, index) => [column, `w${index}`]));
    const values =
      typeof own === 'string'
        ? [own]
        : own.map((column, index) => {
            const value = column ? (names.get(column) ?? column.value) : 'NULL';
            return `${column?.isEmpty ? 'TRY_CAST' : 'CAST'}(${value} AS ${united?.[index]?.type})`;
          });
    const misfits = watched.map(({ given }, index) => `CASE WHEN w${index} IS NULL THEN ${given} END`);
    const { text, ts } = timeSql(time, rows);
    return `SELECT place, ${typeof rows.line === 'string' ? rows.line : 'NULL'}, ts, CASE WHEN ts IS NULL THEN ${text} END,
        ${misfits.length > 0 ? `CASE WHEN coalesce(${misfits.join()}) IS NOT NULL THEN [${misfits.join()}] END` : 'NULL'},
        ${[...this.keys.map((_, at) => (by[at] === undefined ? 'NULL' : `coalesce(${rows.textOf(by[at])}, '')`)), ...values].join()}
      FROM (SELECT *, ${[`${ts} AS ts`, ...watched.map(({ value }, index) => `${value} AS w${index}`)].join()} FROM`;
  }
}
