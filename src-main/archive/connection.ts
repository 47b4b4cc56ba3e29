import { pathToFileURL } from 'node:url';
import Database from 'better-sqlite3';
import { getOrAdd } from '../common/collections.ts';
import { explain, explaining } from './failures.ts';
import { IN_MEMORY } from './sidecars.ts';

/** `immutable` takes no lock and ignores any `-wal`, so it is right only while nothing writes. */
export type Mode = 'read' | 'immutable' | 'write' | 'create';

type Parameter = bigint | number | string | Uint8Array | null;

/** A SQLite connection whose integers are `bigint`, and whose errors name the file that the user knows. */
export class Connection implements Disposable {
  readonly name: string;
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement<Parameter[]>>();
  readonly #plucking = new Map<string, Database.Statement<Parameter[]>>();

  /** `place` is an absolute path, or an image to copy. `name` is what messages call it. */
  constructor(place: string | Buffer, name: string, mode: Mode, busyMilliseconds = 5000) {
    this.name = name;
    this.#db = explaining(name, () => {
      const readonly = mode === 'read' || mode === 'immutable';
      return new Database(typeof place === 'string' ? addressOf(place, mode) : place, {
        readonly,
        fileMustExist: mode !== 'create',
        timeout: busyMilliseconds,
      });
    });
    this.#db.defaultSafeIntegers(true);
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

  /** Where most pages are touched once, reusing 2 MB of buffers is quicker than filling better-sqlite3's 16 MB. */
  shrinkCache(): void {
    this.pragma('cache_size = -2000');
  }

  /** Copies every page that this connection sees. Errors are the destination's, so the caller explains them. */
  async backUp(destination: string, onStep: (fraction: number) => void): Promise<void> {
    const PAGES_PER_STEP = 2048;
    await this.#db.backup(destination, {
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
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #prepare(sql: string): Database.Statement<Parameter[]> {
    return getOrAdd(this.#statements, sql, () => this.#db.prepare<Parameter[]>(sql));
  }
}

function addressOf(path: string, mode: Mode): string {
  if (path === IN_MEMORY) return ':memory:';
  if (mode === 'immutable') return `${uriOf(path)}?immutable=1`;
  // better-sqlite3 trims spaces off a plain path.
  return path.trim() === path ? path : uriOf(path);
}

/** SQLite takes no host, so that of a Windows share goes into the path. */
function uriOf(path: string): string {
  const { href, host, pathname } = pathToFileURL(path);
  return host ? `file:////${host}${pathname}` : href;
}
