// A DuckDB that loads no extension. Its add-on is large, so it is loaded on first use.

import type * as Api from '@duckdb/node-api';

const NO_EXTENSIONS = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  allow_community_extensions: 'false',
  allow_persistent_secrets: 'false',
};

const POLL_MILLISECONDS = 50;

export class DuckDb implements Disposable {
  readonly api: typeof Api;
  readonly connection: Api.DuckDBConnection;
  readonly #instance: Api.DuckDBInstance;

  private constructor(api: typeof Api, instance: Api.DuckDBInstance, connection: Api.DuckDBConnection) {
    this.api = api;
    this.#instance = instance;
    this.connection = connection;
  }

  static async open(file: string, settings: Record<string, string>): Promise<DuckDb> {
    const api = await import('@duckdb/node-api');
    const instance = await api.DuckDBInstance.create(file, { ...NO_EXTENSIONS, ...settings });
    const connection = await instance.connect();
    await connection.run("SET TimeZone = 'UTC'");
    return new DuckDb(api, instance, connection);
  }

  /** Another connection to the same database. */
  async connect(): Promise<Disposable & { connection: Api.DuckDBConnection }> {
    const connection = await this.#instance.connect();
    return { connection, [Symbol.dispose]: () => connection.closeSync() };
  }

  /** Calls `poll` while `work` runs. If that throws, the query is interrupted, and its error is the outcome. */
  async interruptibly<Value>(poll: () => void, work: () => Promise<Value>): Promise<Value> {
    const timer = setInterval(() => {
      try {
        poll();
      } catch {
        this.connection.interrupt();
      }
    }, POLL_MILLISECONDS);
    try {
      return await work();
    } finally {
      clearInterval(timer);
      poll();
    }
  }

  [Symbol.dispose](): void {
    this.connection.closeSync();
    this.#instance.closeSync();
  }
}
