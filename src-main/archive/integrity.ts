// What SQLite and the catalog can tell of damage, without decoding anything.

import { isKind } from '../common/errors.ts';
import type { Connection } from './connection.ts';
import type { StreamKey } from './records.ts';
import type { Layout } from './schema.ts';
import { OF_STREAM } from './sql.ts';

const MOST_PAGE_PROBLEMS = 5;

export class Integrity {
  readonly #db: Connection;
  readonly #layout: Layout;

  constructor(db: Connection, layout: Layout) {
    this.#db = db;
    this.#layout = layout;
  }

  /** What SQLite finds wrong with the pages. It reads the whole file. `full` also compares indexes with tables. */
  pageProblems(depth: 'quick' | 'full' = 'quick'): string[] {
    try {
      const pragma = depth === 'quick' ? 'quick_check' : 'integrity_check';
      const lines = this.#db.all<Record<string, string>>(`PRAGMA ${pragma}(${MOST_PAGE_PROBLEMS})`);
      return lines
        .map((row) => row[pragma] ?? '')
        .filter((line) => line !== 'ok')
        .map((line) => line.replace(/^\*\*\*.*\n/, '').replaceAll('\n', '; '));
    } catch (error) {
      if (isKind(error, 'damaged')) return ['its pages cannot be walked'];
      throw error;
    }
  }

  /** How many rows of each table belong to a source or revision that does not exist. */
  orphanRows(): { table: string; rows: bigint }[] {
    return this.#db.all(
      `SELECT "table", count(*) AS rows FROM pragma_foreign_key_check WHERE "table" <> 'segment_indexes' GROUP BY 1`,
    );
  }

  /** The keys of indexes that have no segment, as SQL would spell them: a key of the wrong type is one cause. */
  orphanIndexes(): string[] {
    if (this.#layout.indexes !== 'table') return [];
    const rows = this.#db.all<{ key: string }>(
      `SELECT format('source %s, stream %s, seq %s', quote(source_id), quote(stream), quote(seq)) AS key
       FROM segment_indexes LEFT JOIN segments USING (source_id, stream, seq) WHERE segments.rows IS NULL`,
    );
    return rows.map(({ key }) => key);
  }

  /** Live and shadowed rows alike. */
  walRows({ sourceId, stream }: StreamKey): number {
    return Number(this.#db.value(`SELECT count(*) FROM wal WHERE ${OF_STREAM}`, sourceId, stream));
  }
}
