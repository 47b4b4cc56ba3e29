// Documents: named JSON that belongs to the archive. Each is a list of revisions that only grows. Schema 4 has none.

import { basename } from 'node:path';
import { CambiumError } from '../common/errors.ts';
import { hint } from '../common/hints.ts';
import type { DocumentName, DocumentRevision } from '../contract/catalog.ts';
import type { Connection } from './connection.ts';
import type { Layout } from './schema.ts';

const SELECT = `
  SELECT uuid, kind, name, schema, body, created_wall_ns AS created,
    (SELECT uuid FROM documents AS earlier WHERE earlier.id = documents.supersedes) AS supersedes
  FROM documents`;

export class Documents {
  readonly #db: Connection;
  readonly #hasTable: boolean;

  constructor(db: Connection, { tables }: Layout) {
    this.#db = db;
    this.#hasTable = tables.has('documents');
  }

  /** Oldest first, after the first `skipped`. */
  revisions(skipped = 0): Iterable<DocumentRevision> {
    return this.#hasTable ? this.#db.each(`${SELECT} ORDER BY id LIMIT -1 OFFSET ?`, skipped) : [];
  }

  revision(uuid: string): DocumentRevision | undefined {
    return this.#select('WHERE uuid = ?', uuid)[0];
  }

  /** The current revision of each document, by kind and name. */
  current({ withDeleted = false } = {}): DocumentRevision[] {
    const newest = 'SELECT max(id) FROM documents GROUP BY kind, name';
    return this.#select(`WHERE id IN (${newest}) ${withDeleted ? '' : 'AND body IS NOT NULL'} ORDER BY kind, name`);
  }

  /** Oldest first, deletions included. */
  history({ kind, name }: DocumentName): DocumentRevision[] {
    return this.#select('WHERE kind = ? AND name = ? ORDER BY id', kind, name);
  }

  /** It may be a deletion. */
  newest({ kind, name }: DocumentName): DocumentRevision | undefined {
    return this.#select('WHERE kind = ? AND name = ? ORDER BY id DESC LIMIT 1', kind, name)[0];
  }

  bytes(): number {
    return this.#hasTable ? Number(this.#db.value('SELECT total(octet_length(body)) FROM documents')) : 0;
  }

  obstacleToAdding(): CambiumError | undefined {
    if (this.#hasTable) return undefined;
    return new CambiumError(
      'unsupported',
      `${basename(this.#db.name)} has schema 4, and documents need schema 5. ` +
        `Make such a copy by combining it alone${hint({ operation: 'combine', field: 'schema', value: '5' })}.`,
    );
  }

  add({ uuid, kind, name, schema, body, created, supersedes }: DocumentRevision): void {
    this.#db.run(
      `INSERT INTO documents (uuid, kind, name, schema, body, created_wall_ns, supersedes)
       VALUES (?, ?, ?, ?, ?, ?, (SELECT id FROM documents WHERE uuid = ?))`,
      ...[uuid, kind, name, schema, body, created, supersedes],
    );
  }

  #select(clauses: string, ...parameters: string[]): DocumentRevision[] {
    return this.#hasTable ? this.#db.all(`${SELECT} ${clauses}`, ...parameters) : [];
  }
}
