import { basename } from 'node:path';
import { byUtf8 } from '../common/collections.ts';
import { CambiumError, isKind } from '../common/errors.ts';
import { ALL_TIME, joinSpans, later, type Range, type Span } from '../common/span.ts';
import type { SegmentInfo, StreamTotals } from '../contract/catalog.ts';
import type { Connection } from './connection.ts';
import { explain } from './failures.ts';
import { identify } from './identify.ts';
import type { CallerRow, ClockOffset, DocumentRevision, Row, SourceRecord, StreamKey } from './records.ts';
import type { Layout } from './schema.ts';
import { revisionOf } from './sidecars.ts';
import { readStringMap } from './string-map.ts';

export const OF_STREAM = 'source_id = ? AND stream = ?';

/** Live rows are read in parts no larger than this. Each part becomes one segment when sealed. */
const PART = { rows: 20_000, bytes: 8 * 2 ** 20 };

export interface CallerTotals extends Span {
  name: string;
  entries: number;
  bytes: number;
}

/** A query's row, in which every INTEGER is a `bigint`. */
type Stored<Shape> = { [Key in keyof Shape]: Shape[Key] extends number | boolean ? bigint : Shape[Key] };

type Totals = Stored<Span & { name: string; count: number; rows: number; bytes: number }>;

/** dendro's bounds are inclusive. An empty range becomes bounds that hold nothing and still fit in 64 bits. */
export function inclusive({ from, to }: Range): [bigint, bigint] {
  return from < to ? [from, to - 1n] : [1n, 0n];
}

/** Every question about an archive, answered inside one transaction. */
export class Snapshot {
  protected readonly db: Connection;
  /** The path as the user gave it. */
  readonly file: string;
  readonly path: string;
  /** Taken just before the snapshot, so an equal revision later means that nothing was written since. */
  readonly revision: string;
  readonly layout: Layout;
  /** Throws if the snapshot holds no lock and the file has changed under it. Call it once, before acting on what was read. */
  readonly confirm: () => void;

  constructor(db: Connection, path: string, { layout, confirm }: { layout?: Layout; confirm?: () => void } = {}) {
    this.db = db;
    this.file = db.name;
    this.path = path;
    this.revision = revisionOf(path);
    this.confirm = confirm ?? (() => undefined);
    this.layout = layout ?? identify(db, path);
  }

  size(): { bytes: number; freeBytes: number } {
    const bytesOf = (pages: string): number => Number(this.db.pragma(pages)) * Number(this.db.pragma('page_size'));
    return { bytes: bytesOf('page_count'), freeBytes: bytesOf('freelist_count') };
  }

  sources(): SourceRecord[] {
    const optional = (column: string): string => (this.layout.sourceColumns.has(column) ? column : 'NULL');
    const rows = this.db.all<Stored<Omit<SourceRecord, 'labels' | 'metadata'>> & { labels: string; metadata: string }>(
      `SELECT id, ${optional('uuid')} AS uuid, labels, metadata, complete, clock_anchor_wall_ns AS clockAnchor,
         ${optional('heartbeat')} AS heartbeat, ${optional('heartbeat_interval_ns')} AS heartbeatInterval
       FROM sources ORDER BY id`,
    );
    return rows.map((row) => ({
      ...row,
      id: this.#key(row.id),
      complete: row.complete !== 0n,
      labels:
        readStringMap(row.labels) ?? this.#damaged(`the labels of source ${row.id} are not a JSON object of strings`),
      metadata:
        readStringMap(row.metadata) ??
        this.#damaged(`the metadata of source ${row.id} is not a JSON object of strings`),
    }));
  }

  isFinished(): boolean {
    return this.db.value('SELECT 1 FROM sources WHERE NOT complete LIMIT 1') === undefined;
  }

  /** Ends the snapshot to look at the present. */
  hasSinceFinished(): boolean {
    this.db.exec('COMMIT');
    return this.isFinished();
  }

  streams(sourceId: number): StreamTotals[] {
    const sealed = this.db.all<Totals>(
      `SELECT stream AS name, count(*) AS count, sum(rows) AS rows, sum(length(bytes)) AS bytes,
         min(first_ts) AS first, max(last_ts) AS last
       FROM segments WHERE source_id = ? GROUP BY stream`,
      sourceId,
    );
    const sealedByName = new Map(sealed.map((totals) => [totals.name, totals]));
    const logged = this.db.all<{ name: string }>(
      'SELECT DISTINCT stream AS name FROM wal WHERE source_id = ?',
      sourceId,
    );
    const names = new Set([...sealed, ...logged].map(({ name }) => name));

    return [...names].sort(byUtf8).flatMap((name) => {
      const segments = sealedByName.get(name);
      const live = this.liveTotals({ sourceId, stream: name });
      const newest = live ?? segments;
      if (!newest) return [];
      return {
        name,
        segments: Number(segments?.count ?? 0),
        sealedRows: Number(segments?.rows ?? 0),
        liveRows: live?.rows ?? 0,
        bytes: Number(segments?.bytes ?? 0),
        liveBytes: live?.bytes ?? 0,
        ...joinSpans(segments, newest),
        firstLive: live?.first ?? null,
      };
    });
  }

  /** In `seq` order, which is the order of their rows. */
  segments({ sourceId, stream }: StreamKey): SegmentInfo[] {
    const rows = this.db.all<Stored<SegmentInfo>>(
      `SELECT seq, rows, first_ts AS first, last_ts AS last, length(bytes) AS bytes
       FROM segments WHERE ${OF_STREAM} ORDER BY seq`,
      sourceId,
      stream,
    );
    return rows.map(({ seq, rows, first, last, bytes }) => ({
      seq: this.#key(seq),
      rows: Number(rows),
      first,
      last,
      bytes: Number(bytes),
    }));
  }

  segmentBytes({ sourceId, stream }: StreamKey, seq: number): Uint8Array {
    const bytes = this.db.value(`SELECT bytes FROM segments WHERE ${OF_STREAM} AND seq = ?`, sourceId, stream, seq);
    return bytes instanceof Uint8Array ? bytes : this.#damaged(`segment ${seq} of ${stream} holds no bytes`);
  }

  segmentIndex({ sourceId, stream }: StreamKey, seq: number): Uint8Array | undefined {
    if (this.layout.indexes === 'nowhere') return undefined;
    const place = this.layout.indexes === 'table' ? 'bytes FROM segment_indexes' : 'caller_index FROM segments';
    const index = this.db.value(`SELECT ${place} WHERE ${OF_STREAM} AND seq = ?`, sourceId, stream, seq);
    return index instanceof Uint8Array ? index : undefined;
  }

  /** The times at which a `wal` row is live: all of them past the stream's newest sealed row. */
  liveRange({ sourceId, stream }: StreamKey): Range {
    const watermark = this.db.value(`SELECT max(last_ts) FROM segments WHERE ${OF_STREAM}`, sourceId, stream);
    return typeof watermark === 'bigint' ? { from: watermark + 1n, to: ALL_TIME.to } : ALL_TIME;
  }

  liveTotals(key: StreamKey, within: Range = ALL_TIME): (Span & { rows: number; bytes: number }) | undefined {
    const [totals] = this.db.all<Totals>(
      `SELECT count(*) AS rows, sum(length(row)) AS bytes, min(ts) AS first, max(ts) AS last
       FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ? AND ts BETWEEN ? AND ?`,
      key.sourceId,
      key.stream,
      ...inclusive(this.liveRange(key)),
      ...inclusive(within),
    );
    if (!totals?.rows) return undefined;
    return { rows: Number(totals.rows), bytes: Number(totals.bytes), first: totals.first, last: totals.last };
  }

  /** The live rows, oldest first, in parts of bounded size. The caller may write between parts. */
  *liveParts(key: StreamKey): Generator<Row[]> {
    const sql = `SELECT ts, wall_offset AS wallOffset, CAST(row AS BLOB) AS bytes
                 FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ? ORDER BY ts`;
    for (let range = this.liveRange(key); ;) {
      const part: Row[] = [];
      let bytes = 0;
      for (const row of this.db.each<Row>(sql, key.sourceId, key.stream, ...inclusive(range))) {
        range = { from: row.ts + 1n, to: range.to };
        bytes += row.bytes.length;
        if (part.push(row) >= PART.rows || bytes >= PART.bytes) break;
      }
      if (part.length === 0) return;
      yield part;
    }
  }

  callerTotals(sourceId: number, within: Range = ALL_TIME): CallerTotals[] {
    if (!this.layout.tables.has('caller_rows')) return [];
    const rows = this.db.all<Totals>(
      `SELECT stream AS name, count(*) AS count, sum(length(blob)) AS bytes, min(ts) AS first, max(ts) AS last
       FROM caller_rows WHERE source_id = ? AND ts BETWEEN ? AND ? GROUP BY stream ORDER BY stream`,
      sourceId,
      ...inclusive(within),
    );
    return rows.map(({ name, count, bytes, first, last }) => ({
      name,
      entries: Number(count),
      bytes: Number(bytes),
      first,
      last,
    }));
  }

  /** In order, from `start` on if it is given. An entry's `id` orders it among those at its time. */
  callerRows(
    { sourceId, stream }: StreamKey,
    within: Range = ALL_TIME,
    start = { ts: ALL_TIME.from, id: ALL_TIME.from },
  ): Iterable<CallerRow & { id: bigint }> {
    if (!this.layout.tables.has('caller_rows')) return [];
    return this.db.each(
      `SELECT ts, rowid AS id, CAST(blob AS BLOB) AS bytes FROM caller_rows
       WHERE ${OF_STREAM} AND ts BETWEEN ? AND ? AND (ts, rowid) >= (?, ?) ORDER BY ts, rowid`,
      sourceId,
      stream,
      ...inclusive({ from: later(within.from, start.ts), to: within.to }),
      start.ts,
      start.id,
    );
  }

  /** How many entries a name that `callerTotals` lists has in a range, and the time of the newest. */
  callerRowsIn({ sourceId, stream }: StreamKey, within: Range): { entries: number; newest: bigint | null } {
    const [totals] = this.db.all<{ count: bigint; newest: bigint | null }>(
      `SELECT count(*) AS count, max(ts) AS newest FROM caller_rows WHERE ${OF_STREAM} AND ts BETWEEN ? AND ?`,
      sourceId,
      stream,
      ...inclusive(within),
    );
    return { entries: Number(totals?.count), newest: totals?.newest ?? null };
  }

  clockOffsets(sourceId: number): Iterable<ClockOffset> {
    return this.db.each('SELECT ts, offset_ns AS offset FROM clock_offsets WHERE source_id = ? ORDER BY ts', sourceId);
  }

  /** Every revision, oldest first. */
  documents(): Iterable<DocumentRevision> {
    if (!this.layout.tables.has('documents')) return [];
    return this.db.each(
      `SELECT uuid, kind, name, schema, body, created_wall_ns AS created,
         (SELECT uuid FROM documents AS earlier WHERE earlier.id = documents.supersedes) AS supersedes
       FROM documents ORDER BY id`,
    );
  }

  /** What SQLite finds wrong with the file's pages. It reads the whole file. */
  structuralProblems(): string[] {
    try {
      const lines = this.db.all<{ quick_check: string }>('PRAGMA quick_check(5)').map((row) => row.quick_check);
      return lines
        .filter((line) => line !== 'ok')
        .map((line) => line.replace(/^\*\*\*.*\n/, '').replaceAll('\n', '; '));
    } catch (error) {
      if (isKind(error, 'damaged')) return ['its pages cannot be walked'];
      throw error;
    }
  }

  /** Writes this snapshot, page for page, to `destination`. Messages call that file `name`. */
  async copyPages(destination: string, name: string, onStep: (fraction: number) => void): Promise<void> {
    await this.db.backUp(destination, onStep).catch((error: unknown) => {
      throw explain(error, name);
    });
  }

  #key(value: bigint): number {
    return Number.isSafeInteger(Number(value)) ? Number(value) : this.#damaged(`${value} is not a plausible id or seq`);
  }

  #damaged(detail: string): never {
    throw new CambiumError('damaged', `${basename(this.file)} is damaged: ${detail}.`);
  }
}
