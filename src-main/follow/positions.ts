// Where consumers stand, and which worker has which stream. It lives in the user's folder: consuming is only reading.

import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Connection } from '../archive/connection.ts';
import { exists } from '../archive/disk.ts';
import { codeOf, explaining } from '../archive/failures.ts';
import { IN_MEMORY, revisionOf } from '../archive/sidecars.ts';
import { home } from '../archive/user-folders.ts';
import { CambiumError } from '../common/errors.ts';
import { ALL_TIME, earlier } from '../common/span.ts';
import type { Missed, Track } from '../contract/following.ts';
import type { StreamRows } from '../contract/reports.ts';

const FILE = join(home, 'consumers.sqlite');

/** Each takes the file from the version that is its index to the next. */
const MIGRATIONS = [
  `
  CREATE TABLE followed (
    name TEXT, identity TEXT, floor INTEGER NOT NULL, streams TEXT NOT NULL, PRIMARY KEY (identity, name)
  );
  CREATE TABLE positions (
    name TEXT, identity TEXT, stream TEXT, position INTEGER NOT NULL, owner TEXT, generation INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (identity, name, stream)
  );
  CREATE TABLE workers (
    owner TEXT PRIMARY KEY, name TEXT NOT NULL, team TEXT NOT NULL, identities TEXT NOT NULL, host TEXT NOT NULL, pid INTEGER NOT NULL,
    expires INTEGER NOT NULL
  );
  `,
  `ALTER TABLE positions ADD COLUMN final_to INTEGER;
  ALTER TABLE positions ADD COLUMN began INTEGER;
  UPDATE positions SET final_to = position;
  CREATE TABLE delivered (name TEXT, identity TEXT, stream TEXT, ts INTEGER, PRIMARY KEY (identity, name, stream, ts)) WITHOUT ROWID;
  CREATE TABLE notices (
    name TEXT, identity TEXT, stream TEXT, source TEXT, source_name TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL
  );`,
];

const OF_TRACK = 'name = ? AND identity = ? AND stream = ?';

/** Where a consumer stands in one stream. */
export interface Place {
  /** Every row before this is acknowledged, unless it was written after the position had passed. */
  position: bigint;
  /** Every row before this is acknowledged, and none can be appended. Of later ones, those that are have their times stored. */
  finalTo: bigint;
}

/** One consumer's record of one source. */
export interface Followed {
  name: string;
  /** A stream that has no position yet starts here, if it matches one of `streams`, or there is none. */
  floor: bigint;
  streams: string[];
  /** `began` is the row that was the oldest when the consumer started from the earliest. */
  positions: Map<string, Place & { began: bigint | null }>;
}

export interface Worker {
  name: string;
  owner: string;
  /** Workers of one team want the same streams, and so share them out. */
  team: string;
  /** The sources that it follows. */
  identities: readonly string[];
}

/** It counts for as long as nobody has claimed the stream since, whatever the clock says. */
export interface Lease extends Track {
  name: string;
  owner: string;
  generation: bigint;
}

const storable = (time: bigint): bigint => earlier(time, ALL_TIME.to - 1n);

export class Positions implements Disposable {
  readonly #db: Connection;

  constructor(place: 'stored' | 'in memory' = 'stored') {
    if (place === 'stored') explaining(home, () => mkdirSync(home, { recursive: true }));
    this.#db = new Connection(place === 'stored' ? FILE : IN_MEMORY, FILE, 'create');
    try {
      // A position that a power cut takes back only makes rows come again.
      this.#db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
      this.transact(() => {
        const version = Number(this.#db.pragma('user_version'));
        if (version > MIGRATIONS.length)
          throw new CambiumError('unsupported', `${FILE} is from a later release of Cambium.`);
        if (version < MIGRATIONS.length)
          this.#db.exec(`${MIGRATIONS.slice(version).join('')} PRAGMA user_version = ${MIGRATIONS.length}`);
      });
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  /** Undefined where no consumer has ever run, so that looking creates nothing. */
  static ifAny(): Positions | undefined {
    return exists(FILE) ? new Positions() : undefined;
  }

  /** Differs after any change. Null where no consumer has ever run. */
  static revision(): string | null {
    return exists(FILE) ? revisionOf(FILE) : null;
  }

  transact<Value>(work: () => Value): Value {
    return this.#db.inTransaction ? work() : this.#inNewTransaction(work);
  }

  #inNewTransaction<Value>(work: () => Value): Value {
    this.#db.run('BEGIN IMMEDIATE');
    try {
      const value = work();
      this.#db.run('COMMIT');
      return value;
    } finally {
      if (this.#db.inTransaction) this.#db.run('ROLLBACK');
    }
  }

  followersOf(identity: string): Followed[] {
    const followed = this.#db.all<{ name: string; floor: bigint; streams: string }>(
      'SELECT name, floor, streams FROM followed WHERE identity = ? ORDER BY name',
      identity,
    );
    return followed.map(({ name, floor, streams }) => {
      const sql = 'SELECT stream, position, final_to AS finalTo, began FROM positions WHERE identity = ? AND name = ?';
      const rows = this.#db.all<Place & { stream: string; began: bigint | null }>(sql, identity, name);
      const positions = new Map(rows.map(({ stream, ...place }) => [stream, place]));
      return { name, floor, streams: JSON.parse(streams) as string[], positions };
    });
  }

  follow(name: string, identity: string, floor: bigint, streams: readonly string[]): void {
    const sql = 'INSERT OR REPLACE INTO followed VALUES (?, ?, ?, ?)';
    this.#db.run(sql, name, identity, storable(floor), JSON.stringify(streams));
  }

  /** Moves a position either way, and so takes the stream from any worker that has it. */
  place(name: string, { identity, stream }: Track, { position, finalTo }: Place): void {
    const sql = `INSERT INTO positions (name, identity, stream, position, final_to, began) VALUES (?, ?, ?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET position = excluded.position, final_to = excluded.final_to, began = excluded.began,
                                           owner = NULL, generation = generation + 1`;
    const began = finalTo === ALL_TIME.from ? storable(position) : null;
    this.#db.run(sql, name, identity, stream, storable(position), storable(finalTo), began);
    this.#db.run(`DELETE FROM delivered WHERE ${OF_TRACK}`, name, identity, stream);
    this.#db.run(`DELETE FROM notices WHERE ${OF_TRACK} AND first >= ?`, name, identity, stream, storable(position));
  }

  /** The times of the acknowledged rows from `finalTo` to the position. */
  delivered(name: string, { identity, stream }: Track, { position }: Place): BigInt64Array {
    const sql = `SELECT ts FROM delivered WHERE ${OF_TRACK} AND ts < ?`;
    return BigInt64Array.from(this.#db.all<{ ts: bigint }>(sql, name, identity, stream, position), ({ ts }) => ts);
  }

  /** Of rows that were added where the consumer had finished. */
  addNotice(name: string, identity: string, { stream, source, sourceName, first, last }: StreamRows): void {
    const sql = 'INSERT INTO notices VALUES (?, ?, ?, ?, ?, ?, ?)';
    this.#db.run(sql, name, identity, stream, source, sourceName, first, last);
  }

  /** A notice stays if `report` throws. */
  reportNotices({ name, identity, stream }: Lease, report: (missed: Missed) => void): void {
    const sql = `SELECT rowid AS id, source, source_name AS sourceName, first AS "from", last + 1 AS "to" FROM notices WHERE ${OF_TRACK}`;
    type Notice = Pick<Missed, 'source' | 'sourceName' | 'from' | 'to'> & { id: bigint };
    for (const { id, ...notice } of this.#db.all<Notice>(sql, name, identity, stream)) {
      report({
        ...notice,
        stream,
        reason: 'too-old',
        detail: 'an import or a restore added them behind this consumer',
      });
      this.#db.run('DELETE FROM notices WHERE rowid = ?', id);
    }
  }

  forget(name: string, identity: string): void {
    for (const table of ['followed', 'positions', 'delivered', 'notices'])
      this.#db.run(`DELETE FROM ${table} WHERE name = ? AND identity = ?`, name, identity);
  }

  /** Extends all of a worker's leases. Returns the size of its team. */
  renew({ name, owner, team, identities }: Worker, milliseconds: number): number {
    const sql = 'INSERT OR REPLACE INTO workers VALUES (?, ?, ?, ?, ?, ?, ?)';
    this.#dismissTheDead();
    this.#db.run(
      sql,
      owner,
      name,
      team,
      JSON.stringify(identities),
      hostname(),
      process.pid,
      Date.now() + milliseconds,
    );
    return Number(this.#db.value('SELECT count(*) FROM workers WHERE name = ? AND team = ?', name, team));
  }

  /** Its streams are free from then on. */
  leave({ owner }: Pick<Worker, 'owner'>): void {
    this.#db.run('DELETE FROM workers WHERE owner = ?', owner);
  }

  /** Those that are running and follow the source. */
  workersOn(name: string, identity: string): string[] {
    this.#dismissTheDead();
    const sql = 'SELECT owner FROM workers, json_each(identities) WHERE name = ? AND value = ?';
    return this.#db.all<{ owner: string }>(sql, name, identity).map(({ owner }) => owner);
  }

  /** Undefined while another running worker has the stream. */
  claim({ name, owner }: Pick<Worker, 'name' | 'owner'>, { identity, stream }: Track): (Lease & Place) | undefined {
    const [claimed] = this.#db.all<Place & { generation: bigint }>(
      `UPDATE positions SET owner = ?, generation = generation + 1
       WHERE ${OF_TRACK} AND NOT EXISTS (SELECT 1 FROM workers WHERE owner = positions.owner AND owner <> ?)
       RETURNING generation, position, final_to AS finalTo`,
      ...[owner, name, identity, stream, owner],
    );
    return claimed && { name, owner, identity, stream, ...claimed };
  }

  /** It only moves forward. This and `release` return whether the lease still counted. */
  checkpoint(lease: Lease, { position, finalTo }: Place, acknowledged: readonly bigint[] = []): boolean {
    const track = [lease.name, lease.identity, lease.stream];
    const change = 'position = max(position, ?), final_to = max(final_to, ?)';
    return this.transact(() => {
      if (!this.#fenced(lease, change, storable(position), storable(finalTo))) return false;
      this.#db.run(`DELETE FROM delivered WHERE ${OF_TRACK} AND ts < ?`, ...track, storable(finalTo));
      for (const ts of acknowledged.filter((time) => time >= finalTo))
        this.#db.run('INSERT OR IGNORE INTO delivered VALUES (?, ?, ?, ?)', ...track, ts);
      return true;
    });
  }

  release(lease: Lease): boolean {
    return this.#fenced(lease, 'owner = NULL, generation = generation + 1');
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }

  #fenced({ name, owner, identity, stream, generation }: Lease, change: string, ...values: bigint[]): boolean {
    const sql = `UPDATE positions SET ${change} WHERE ${OF_TRACK} AND owner = ? AND generation = ?`;
    return this.#db.run(sql, ...values, name, identity, stream, owner, generation) === 1;
  }

  /** A worker whose process is gone need not be waited for. */
  #dismissTheDead(): void {
    const workers = this.#db.all<{ owner: string; host: string; pid: bigint; expires: bigint }>(
      'SELECT * FROM workers',
    );
    for (const { owner, host, pid, expires } of workers)
      if (expires < Date.now() || (host === hostname() && !isRunning(Number(pid)))) this.leave({ owner });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}
