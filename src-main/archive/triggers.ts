// An archive is untrusted, so its triggers must not run. better-sqlite3 cannot switch them off. Instead each write
// transaction drops them first and restores them last, and nobody else sees them gone.

import type { Connection } from './connection.ts';

export class Triggers {
  readonly #db: Connection;
  readonly #all: { name: string; sql: string }[];

  constructor(db: Connection) {
    this.#db = db;
    this.#all = db.all("SELECT name, sql FROM sqlite_schema WHERE lower(type) = 'trigger'");
  }

  suspend(): void {
    for (const { name } of this.#all) this.#db.run(`DROP TRIGGER IF EXISTS "${name.replaceAll('"', '""')}"`);
  }

  /** `run` takes one statement only, and SQLite has checked that this one makes the trigger. */
  restore(): void {
    for (const { sql } of this.#all) this.#db.run(sql);
  }
}
