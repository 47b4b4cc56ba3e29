import { randomUUID } from 'node:crypto';
import { sum } from '../common/collections.ts';
import { CambiumError, isKind } from '../common/errors.ts';
import { ALL_TIME, later, type Range } from '../common/span.ts';
import type { Connection } from './connection.ts';
import { damaged } from './failures.ts';
import type { Lock } from './lock.ts';
import { Mending } from './mending.ts';
import type { ClockOffset, Segment, SourceRecord, StreamKey, StreamRow } from './records.ts';
import { type Opening, Snapshot } from './snapshot.ts';
import { inclusive, OF_STREAM } from './sql.ts';
import { writeStringMap } from './string-map.ts';
import { Triggers } from './triggers.ts';

const PAGES_PER_SHRINK_STEP = 4096;

/** Running a statement costs about as much as storing a row. */
const ROWS_PER_INSERT = 50;
const insertOf = (rows: number): string =>
  `INSERT INTO wal (source_id, stream, ts, wall_offset, row) VALUES ${Array(rows).fill('(?, ?, ?, ?, ?)').join()}`;
const INSERT_ROWS = insertOf(ROWS_PER_INSERT);
const INSERT_ROW = `${insertOf(1)} ON CONFLICT DO NOTHING`;

/** Every write to an archive. The writes of a transaction are lost unless it is committed. */
export class Editor extends Snapshot {
  readonly mending: Mending;
  readonly #lock: Lock | undefined;
  readonly #triggers: Triggers;
  #ignoresReferences = false;

  constructor(db: Connection, path: string, opening: Opening & { lock?: Lock } = {}) {
    super(db, path, opening);
    this.#lock = opening.lock;
    this.#triggers = new Triggers(db);
    if (db.inTransaction) this.#triggers.suspend();
    this.mending = new Mending(db, this.layout);
  }

  get inTransaction(): boolean {
    return this.db.inTransaction;
  }

  /** Returns the new source's id. One that has no uuid gets one. */
  addSource(source: Pick<SourceRecord, 'clockAnchor'> & Partial<SourceRecord>): number {
    const sql = `INSERT INTO sources (labels, metadata, clock_anchor_wall_ns) VALUES ('{}', '{}', ?) RETURNING id`;
    const id = Number(this.db.value(sql, source.clockAnchor));
    this.changeSource(id, { ...source, uuid: source.uuid ?? randomUUID() });
    return id;
  }

  /** What the archive has no column for is passed over. */
  changeSource(id: number, { labels, metadata, complete, ...rest }: Partial<SourceRecord>): void {
    const columns = {
      labels: labels && writeStringMap(labels),
      metadata: metadata && writeStringMap(metadata),
      complete: complete === undefined ? undefined : BigInt(complete),
      uuid: rest.uuid,
      heartbeat: rest.heartbeat,
      heartbeat_interval_ns: rest.heartbeatInterval,
    };
    for (const [column, value] of Object.entries(columns)) {
      if (value === undefined || !this.layout.sourceColumns.has(column)) continue;
      this.db.run(`UPDATE sources SET ${column} = ? WHERE id = ?`, value, id);
    }
  }

  /** Its streams and caller store must already be empty. */
  deleteSource(id: number): void {
    this.deleteClockOffsets(id, ALL_TIME);
    this.db.run('DELETE FROM sources WHERE id = ?', id);
  }

  beat(sourceId: number): void {
    this.db.run('UPDATE sources SET heartbeat = ifnull(heartbeat, 0) + 1 WHERE id = ?', sourceId);
  }

  /** Stores a segment at `seq`, or else after the stream's last. Returns where it went. */
  addSegment(key: StreamKey, segment: Segment, seq = this.nextSeq(key)): number {
    const place = [key.sourceId, key.stream, seq] as const;
    const values = [...place, segment.rows, segment.first, segment.last, segment.bytes];
    const columns = 'source_id, stream, seq, rows, first_ts, last_ts, bytes';
    if (this.layout.indexes === 'column') {
      const sql = `INSERT INTO segments (${columns}, caller_index) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`;
      this.db.run(sql, ...values, segment.index ?? null);
      return seq;
    }
    this.db.run(`INSERT INTO segments (${columns}) VALUES (?, ?, ?, ?, ?, ?, ?)`, ...values);
    if (this.layout.indexes === 'table') {
      // A tool that deletes segments with foreign keys off leaves their indexes behind.
      this.db.run(`DELETE FROM segment_indexes WHERE ${OF_STREAM} AND seq = ?`, ...place);
      const sql = 'INSERT INTO segment_indexes (source_id, stream, seq, bytes) VALUES (?, ?, ?, ?)';
      if (segment.index) this.db.run(sql, ...place, segment.index);
    }
    return seq;
  }

  moveSegment({ sourceId, stream }: StreamKey, from: number, to: number): void {
    const parameters = [to, sourceId, stream, from];
    // For a moment the segment and its index disagree.
    this.db.exec('PRAGMA defer_foreign_keys = ON');
    this.db.run(`UPDATE segments SET seq = ? WHERE ${OF_STREAM} AND seq = ?`, ...parameters);
    if (this.layout.indexes !== 'table') return;
    this.db.run(`DELETE FROM segment_indexes WHERE ${OF_STREAM} AND seq = ?`, sourceId, stream, to);
    this.db.run(`UPDATE segment_indexes SET seq = ? WHERE ${OF_STREAM} AND seq = ?`, ...parameters);
  }

  /** One without a `seq` was never stored, and is passed over. */
  deleteSegments(key: StreamKey, segments: readonly { seq: number | null }[]): void {
    const sql = `DELETE FROM segments WHERE ${OF_STREAM} AND seq IN (SELECT value FROM json_each(?)) RETURNING last_ts AS last`;
    const seqs = JSON.stringify(segments.map(({ seq }) => seq));
    const ends = this.db.all<{ last: unknown }>(sql, key.sourceId, key.stream, seqs).map(({ last }) => last);
    // Rows that a segment shadows would turn live again once it is gone.
    const end = ends.filter((last) => typeof last === 'bigint').reduce(later, ALL_TIME.from - 1n);
    this.deleteRows(key, { from: ALL_TIME.from, to: end + 1n });
  }

  /** Some may be stored though it throws, so call it where that can be taken back. */
  addRows(sourceId: number, rows: readonly StreamRow[]): void {
    const whole = rows.length - (rows.length % ROWS_PER_INSERT);
    for (let start = 0; start < whole; start += ROWS_PER_INSERT) {
      const batch = rows.slice(start, start + ROWS_PER_INSERT);
      try {
        this.#insert(INSERT_ROWS, sourceId, batch);
      } catch (error) {
        // One at a time, they show which is at fault.
        if (isKind(error, 'conflict')) for (const row of batch) this.#addRow(sourceId, row);
        throw error;
      }
    }
    for (const row of rows.slice(whole)) this.#addRow(sourceId, row);
  }

  /** Passes over those whose time is taken. Returns how many it stored. */
  addMissingRows(sourceId: number, rows: readonly StreamRow[]): number {
    return sum(rows, (row) => this.#insert(INSERT_ROW, sourceId, [row]));
  }

  deleteRows({ sourceId, stream }: StreamKey, range: Range): void {
    this.db.run(`DELETE FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ?`, sourceId, stream, ...inclusive(range));
  }

  /** Deletes the `wal` rows that segments already cover. */
  deleteShadowedRows(key: StreamKey): void {
    const shadowed = { from: ALL_TIME.from, to: this.liveRange(key).from };
    // Without a condition, SQLite frees the table's pages and touches no row, in a tenth of the time.
    if (this.#ignoresReferences && this.#areAllRows(key, shadowed)) this.db.run('DELETE FROM wal');
    else this.deleteRows(key, shadowed);
  }

  /**
   * For a change that adds only to sources that it has read, and deletes only `wal` rows. Call it before any write: it starts
   * the transaction again, under the same exclusive lock.
   */
  ignoreReferences(): void {
    this.rollBack();
    this.db.pragma('foreign_keys = OFF');
    this.begin();
    this.#ignoresReferences = true;
  }

  /** The first offset stored for a time stays. */
  addClockOffset(sourceId: number, { ts, offset }: ClockOffset): void {
    this.db.run(
      'INSERT OR IGNORE INTO clock_offsets (source_id, ts, offset_ns) VALUES (?, ?, ?)',
      sourceId,
      ts,
      offset,
    );
  }

  deleteClockOffsets(sourceId: number, range: Range): void {
    this.db.run('DELETE FROM clock_offsets WHERE source_id = ? AND ts BETWEEN ? AND ?', sourceId, ...inclusive(range));
  }

  /** Takes the write lock at once. A transaction that read first could not wait for it. */
  begin(): void {
    this.db.run('BEGIN IMMEDIATE');
    this.#triggers.suspend();
  }

  rollBack(): void {
    if (this.inTransaction) this.db.exec('ROLLBACK');
  }

  /** Commits what `work` writes, or nothing if it throws. */
  async transact<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    this.begin();
    try {
      const value = await work();
      this.commit();
      return value;
    } finally {
      this.rollBack();
    }
  }

  /** Starts writes that `releaseSavepoint` can take back. */
  savepoint(): void {
    this.db.run('SAVEPOINT part');
  }

  releaseSavepoint({ keep }: { keep: boolean }): void {
    if (!keep) this.db.run('ROLLBACK TO part');
    this.db.run('RELEASE part');
  }

  commit(): void {
    this.#triggers.restore();
    this.db.run('COMMIT');
  }

  /** Moves everything in the `-wal` into the main file. Only after `commit`. */
  checkpoint(): void {
    this.db.pragma('wal_checkpoint(TRUNCATE)');
  }

  /** As `checkpoint`, as far as that goes without waiting for readers. */
  checkpointPassively(): void {
    this.db.pragma('wal_checkpoint(PASSIVE)');
  }

  /** Gives some free pages back to the disk. Returns whether there were any that it could. */
  reclaim(pages: number): boolean {
    const before = this.size().freeBytes;
    this.db.exec(`PRAGMA incremental_vacuum(${pages})`);
    return this.size().freeBytes < before;
  }

  /** Gives all free pages back to the disk, in steps that each commit. Only after `commit`. */
  shrink(onStep: (fraction: number) => void): void {
    const INCREMENTAL = 2n;
    const freePages = (): number => Number(this.db.pragma('freelist_count'));
    const total = freePages();
    if (total > 0 && this.db.pragma('auto_vacuum') !== INCREMENTAL) {
      this.db.exec('VACUUM');
    } else {
      for (let freed = 0; freed < total; freed += PAGES_PER_SHRINK_STEP) {
        onStep(freed / total);
        this.reclaim(PAGES_PER_SHRINK_STEP);
      }
    }
    this.checkpoint();
  }

  nextSeq({ sourceId, stream }: StreamKey): number {
    const seq = Number(
      this.db.value(`SELECT ifnull(max(seq) + 1, 0) FROM segments WHERE ${OF_STREAM}`, sourceId, stream),
    );
    if (Number.isSafeInteger(seq)) return seq;
    throw damaged(this.file, `${stream} has no plausible next seq`);
  }

  /** Also rolls back a transaction that is still open. */
  close(): void {
    this.db.close();
    this.#lock?.release();
  }

  #areAllRows({ sourceId, stream }: StreamKey, range: Range): boolean {
    const isInside = (order: 'ASC' | 'DESC'): boolean =>
      this.db.value(
        `SELECT ${OF_STREAM} AND ts BETWEEN ? AND ? FROM wal ORDER BY source_id ${order}, stream ${order}, ts ${order} LIMIT 1`,
        ...[sourceId, stream, ...inclusive(range)],
      ) === 1n;
    return isInside('ASC') && isInside('DESC');
  }

  #addRow(sourceId: number, row: StreamRow): void {
    if (this.#insert(INSERT_ROW, sourceId, [row]) === 1) return;
    const cause = `${row.stream} already has a row at ${row.ts}`;
    throw new CambiumError('conflict', `${cause}. Each row of a stream needs its own time.`);
  }

  #insert(sql: string, sourceId: number, rows: readonly StreamRow[]): number {
    const values: (number | bigint | string | Uint8Array)[] = [];
    for (const { stream, ts, wallOffset, bytes } of rows) values.push(sourceId, stream, ts, wallOffset, bytes);
    return this.db.run(sql, ...values);
  }
}
