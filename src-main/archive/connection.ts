import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { getOrAdd } from '../common/collections.ts';
import { attempt } from '../common/errors.ts';
import { exists, isEditable } from './disk.ts';
import { explain, explaining } from './failures.ts';
import { ScratchFolder } from './scratch.ts';
import { beginUse, IN_MEMORY, SIDECAR_SUFFIXES } from './sidecars.ts';
import { system } from './system.ts';

/** `immutable` takes no lock and ignores any `-wal`, so it is right only while nothing writes. */
export type Mode = 'read' | 'immutable' | 'write' | 'create';

type Parameter = bigint | number | string | Uint8Array | null;

const SMALL_CACHE = 'cache_size = -2000';

/** A SQLite connection whose integers are `bigint`, and whose errors name the file that the user knows. */
export class Connection implements Disposable {
  readonly name: string;
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement<Parameter[]>>();
  readonly #plucking = new Map<string, Database.Statement<Parameter[]>>();

  /** What must outlast the connection. */
  readonly #held: Disposable[] = [];

  /** `place` is an absolute path, or an image to copy. `name` is what messages call it. */
  constructor(place: string | Buffer, name: string, mode: Mode, busyMilliseconds = 5000) {
    this.name = name;
    try {
      this.#db = this.#open(place, mode, busyMilliseconds).defaultSafeIntegers(true);
    } catch (error) {
      this.#release();
      throw explain(error, name);
    }
  }

  /** False after SQLite has rolled a transaction back by itself, as it does on a full disk. */
  get inTransaction(): boolean {
    return this.#db.inTransaction;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return explaining(this.name, () => this.#prepare(sql).all(...parameters) as Row[]);
  }

  /** The first column of the first row. */
  value(sql: string, ...parameters: Parameter[]): unknown {
    return explaining(this.name, () =>
      getOrAdd(this.#plucking, sql, () => this.#db.prepare<Parameter[]>(sql).pluck()).get(...parameters),
    );
  }

  /** The connection can write nothing until the iteration ends. */
  *each<Row>(sql: string, ...parameters: Parameter[]): Generator<Row> {
    try {
      yield* this.#prepare(sql).iterate(...parameters) as Iterable<Row>;
    } catch (error) {
      throw explain(error, this.name);
    }
  }

  /** Returns how many rows it changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return explaining(this.name, () => this.#prepare(sql).run(...parameters).changes);
  }

  exec(sql: string): void {
    explaining(this.name, () => this.#db.exec(sql));
  }

  pragma(setting: string): unknown {
    return explaining(this.name, () => this.#db.pragma(setting, { simple: true }));
  }

  /** For a file that nobody sees until it is whole. better-sqlite3 ignores this setting outside its unsafe mode. */
  dropJournal(): void {
    this.#db.unsafeMode(true);
    this.pragma('journal_mode = OFF');
    this.#db.unsafeMode(false);
  }

  /** Returns whether it could. */
  attachImmutable(path: string, name: string): boolean {
    if (!takesUris()) return false;
    this.exec('PRAGMA trusted_schema = OFF');
    this.run(`ATTACH ? AS ${name}`, `${uriOf(path)}?immutable=1&mode=ro`);
    this.pragma(`${name}.${SMALL_CACHE}`);
    return true;
  }

  /** Where most pages are touched once, reusing 2 MB of buffers is quicker than filling better-sqlite3's 16 MB. */
  shrinkCache(): void {
    this.pragma(SMALL_CACHE);
  }

  /** Copies every page that this connection sees. Errors are the destination's, so the caller explains them. */
  async backUp(destination: string, onStep: (fraction: number) => void): Promise<void> {
    const PAGES_PER_STEP = 2048;
    await this.#db.backup(system.sqlitePath(destination), {
      progress: ({ totalPages, remainingPages }) => {
        onStep(1 - remainingPages / totalPages);
        return PAGES_PER_STEP;
      },
    });
  }

  serialize(): Uint8Array {
    return explaining(this.name, () => this.#db.serialize());
  }

  /** Also rolls back a transaction that is still open. */
  close(): void {
    this.#db.close();
    this.#release();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #open(place: string | Buffer, mode: Mode, timeout: number): Database.Database {
    const options = { readonly: mode === 'read' || mode === 'immutable', fileMustExist: mode !== 'create', timeout };
    if (typeof place !== 'string') return new Database(place, options);
    if (place === IN_MEMORY) return new Database(':memory:', options);
    if (mode === 'immutable')
      return takesUris()
        ? new Database(`${uriOf(place)}?immutable=1`, options)
        : this.#openAsIfImmutable(place, timeout);
    const use = beginUse(place);
    if (use) this.#held.push(use);
    // better-sqlite3 trims spaces off a plain path.
    return new Database(place.trim() === place ? system.sqlitePath(place) : uriOf(place), options);
  }

  /** A writable connection removes the companion files that it makes. Beside others it would not do, so it gets a copy. */
  #openAsIfImmutable(path: string, timeout: number): Database.Database {
    let place = path;
    if (!isEditable(path) || SIDECAR_SUFFIXES.some((suffix) => exists(path + suffix))) {
      const folder = new ScratchFolder();
      this.#held.push(folder);
      place = join(folder.path, 'archive');
      system.copyLocked(path, place);
      chmodSync(place, 0o600);
    }
    return this.#open(place, 'write', timeout).exec('PRAGMA query_only = ON');
  }

  #release(): void {
    for (const held of this.#held.splice(0).reverse()) held[Symbol.dispose]();
  }

  #prepare(sql: string): Database.Statement<Parameter[]> {
    return getOrAdd(this.#statements, sql, () => this.#db.prepare<Parameter[]>(sql));
  }
}

let hasUris: boolean | undefined;

/** They are off for good in a program that used better-sqlite3 before it imported Cambium. */
const takesUris = (): boolean =>
  (hasUris ??= attempt(() => new Database('file::memory:', { readonly: true }).close()) !== undefined);

/** SQLite decodes this to the very path, whether that has a drive, a share or a prefix for long paths. */
const uriOf = (path: string): string => `file:${encodeURIComponent(system.sqlitePath(path).toWellFormed())}`;
