// A DuckDB in memory that can read one folder and do nothing else. Its add-on is large, so it is loaded on first use.

import { join } from 'node:path';
import type * as DuckDb from '@duckdb/node-api';
import { cellJson, jsonList, jsonObject } from '../../common/cell-text.ts';
import { CambiumError, messageOf } from '../../common/errors.ts';
import type { Cell, SqlResult } from '../../contract/tables.ts';

const SETTINGS = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  allow_community_extensions: 'false',
  allow_persistent_secrets: 'false',
  memory_limit: '512MB',
  max_temp_directory_size: '4GB',
};

const POLL_MILLISECONDS = 50;

export class Database implements Disposable {
  readonly #duckDb: typeof DuckDb;
  readonly #instance: DuckDb.DuckDBInstance;
  readonly #connection: DuckDb.DuckDBConnection;

  private constructor(duckDb: typeof DuckDb, instance: DuckDb.DuckDBInstance, connection: DuckDb.DuckDBConnection) {
    this.#duckDb = duckDb;
    this.#instance = instance;
    this.#connection = connection;
  }

  static async open(folder: string): Promise<Database> {
    const duckDb = await import('@duckdb/node-api');
    const instance = await duckDb.DuckDBInstance.create(':memory:', {
      ...SETTINGS,
      temp_directory: join(folder, 'spill'),
    });
    const connection = await instance.connect();
    await connection.run(`
      CREATE SCHEMA cambium; CREATE SCHEMA labels; SET search_path = 'main,cambium'; SET TimeZone = 'UTC';
      SET allowed_directories = ['${folder.replaceAll("'", "''")}']; SET enable_external_access = false; SET lock_configuration = true`);
    return new Database(duckDb, instance, connection);
  }

  /** A test of whether the query may read a table. It needs no catalog, so it works before the tables exist. */
  async namesTable(query: string): Promise<(name: string) => boolean> {
    const [[tree] = []] = (
      await this.#connection.runAndReadAll('SELECT json_serialize_sql($1::VARCHAR)', [query])
    ).getRows();
    const names = new Set<string>();
    const { error } = JSON.parse(String(tree), (key, value: unknown) => {
      if (key === 'table_name' && typeof value === 'string') names.add(value.toLowerCase());
      return value;
    }) as { error: boolean };
    // DuckDB gives the tree only of a plain SELECT.
    return (name) =>
      error ? query.toLowerCase().includes(name.toLowerCase().replaceAll('"', '""')) : names.has(name.toLowerCase());
  }

  async define(statements: readonly string[]): Promise<void> {
    for (const statement of statements) await this.#connection.run(statement);
  }

  /** `take` gets the rows in batches, and returns whether it wants more. `poll` may throw to cancel. */
  async query(
    sql: string,
    poll: () => void,
    take: (columns: SqlResult['columns'], rows: Cell[][]) => boolean,
  ): Promise<void> {
    let cancelled: unknown;
    const timer = setInterval(() => {
      try {
        poll();
      } catch (error) {
        cancelled = error;
        this.#connection.interrupt();
      }
    }, POLL_MILLISECONDS);
    try {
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
      poll();
    } catch (error) {
      if (cancelled instanceof CambiumError) throw cancelled;
      throw error instanceof CambiumError
        ? error
        : new CambiumError('query', messageOf(error).replace(/^Failed to [a-z ]+: /, ''), { cause: error });
    } finally {
      clearInterval(timer);
    }
  }

  [Symbol.dispose](): void {
    this.#connection.closeSync();
    this.#instance.closeSync();
  }

  async #prepare(sql: string): Promise<DuckDb.DuckDBPreparedStatement> {
    const statements = await this.#connection.extractStatements(sql);
    const statement = statements.count === 1 ? await statements.prepare(0) : undefined;
    if (statement?.statementType === this.#duckDb.StatementType.SELECT) return statement;
    throw new CambiumError('query', 'Give one query, such as a SELECT, which only reads. A PIVOT needs its IN list.');
  }

  #cellOf(value: DuckDb.DuckDBValue): Cell {
    if (value === null || typeof value !== 'object') return value;
    const { DuckDBArrayValue, DuckDBDecimalValue, DuckDBListValue, DuckDBMapValue, DuckDBStructValue } = this.#duckDb;
    if (value instanceof DuckDBListValue || value instanceof DuckDBArrayValue)
      return jsonList(value.items.map((item) => cellJson(this.#cellOf(item))));
    if (value instanceof DuckDBStructValue)
      return jsonObject(Object.entries(value.entries).map(([name, item]) => [name, this.#cellOf(item)]));
    if (value instanceof DuckDBMapValue)
      return jsonObject(value.entries.map((entry) => [String(entry.key), this.#cellOf(entry.value)]));
    return value instanceof DuckDBDecimalValue ? { json: value.toString() } : value.toString();
  }
}
