// Where a recovery puts damaged bytes: a SQLite file of its own, with one table. It appears whole, or not at all.

import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { unusedName } from '../common/words.ts';
import { Connection } from './connection.ts';
import { exists, remove, temporaryIn } from './disk.ts';
import { occupantOf, publishFile } from './publish-file.ts';

interface Remains {
  /** A `record` is as SQLite stores it, `seq` has the number of a `page`, and the offset of a part of the `wal`. */
  what: 'segment' | 'index' | 'row' | 'labels' | 'metadata' | 'uuid' | 'record' | 'page' | 'wal';
  sourceId?: number;
  stream?: string;
  seq?: number;
  first?: bigint;
  last?: bigint;
  rows?: number;
  wallOffset?: bigint;
  reason: string;
  bytes: Uint8Array;
}

const TABLE = `
  CREATE TABLE damaged (
    what TEXT NOT NULL, source_id INTEGER, stream TEXT, seq INTEGER, first_ts INTEGER, last_ts INTEGER, rows INTEGER,
    wall_offset INTEGER, reason TEXT NOT NULL, bytes BLOB NOT NULL
  )`;

export class SetAside implements Disposable {
  /** Beside the archive, under a name that was free. An earlier recovery's file is never touched. */
  readonly path: string;
  count = 0;
  bytes = 0;
  readonly #occupant: string;
  readonly #temporary: string | undefined;
  #db: Connection | undefined;
  #isPublished = false;

  /** In a `plan`, it only counts. */
  constructor(archive: string, purpose: 'plan' | 'run') {
    this.path = unusedName(`${archive}.damaged`, exists, (n) => `${archive}.damaged-${n}`);
    this.#occupant = occupantOf(this.path);
    this.#temporary = purpose === 'run' ? temporaryIn(dirname(archive)) : undefined;
  }

  add({ what, sourceId, stream, seq, first, last, rows, wallOffset, reason, bytes }: Remains): void {
    this.count++;
    this.bytes += bytes.length;
    if (this.#temporary === undefined) return;
    if (!this.#db) {
      this.#db = new Connection(this.#temporary, this.path, 'create');
      this.#db.dropJournal();
      this.#db.exec(`PRAGMA synchronous = OFF; ${TABLE}; BEGIN`);
    }
    const optional = [sourceId, stream, seq, first, last, rows, wallOffset].map((value) => value ?? null);
    this.#db.run('INSERT INTO damaged VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', what, ...optional, reason, bytes);
  }

  clear(): void {
    this.count = this.bytes = 0;
    this.#db?.run('DELETE FROM damaged');
  }

  /** Makes it durable. Only then may what it holds leave the archive. */
  publish(): void {
    const temporary = this.#temporary;
    if (!this.#db || this.count === 0 || temporary === undefined) return;
    this.#db.exec('COMMIT');
    this.#db.close();
    publishFile(temporary, this.path, this.#occupant, () => (this.#isPublished = true));
  }

  /** For when the job fails after all, with the damaged bytes still where they were. */
  withdraw(): void {
    if (this.#isPublished) rmSync(this.path, { force: true });
  }

  [Symbol.dispose](): void {
    this.#db?.close();
    if (this.#temporary !== undefined) remove(this.#temporary);
  }
}
