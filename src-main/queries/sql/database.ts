// A DuckDB in memory that can read one folder and do nothing else.

import { join } from 'node:path';
import type * as Api from '@duckdb/node-api';
import { cellJson, jsonList, jsonObject } from '../../common/cell-text.ts';
import { MINUTE } from '../../common/duration.ts';
import { attempt, CambiumError, messageOf } from '../../common/errors.ts';
import { literal } from '../../common/sql-text.ts';
import type { TimeZone } from '../../common/time-zone.ts';
import type { Cell, SqlResult } from '../../contract/tables.ts';
import { DuckDb } from './duckdb.ts';

export class Database implements Disposable {
  readonly #duckDb: DuckDb;
  readonly #zone: TimeZone | undefined;

  private constructor(duckDb: DuckDb, zone: TimeZone | undefined) {
    this.#duckDb = duckDb;
    this.#zone = zone;
  }

  /** `tz` is only for printing. DuckDB stays in UTC, or it would take the tables' times for local ones. */
  static async open(folder: string, tz = 'UTC'): Promise<Database> {
    const zone = tz === 'UTC' ? undefined : new (await import('../../common/time-zone.ts')).TimeZone(tz);
    const settings = { memory_limit: '512MB', max_temp_directory_size: '4GB', temp_directory: join(folder, 'spill') };
    const duckDb = await DuckDb.open(':memory:', settings);
    await duckDb.connection.run(`
      CREATE SCHEMA cambium; CREATE SCHEMA labels; SET search_path = 'main,cambium';
      SET allowed_directories = [${literal(folder)}]; SET enable_external_access = false; SET lock_configuration = true`);
    return new Database(duckDb, zone);
  }

  /** Of the first column and row. */
  async value(sql: string, parameter?: string): Promise<Api.DuckDBValue | undefined> {
    const result = await this.#duckDb.connection.runAndReadAll(sql, parameter === undefined ? [] : [parameter]);
    return result.getRows()[0]?.[0];
  }

  async define(statements: readonly string[]): Promise<void> {
    for (const statement of statements) await this.#duckDb.connection.run(statement);
  }

  /** For a statement that takes long. `poll` may throw to cancel. */
  run(statement: string, poll: () => void): Promise<void> {
    return this.#watching(poll, () => this.define([statement]));
  }

  /** `take` gets the rows in batches, and returns whether it wants more. `poll` may throw to cancel. */
  async query(
    sql: string,
    poll: () => void,
    take: (columns: SqlResult['columns'], rows: Cell[][]) => boolean,
  ): Promise<void> {
    const run = async (): Promise<void> => {
      const result = await (await this.#prepare(sql)).stream();
      const columns = result
        .deduplicatedColumnNames()
        .map((name, index) => ({ name, type: result.columnType(index).toString() }));
      let wantsMore = take(columns, []);
      for await (const rows of result.yieldRows()) {
        wantsMore &&= take(
          columns,
          rows.map((row) => row.map((value) => this.#cellOf(value))),
        );
        if (!wantsMore) break;
      }
    };
    await this.#watching(poll, run);
  }

  [Symbol.dispose](): void {
    this.#duckDb[Symbol.dispose]();
  }

  async #watching(poll: () => void, work: () => Promise<void>): Promise<void> {
    try {
      await this.#duckDb.interruptibly(poll, work);
    } catch (error) {
      throw error instanceof CambiumError
        ? error
        : new CambiumError(
            'query',
            messageOf(error)
              .replace(/^Failed to [a-z ]+: /, '')
              .replaceAll('\t', '  '),
            { cause: error },
          );
    }
  }

  async #prepare(sql: string): Promise<Api.DuckDBPreparedStatement> {
    const statements = await this.#duckDb.connection.extractStatements(sql);
    const statement = statements.count === 1 ? await statements.prepare(0) : undefined;
    if (statement?.statementType === this.#duckDb.api.StatementType.SELECT) return statement;
    throw new CambiumError('query', 'Give one query, such as a SELECT, which only reads. A PIVOT needs its IN list.');
  }

  #cellOf(value: Api.DuckDBValue): Cell {
    if (value === null || typeof value !== 'object') return value;
    const { DuckDBArrayValue, DuckDBDecimalValue, DuckDBListValue, DuckDBMapValue, DuckDBStructValue } =
      this.#duckDb.api;
    if (value instanceof DuckDBListValue || value instanceof DuckDBArrayValue)
      return jsonList(value.items.map((item) => cellJson(this.#cellOf(item))));
    if (value instanceof DuckDBStructValue)
      return jsonObject(Object.entries(value.entries).map(([name, item]) => [name, this.#cellOf(item)]));
    if (value instanceof DuckDBMapValue)
      return jsonObject(value.entries.map((entry) => [this.#textOf(entry.key), this.#cellOf(entry.value)]));
    return value instanceof DuckDBDecimalValue ? { json: value.toString() } : this.#textOf(value);
  }

  #textOf(value: Api.DuckDBValue): string {
    const { DuckDBTimestampTZValue } = this.#duckDb.api;
    const time = value instanceof DuckDBTimestampTZValue ? value.micros * 1000n : undefined;
    // The library prints with this one offset, which starts as the machine's. A zone knows none for infinity.
    const offset = this.#zone && time !== undefined && attempt(() => (this.#zone?.localOf(time) ?? time) - time);
    DuckDBTimestampTZValue.timezoneOffsetInMinutes = offset ? Number(offset / MINUTE) : 0;
    return String(value);
  }
}
