// What SQLite and the catalog can tell of damage, without decoding anything.

import { ignoring, isDamage } from '../common/errors.ts';
import { ALL_TIME, type Range, type Span } from '../common/span.ts';
import { listed } from '../common/words.ts';
import type { Connection } from './connection.ts';
import type { StreamKey } from './records.ts';
import type { Layout } from './schema.ts';
import { inclusive, OF_STREAM } from './sql.ts';

const MOST_PAGE_PROBLEMS = 5;

const TYPES = {
  sources: { integer: ['complete', 'clock_anchor_wall_ns'], text: [], other: ['labels', 'metadata'] },
  segments: { integer: ['source_id', 'seq', 'rows', 'first_ts', 'last_ts'], text: ['stream'], other: ['bytes'] },
  wal: { integer: ['source_id', 'ts', 'wall_offset'], text: ['stream'], other: ['row'] },
  clock_offsets: { integer: ['source_id', 'ts', 'offset_ns'], text: [], other: [] },
  caller_rows: { integer: ['source_id', 'ts'], text: ['stream'], other: ['blob'] },
};

/** A line of SQLite's check, which is written for its own developers. */
function inPlainWords(line: string): string {
  if (line.endsWith('never used')) return 'some pages are cut off from the rest';
  if (/^freelist/i.test(line)) return 'its list of free pages is wrong';
  if (/\bindex\b/.test(line)) return 'its indexes disagree with its records';
  if (/\bvalue in\b|constraint/.test(line)) return 'a record has a missing or impossible value';
  const page = /\bpage (\d+)/i.exec(line)?.[1];
  return page === undefined ? 'its pages do not fit together' : `page ${page} is garbled`;
}

export class Integrity {
  readonly #db: Connection;
  readonly #layout: Layout;

  constructor(db: Connection, layout: Layout) {
    this.#db = db;
    this.#layout = layout;
  }

  /** What SQLite finds wrong with the pages, as a clause. It reads the whole file. `full` also compares indexes with tables. */
  pageProblems(depth: 'quick' | 'full' = 'quick'): string[] {
    const pragma = depth === 'quick' ? 'quick_check' : 'integrity_check';
    const sql = `PRAGMA ${pragma}(${MOST_PAGE_PROBLEMS})`;
    const lines = ignoring(isDamage, () => this.#db.all<Record<string, string>>(sql));
    if (!lines) return ['some of its pages cannot be read'];
    const problems = lines
      .flatMap((row) => (row[pragma] ?? '').split('\n'))
      .filter((line) => line !== 'ok' && !line.startsWith('***'));
    return problems.length > 0 ? [listed([...new Set(problems.map(inPlainWords))], MOST_PAGE_PROBLEMS)] : [];
  }

  /** How many rows of each table belong to a source or revision that does not exist. */
  orphanRows(): { table: string; rows: bigint }[] {
    return this.#db.all(
      `SELECT "table", count(*) AS rows FROM pragma_foreign_key_check WHERE "table" <> 'segment_indexes' GROUP BY 1`,
    );
  }

  /** Indexes that have no segment, with their keys as SQL would spell them: a key of the wrong type is one cause. */
  orphanIndexes(): { key: string; bytes: Uint8Array }[] {
    if (this.#layout.indexes !== 'table') return [];
    return this.#db.all(
      `SELECT format('source %s, stream %s, seq %s', quote(source_id), quote(stream), quote(seq)) AS key,
         CAST(segment_indexes.bytes AS BLOB) AS bytes
       FROM segment_indexes LEFT JOIN segments USING (source_id, stream, seq) WHERE segments.rows IS NULL`,
    );
  }

  /** Every stream that has a segment or a `wal` row, from the indexes alone. */
  streamKeys(): StreamKey[] {
    const rows = this.#db.all<{ id: bigint; stream: unknown }>(
      'SELECT DISTINCT source_id AS id, stream FROM segments UNION SELECT DISTINCT source_id, stream FROM wal',
    );
    return rows.flatMap(({ id, stream }) => (typeof stream === 'string' ? { sourceId: Number(id), stream } : []));
  }

  /** The ids that records name, but no source has. */
  missingSources(): number[] {
    const tables = ['segments', 'wal', 'clock_offsets', 'caller_rows'].filter((table) =>
      this.#layout.tables.has(table),
    );
    const named = tables.map((table) => `SELECT DISTINCT source_id FROM ${table}`).join(' UNION ');
    return this.#db
      .all<{ source_id: bigint }>(`${named} EXCEPT SELECT id FROM sources`)
      .map((row) => Number(row.source_id));
  }

  /**
   * Whether a search by stream finds every segment and `wal` row, and the true end of the sealed ones. SQLite searches an
   * index, and one that is damaged misleads without an error. This costs far less than `pageProblems`. If `forgiving`,
   * a table that cannot be read at all passes.
   */
  isEverythingListed(forgiving = false): boolean {
    // Each figure with a column to name, which makes it search the index that reading does.
    const tables = { segments: { 'count(*)': 'seq', 'max(last_ts)': 'last_ts' }, wal: { 'count(*)': 'ts' } };
    return Object.entries(tables).every(([table, figures]) => {
      const isListed = ignoring(isDamage, () => {
        const columns = Object.keys(figures).map((figure) => `${figure} AS "${figure}"`);
        const truths = this.#db.all<{ id: bigint; stream: string } & Record<string, unknown>>(
          `SELECT source_id AS id, stream, ${columns.join()} FROM ${table} NOT INDEXED GROUP BY 1, 2`,
        );
        return Object.entries(figures).every(([figure, column]) => {
          const search = `SELECT ${figure} FROM ${table} WHERE ${OF_STREAM} AND ${column} >= -9e999`;
          return truths.every((truth) => this.#db.value(search, truth.id, truth.stream) === truth[figure]);
        });
      });
      return isListed ?? forgiving;
    });
  }

  /** The tables in which some value has the wrong type, which SQLite allows. */
  mistypedTables(): string[] {
    return Object.entries(TYPES).flatMap(([table, { integer, text, other }]) => {
      const wrong = [
        ...integer.map((column) => `typeof(${column}) <> 'integer'`),
        ...text.map((column) => `typeof(${column}) <> 'text'`),
        ...other.map((column) => `typeof(${column}) NOT IN ('text', 'blob')`),
      ];
      const sql = `SELECT 1 FROM ${table} NOT INDEXED WHERE ${wrong.join(' OR ')} LIMIT 1`;
      return this.#layout.tables.has(table) && this.#db.value(sql) !== undefined ? table : [];
    });
  }

  /** Live and shadowed rows alike. */
  walSpan({ sourceId, stream }: StreamKey, within: Range): Span | undefined {
    const sql = `SELECT min(ts) AS first, max(ts) AS last FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ? HAVING count(*)`;
    return this.#db.all<Span>(sql, sourceId, stream, ...inclusive(within))[0];
  }

  /** Live and shadowed rows alike. */
  walRows({ sourceId, stream }: StreamKey, within: Range = ALL_TIME): number {
    const sql = `SELECT count(*) FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ?`;
    return Number(this.#db.value(sql, sourceId, stream, ...inclusive(within)));
  }
}
