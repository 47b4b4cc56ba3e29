// Sorts more rows than fit in memory. SQLite's sorter keeps to its cache at any size, where DuckDB's grows with the rows.

import { join } from 'node:path';
import { Connection } from '../../archive/connection.ts';

const CACHE_KIB = 48_000;

/** Running a statement costs about as much as storing a row. */
const ROWS_PER_INSERT = 100;
const insertOf = (rows: number): string => `INSERT INTO arrivals VALUES ${Array(rows).fill('(?, ?, ?)').join()}`;
const INSERT_ROWS = insertOf(ROWS_PER_INSERT);

export class Sorter implements Disposable {
  readonly #db: Connection;
  readonly #waiting: (number | bigint | string)[] = [];

  constructor(folder: string) {
    this.#db = new Connection(join(folder, 'rows'), 'the temporary files for sorting', 'create');
    this.#db.dropJournal();
    this.#db.exec(`
      PRAGMA page_size = 65536; PRAGMA synchronous = OFF; PRAGMA cache_size = -${CACHE_KIB}; PRAGMA threads = 1; PRAGMA temp_store = FILE;
      CREATE TABLE arrivals (stream INTEGER, ts INTEGER, object TEXT); BEGIN`);
  }

  add(stream: number, ts: bigint, object: string): void {
    if (this.#waiting.push(stream, ts, object) === 3 * ROWS_PER_INSERT)
      this.#db.run(INSERT_ROWS, ...this.#waiting.splice(0));
  }

  /** By stream and time, and then as they came. */
  sorted(): Iterable<{ stream: bigint; ts: bigint; object: string }> {
    if (this.#waiting.length > 0) this.#db.run(insertOf(this.#waiting.length / 3), ...this.#waiting.splice(0));
    this.#db.exec('COMMIT');
    return this.#db.each('SELECT stream, ts, object FROM arrivals ORDER BY stream, ts, rowid');
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}
