// What a follower asks several times a second. Each answer comes from an index, however large the catalog is.

import { byUtf8 } from '../common/collections.ts';
import { ALL_TIME, later, type Range, type Span } from '../common/span.ts';
import type { SegmentInfo } from '../contract/catalog.ts';
import type { Connection } from './connection.ts';
import type { StreamKey } from './records.ts';
import type { Layout } from './schema.ts';
import { inclusive, OF_STREAM, type Stored } from './sql.ts';
import { checkedSegment, SELECT_SEGMENTS } from './stored-values.ts';

/** Tables whose records may be added at any time, so that only their order of arrival finds the new ones. */
export type Log = 'caller_rows' | 'clock_offsets';

export interface LogRecord {
  id: bigint;
  /** Empty for a clock offset. */
  name: string;
  ts: bigint;
  value: Uint8Array | bigint;
}

/** A place in a log. SQLite reuses an `id` once its record is deleted, which `stamp` then shows. */
export interface Bookmark {
  id: bigint;
  stamp: unknown;
}

const LOG_COLUMNS: Record<Log, string> = {
  caller_rows: 'stream AS name, ts, CAST(blob AS BLOB) AS value',
  clock_offsets: "'' AS name, ts, CAST(offset_ns AS INTEGER) AS value",
};

const SEGMENTS_PER_QUERY = 256;

const namesIn = (table: string): string => `
  WITH RECURSIVE names (name) AS (
    SELECT min(stream) FROM ${table} WHERE source_id = ?
    UNION ALL
    SELECT (SELECT min(stream) FROM ${table} WHERE source_id = ? AND stream > name) FROM names WHERE name NOTNULL
  ) SELECT name FROM names WHERE typeof(name) = 'text'`;

export class Growth {
  readonly #db: Connection;
  readonly #layout: Layout;

  constructor(db: Connection, layout: Layout) {
    this.#db = db;
    this.#layout = layout;
  }

  streamNames(sourceId: number): string[] {
    const named = ['segments', 'wal'].flatMap((table) =>
      this.#db.all<{ name: string }>(namesIn(table), sourceId, sourceId),
    );
    return [...new Set(named.map(({ name }) => name))].sort(byUtf8);
  }

  /** Of all the stream's rows, sealed or not. */
  span({ sourceId, stream }: StreamKey): Span | undefined {
    const time = (query: string, table: string, order = ''): bigint | undefined => {
      const value = this.#db.value(`SELECT ${query} FROM ${table} WHERE ${OF_STREAM} ${order}`, sourceId, stream);
      return typeof value === 'bigint' ? value : undefined;
    };
    const first = time('first_ts', 'segments', 'ORDER BY last_ts LIMIT 1') ?? time('min(ts)', 'wal');
    if (first === undefined) return undefined;
    const [sealed = first, live = first] = [time('max(last_ts)', 'segments'), time('max(ts)', 'wal')];
    return { first, last: later(sealed, live) };
  }

  /** Those that end at or after a time, oldest first. */
  *segmentsFrom({ sourceId, stream }: StreamKey, time: bigint): Generator<SegmentInfo, void> {
    const sql = `${SELECT_SEGMENTS} WHERE ${OF_STREAM} AND last_ts BETWEEN ? AND ? ORDER BY last_ts, seq LIMIT ? OFFSET ?`;
    for (let from = time, skipped = 0; ;) {
      const range = inclusive({ from, to: ALL_TIME.to });
      const some = this.#db.all<Stored<SegmentInfo>>(sql, sourceId, stream, ...range, SEGMENTS_PER_QUERY, skipped);
      for (const row of some) {
        const segment = checkedSegment(this.#db.name, stream, row);
        // Only in a damaged catalog do several end at one time.
        [from, skipped] = [segment.last, segment.last === from ? skipped + 1 : 1];
        yield segment;
      }
      if (some.length < SEGMENTS_PER_QUERY) return;
    }
  }

  /** Oldest first. */
  *segmentsTouching(key: StreamKey, range: Range): Generator<SegmentInfo, void> {
    for (const segment of this.segmentsFrom(key, range.from)) {
      if (segment.first >= range.to) return;
      yield segment;
    }
  }

  /** The place of a segment, or else of the one that was stored last. */
  segmentBookmark(id = this.#db.value('SELECT ifnull(max(rowid), 0) FROM segments') as bigint): Bookmark {
    const sql = "SELECT concat_ws(' ', source_id, stream, seq, rows, first_ts, last_ts) FROM segments WHERE rowid = ?";
    return { id, stamp: this.#db.value(sql, id) };
  }

  /** The ends within the range of the segments that may have been stored since a bookmark. */
  segmentEndsSince({ sourceId, stream }: StreamKey, bookmark: Bookmark, range: Range): bigint[] {
    // Once the marked segment is gone, SQLite uses lower numbers again.
    const isKept = this.segmentBookmark(bookmark.id).stamp === bookmark.stamp;
    const sql = isKept
      ? 'SELECT last_ts AS last FROM segments WHERE +source_id = ? AND +stream = ? AND +last_ts BETWEEN ? AND ? AND rowid > ?'
      : `SELECT last_ts AS last FROM segments WHERE ${OF_STREAM} AND last_ts BETWEEN ? AND ?`;
    const values = [sourceId, stream, ...inclusive(range), ...(isKept ? [bookmark.id] : [])];
    return this.#db.all<{ last: bigint }>(sql, ...values).map(({ last }) => last);
  }

  /** Of the segments that end within the range. */
  sealedRows({ sourceId, stream }: StreamKey, range: Range): number {
    const sql = `SELECT total(rows) FROM segments WHERE ${OF_STREAM} AND last_ts BETWEEN ? AND ?`;
    return Number(this.#db.value(sql, sourceId, stream, ...inclusive(range)));
  }

  /** The place of a record, or else of the log's newest. */
  bookmark(log: Log, id?: bigint): Bookmark {
    if (!this.#layout.tables.has(log)) return { id: 0n, stamp: undefined };
    const place = id ?? (this.#db.value(`SELECT ifnull(max(rowid), 0) FROM ${log}`) as bigint);
    return { id: place, stamp: this.#db.value(`SELECT source_id || ' ' || ts FROM ${log} WHERE rowid = ?`, place) };
  }

  recordsAfter(log: Log, sourceId: number, id: bigint): Iterable<LogRecord> {
    if (!this.#layout.tables.has(log)) return [];
    const sql = `SELECT rowid AS id, ${LOG_COLUMNS[log]} FROM ${log} WHERE rowid > ? AND +source_id = ? ORDER BY rowid`;
    return this.#db.each(sql, id, sourceId);
  }
}
