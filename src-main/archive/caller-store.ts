// The caller store: opaque entries that a recorder keeps beside its rows, by name and time.

import { ALL_TIME, earlier, later, type Range, type Span } from '../common/span.ts';
import type { Connection } from './connection.ts';
import type { CallerRow, StreamKey } from './records.ts';
import type { Layout } from './schema.ts';
import { inclusive, OF_STREAM, type Stored } from './sql.ts';

export interface CallerTotals extends Span {
  name: string;
  entries: number;
  bytes: number;
}

/** An entry's `id` orders it among those at its time. */
export interface CallerPosition {
  ts: bigint;
  id: bigint;
}

const SELECT = `SELECT ts, rowid AS id, CAST(blob AS BLOB) AS bytes FROM caller_rows
                WHERE ${OF_STREAM} AND ts BETWEEN ? AND ?`;

export class CallerStore {
  readonly #db: Connection;
  /** Development builds of dendro made archives without it. */
  readonly #hasTable: boolean;

  constructor(db: Connection, { tables }: Layout) {
    this.#db = db;
    this.#hasTable = tables.has('caller_rows');
  }

  totals(sourceId: number, within: Range = ALL_TIME): CallerTotals[] {
    if (!this.#hasTable) return [];
    const rows = this.#db.all<Stored<CallerTotals>>(
      `SELECT stream AS name, count(*) AS entries, sum(length(blob)) AS bytes, min(ts) AS first, max(ts) AS last
       FROM caller_rows WHERE source_id = ? AND ts BETWEEN ? AND ? GROUP BY stream ORDER BY stream`,
      sourceId,
      ...inclusive(within),
    );
    return rows.map((row) => ({ ...row, entries: Number(row.entries), bytes: Number(row.bytes) }));
  }

  /** The entries that a name which `totals` lists has in a range, and the time of the newest. */
  count({ sourceId, stream }: StreamKey, within: Range): { entries: number; bytes: number; newest: bigint | null } {
    const [totals] = this.#db.all<{ count: bigint; bytes: bigint | null; newest: bigint | null }>(
      `SELECT count(*) AS count, sum(length(blob)) AS bytes, max(ts) AS newest
       FROM caller_rows WHERE ${OF_STREAM} AND ts BETWEEN ? AND ?`,
      sourceId,
      stream,
      ...inclusive(within),
    );
    return { entries: Number(totals?.count), bytes: Number(totals?.bytes ?? 0), newest: totals?.newest ?? null };
  }

  /** A stream's rows may depend on the entries under its name. This is the time of the oldest that one at `ts` needs. */
  inForceAt(key: StreamKey, ts: bigint): bigint {
    return this.count(key, { from: ALL_TIME.from, to: ts + 1n }).newest ?? ts;
  }

  /** Oldest first, from `start` on. */
  rows(
    key: StreamKey,
    { from, to }: Range = ALL_TIME,
    start: CallerPosition = { ts: ALL_TIME.from, id: ALL_TIME.from },
  ): Iterable<CallerRow & CallerPosition> {
    return this.#select(key, { from: later(from, start.ts), to }, start, '>= (?, ?) ORDER BY ts, rowid');
  }

  /** Newest first, from `start` on. */
  rowsBackward(
    key: StreamKey,
    { from, to }: Range = ALL_TIME,
    start: CallerPosition = { ts: ALL_TIME.to - 1n, id: ALL_TIME.to - 1n },
  ): Iterable<CallerRow & CallerPosition> {
    const range = { from, to: earlier(to, start.ts + 1n) };
    return this.#select(key, range, start, '<= (?, ?) ORDER BY ts DESC, rowid DESC');
  }

  add({ sourceId, stream }: StreamKey, { ts, bytes }: CallerRow): void {
    const sql = 'INSERT INTO caller_rows (source_id, stream, ts, blob) VALUES (?, ?, ?, ?)';
    this.#db.run(sql, sourceId, stream, ts, bytes);
  }

  delete({ sourceId, stream }: StreamKey, range: Range): void {
    if (!this.#hasTable) return;
    const sql = `DELETE FROM caller_rows WHERE ${OF_STREAM} AND ts BETWEEN ? AND ?`;
    this.#db.run(sql, sourceId, stream, ...inclusive(range));
  }

  #select(key: StreamKey, range: Range, start: CallerPosition, order: string): Iterable<CallerRow & CallerPosition> {
    if (!this.#hasTable) return [];
    const parameters = [key.sourceId, key.stream, ...inclusive(range), start.ts, start.id];
    return this.#db.each(`${SELECT} AND (ts, rowid) ${order}`, ...parameters);
  }
}
