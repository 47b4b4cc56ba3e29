import { randomUUID } from 'node:crypto';
import { CambiumError } from '../common/errors.ts';
import { ALL_TIME, type Range } from '../common/span.ts';
import type { CallerRow, ClockOffset, DocumentRevision, Row, Segment, SourceRecord, StreamKey } from './records.ts';
import { inclusive, OF_STREAM, Snapshot } from './snapshot.ts';
import { writeStringMap } from './string-map.ts';

const PAGES_PER_SHRINK_STEP = 4096;

/** Every write to an archive. The writes share one transaction, and are lost unless it is committed. */
export class Editor extends Snapshot {
  /** Returns the new source's id. One that has no uuid gets one. */
  addSource(source: Omit<SourceRecord, 'id'>): number {
    const id = this.db.value(
      `INSERT INTO sources (uuid, labels, metadata, complete, clock_anchor_wall_ns, heartbeat, heartbeat_interval_ns)
       VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id`,
      source.uuid ?? randomUUID(),
      writeStringMap(source.labels),
      writeStringMap(source.metadata),
      BigInt(source.complete),
      source.clockAnchor,
      source.heartbeat,
      source.heartbeatInterval,
    );
    return Number(id);
  }

  setMetadata(sourceId: number, metadata: ReadonlyMap<string, string>): void {
    this.db.run('UPDATE sources SET metadata = ? WHERE id = ?', writeStringMap(metadata), sourceId);
  }

  /** Stores a segment at `seq`, or else after the stream's last. Returns where it went. */
  addSegment(key: StreamKey, segment: Segment, seq = this.#nextSeq(key)): number {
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

  deleteSegments(key: StreamKey, seqs: readonly number[]): void {
    // Rows that a segment shadows would turn live again once it is gone.
    this.deleteShadowedRows(key);
    const sql = `DELETE FROM segments WHERE ${OF_STREAM} AND seq = ?`;
    for (const seq of seqs) this.db.run(sql, key.sourceId, key.stream, seq);
  }

  addRows({ sourceId, stream }: StreamKey, rows: readonly Row[]): void {
    const sql = 'INSERT INTO wal (source_id, stream, ts, wall_offset, row) VALUES (?, ?, ?, ?, ?)';
    for (const { ts, wallOffset, bytes } of rows) this.db.run(sql, sourceId, stream, ts, wallOffset, bytes);
  }

  deleteRows({ sourceId, stream }: StreamKey, range: Range): void {
    this.db.run(`DELETE FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ?`, sourceId, stream, ...inclusive(range));
  }

  /** Deletes the `wal` rows that segments already cover. */
  deleteShadowedRows(key: StreamKey): void {
    this.deleteRows(key, { from: ALL_TIME.from, to: this.liveRange(key).from });
  }

  addCallerRow({ sourceId, stream }: StreamKey, { ts, bytes }: CallerRow): void {
    this.db.run(
      'INSERT INTO caller_rows (source_id, stream, ts, blob) VALUES (?, ?, ?, ?)',
      sourceId,
      stream,
      ts,
      bytes,
    );
  }

  deleteCallerRows({ sourceId, stream }: StreamKey, range: Range): void {
    const sql = `DELETE FROM caller_rows WHERE ${OF_STREAM} AND ts BETWEEN ? AND ?`;
    this.db.run(sql, sourceId, stream, ...inclusive(range));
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

  /** Skips a revision that is already held. */
  addDocument({ uuid, kind, name, schema, body, created, supersedes }: DocumentRevision): void {
    const content = [kind, name, schema, body] as const;
    const sql = 'SELECT (kind, name, schema, body) IS (?, ?, ?, ?) FROM documents WHERE uuid = ?';
    const isSame = this.db.value(sql, ...content, uuid);
    if (isSame === 0n) {
      throw new CambiumError('conflict', `The inputs disagree about revision ${uuid} of the document ${kind}/${name}.`);
    }
    if (isSame !== undefined) return;
    this.db.run(
      `INSERT INTO documents (kind, name, schema, body, uuid, created_wall_ns, supersedes)
       VALUES (?, ?, ?, ?, ?, ?, (SELECT id FROM documents WHERE uuid = ?))`,
      ...content,
      uuid,
      created,
      supersedes,
    );
  }

  /** Starts writes that `settle` can take back. */
  mark(): void {
    this.db.exec('SAVEPOINT mark');
  }

  settle(keep: boolean): void {
    this.db.exec(keep ? 'RELEASE mark' : 'ROLLBACK TO mark; RELEASE mark');
  }

  commit(): void {
    this.db.exec('COMMIT');
  }

  /** Moves everything in the `-wal` into the main file. Only after `commit`. */
  checkpoint(): void {
    this.db.pragma('wal_checkpoint(TRUNCATE)');
  }

  /** Gives free pages back to the disk, in steps that each commit. Only after `commit`. */
  shrink(onStep: (fraction: number) => void): void {
    const INCREMENTAL = 2n;
    const freePages = (): number => Number(this.db.pragma('freelist_count'));
    const total = freePages();
    if (total > 0 && this.db.pragma('auto_vacuum') !== INCREMENTAL) {
      this.db.exec('VACUUM');
    } else {
      for (let freed = 0; freed < total; freed += PAGES_PER_SHRINK_STEP) {
        onStep(freed / total);
        this.db.exec(`PRAGMA incremental_vacuum(${PAGES_PER_SHRINK_STEP})`);
      }
    }
    this.checkpoint();
  }

  #nextSeq({ sourceId, stream }: StreamKey): number {
    return Number(this.db.value(`SELECT ifnull(max(seq) + 1, 0) FROM segments WHERE ${OF_STREAM}`, sourceId, stream));
  }
}
