// Writes that only a recovery makes.

import type { SegmentInfo } from '../contract/catalog.ts';
import type { Connection } from './connection.ts';
import type { StreamKey } from './records.ts';
import type { Layout } from './schema.ts';
import { OF_STREAM } from './sql.ts';

export class Mending {
  readonly #db: Connection;
  readonly #layout: Layout;

  constructor(db: Connection, layout: Layout) {
    this.#db = db;
    this.#layout = layout;
  }

  /** A blank source for records whose own is gone. */
  addSource(id: number): void {
    this.#db.run(`INSERT INTO sources (id, labels, metadata, clock_anchor_wall_ns) VALUES (?, '{}', '{}', 0)`, id);
  }

  relistSegment({ sourceId, stream }: StreamKey, { seq, rows, first, last }: Omit<SegmentInfo, 'bytes'>): void {
    const sql = `UPDATE segments SET rows = ?, first_ts = ?, last_ts = ? WHERE ${OF_STREAM} AND seq = ?`;
    this.#db.run(sql, rows, first, last, sourceId, stream, seq);
  }

  /** Any `wal` rows that it shadowed stay, and may turn live: they are now the only copy. */
  removeSegment({ sourceId, stream }: StreamKey, seq: number): void {
    this.#db.run(`DELETE FROM segments WHERE ${OF_STREAM} AND seq = ?`, sourceId, stream, seq);
  }

  /** Unlinks revisions from those that are gone, and removes the caller indexes that have no segment. */
  dropLooseEnds(): void {
    if (this.#layout.tables.has('documents'))
      this.#db.run('UPDATE documents SET supersedes = NULL WHERE supersedes NOT IN (SELECT id FROM documents)');
    if (this.#layout.indexes !== 'table') return;
    this.#db.run(
      'DELETE FROM segment_indexes WHERE (source_id, stream, seq) NOT IN (SELECT source_id, stream, seq FROM segments)',
    );
  }
}
