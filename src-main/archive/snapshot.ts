import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { byUtf8, sum } from '../common/collections.ts';
import { CambiumError, ignoring, isDamage } from '../common/errors.ts';
import { ALL_TIME, joinSpans, later, type Range, type Span } from '../common/span.ts';
import type { Hole, SegmentInfo, StreamTotals } from '../contract/catalog.ts';
import { LIMITS, overLimit } from '../contract/limits.ts';
import { CallerStore } from './caller-store.ts';
import type { Connection } from './connection.ts';
import { Documents } from './documents.ts';
import { damaged, explain, explaining } from './failures.ts';
import { Growth } from './growth.ts';
import { identify } from './identify.ts';
import { Integrity } from './integrity.ts';
import { rowsInParts } from './live-rows.ts';
import type { ClockOffset, Row, SourceRecord, StreamKey } from './records.ts';
import type { Layout } from './schema.ts';
import { revisionOf, walBytes } from './sidecars.ts';
import { inclusive, OF_STREAM, type Stored } from './sql.ts';
import { checkedKey, checkedSegment, checkedSpan, SELECT_SEGMENTS } from './stored-values.ts';
import { readStringMap } from './string-map.ts';

/** Live rows are read in parts no larger than this, unless a caller asks otherwise. */
export const PART = { rows: 20_000, bytes: 8 * 2 ** 20 };

export type LiveTotals = Span & { rows: number; bytes: number };
type SealedTotals = LiveTotals & { count: number };

/** Undefined if it has no rows. */
export function streamTotals(
  name: string,
  sealed: SealedTotals | undefined,
  live: LiveTotals | undefined,
): StreamTotals | undefined {
  const newest = live ?? sealed;
  return (
    newest && {
      name,
      segments: sealed?.count ?? 0,
      sealedRows: sealed?.rows ?? 0,
      liveRows: live?.rows ?? 0,
      bytes: sealed?.bytes ?? 0,
      liveBytes: live?.bytes ?? 0,
      ...joinSpans(sealed, newest),
      seal: sealed ? sealed.last + 1n : null,
      firstLive: live?.first ?? null,
    }
  );
}

interface BlobQuery {
  sql: string;
  limit: number;
}

/** Past the limit, it answers with the value's length, which SQLite knows without reading the value. */
function blobQuery(limit: number, column: string, place: string): BlobQuery {
  const length = `octet_length(${column})`;
  return { limit, sql: `SELECT iif(${length} > ${limit}, ${length}, CAST(${column} AS BLOB)) FROM ${place}` };
}

const ofSegment = (column: string, table: string): BlobQuery =>
  blobQuery(LIMITS.segmentBytes, column, `${table} WHERE ${OF_STREAM} AND seq = ?`);
const SEGMENT_BYTES = ofSegment('bytes', 'segments');
const INDEX_BYTES = { column: ofSegment('caller_index', 'segments'), table: ofSegment('bytes', 'segment_indexes') };

export interface Opening {
  layout?: Layout;
  confirm?: Snapshot['confirm'];
  revision?: string;
  isConverted?: boolean;
  lacking?: Snapshot['lacking'];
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
  /** Whether the file is of another format, and was converted in order to be read. */
  readonly isConverted: boolean;
  /** What such a file turned out to lack. */
  readonly lacking: readonly Hole[];
  readonly callerStore: CallerStore;
  readonly documents: Documents;
  readonly growth: Growth;
  readonly integrity: Integrity;
  /** Throws if the snapshot holds no lock and the file has changed under it. After the `last` time, it may change. */
  readonly confirm: (time: 'last' | 'interim') => void;

  constructor(
    db: Connection,
    path: string,
    { layout, confirm, revision, isConverted = false, lacking = [] }: Opening = {},
  ) {
    this.db = db;
    this.file = db.name;
    this.path = path;
    this.isConverted = isConverted;
    this.lacking = lacking;
    this.revision = revision ?? revisionOf(path);
    this.confirm = confirm ?? (() => undefined);
    this.layout = layout ?? identify(db, path);
    this.callerStore = new CallerStore(db, this.layout);
    this.documents = new Documents(db, this.layout);
    this.growth = new Growth(db, this.layout);
    this.integrity = new Integrity(db, this.layout);
  }

  protected static partsOf(snapshot: Snapshot): [Connection, string, Opening] {
    return [snapshot.db, snapshot.path, snapshot];
  }

  size(): { bytes: number; freeBytes: number } {
    const bytesOf = (pages: string): number => Number(this.db.pragma(pages)) * Number(this.db.pragma('page_size'));
    return { bytes: bytesOf('page_count'), freeBytes: bytesOf('freelist_count') };
  }

  /** The file and its `-wal` together. That is more than `size`, as a `-wal` holds a page once for each time that it was written. */
  bytesOnDisk(): number {
    const wal = walBytes(this.path);
    return wal > 0 ? wal + explaining(this.path, () => statSync(this.path).size) : this.size().bytes;
  }

  sources(): SourceRecord[] {
    return this.#sources('ORDER BY id');
  }

  #sources(clause: string, ...values: number[]): SourceRecord[] {
    const optional = (column: string): string => (this.layout.sourceColumns.has(column) ? column : 'NULL');
    const rows = this.db.all<Stored<Omit<SourceRecord, 'labels' | 'metadata'>>>(
      `SELECT id, CAST(${optional('uuid')} AS TEXT) AS uuid, complete, CAST(ifnull(clock_anchor_wall_ns, 0) AS INTEGER) AS clockAnchor,
         CAST(${optional('heartbeat')} AS INTEGER) AS heartbeat, CAST(${optional('heartbeat_interval_ns')} AS INTEGER) AS heartbeatInterval
       FROM sources ${clause}`,
      ...values,
    );
    return rows.map((row) => {
      const id = checkedKey(this.file, row.id);
      return {
        ...row,
        id,
        complete: row.complete !== 0n,
        labels: this.stringMap(id, 'labels'),
        metadata: this.stringMap(id, 'metadata'),
      };
    });
  }

  /** A source's labels, metadata or uuid, exactly as stored. */
  sourceText(id: number, column: 'labels' | 'metadata' | 'uuid'): Buffer {
    const query = blobQuery(LIMITS.metadataBytes, column, 'sources WHERE id = ?');
    return Buffer.from(this.#blob(query, () => `The ${column} of source ${id}`, id) ?? []);
  }

  source(id: number): SourceRecord {
    const [source] = this.#sources('WHERE id = ?', id);
    if (source) return source;
    throw new CambiumError('no-match', `${basename(this.file)} has no source with the id ${id}.`);
  }

  isFinished(): boolean {
    const sql = 'SELECT 1 FROM sources WHERE NOT complete LIMIT 1';
    // Reporting damage is the business of whatever question is being asked.
    return ignoring(isDamage, () => this.db.value(sql) === undefined) ?? false;
  }

  /** Ends the snapshot to look at the present. */
  hasSinceFinished(): boolean {
    if (this.db.inTransaction) this.db.exec('ROLLBACK');
    return this.isFinished();
  }

  streams(sourceId: number): StreamTotals[] {
    const sealed = this.db.all<Stored<SealedTotals> & { name: string }>(
      `SELECT stream AS name, count(*) AS count, total(rows) AS rows, total(length(bytes)) AS bytes,
         min(first_ts) AS first, max(last_ts) AS last
       FROM segments WHERE source_id = ? GROUP BY stream`,
      sourceId,
    );
    const sealedByName = new Map(
      sealed.map(({ name, count, rows, bytes, ...span }) => [
        name,
        { ...checkedSpan(this.file, name, span), count: Number(count), rows: Number(rows), bytes: Number(bytes) },
      ]),
    );
    const logged = this.db.all<{ name: string }>(
      'SELECT DISTINCT stream AS name FROM wal WHERE source_id = ?',
      sourceId,
    );
    const names = [...new Set([...sealed, ...logged].map(({ name }): unknown => name))];
    if (!names.every((name) => typeof name === 'string')) this.#damaged('the name of a stream is not text');
    return names
      .sort(byUtf8)
      .flatMap((name) => streamTotals(name, sealedByName.get(name), this.liveTotals({ sourceId, stream: name })) ?? []);
  }

  /** In `seq` order, which is the order of their rows. */
  segments(key: StreamKey): SegmentInfo[] {
    return this.segmentsBySeq(key, -Infinity, Infinity);
  }

  segmentBytes({ sourceId, stream }: StreamKey, seq: number): Uint8Array {
    const bytes = this.#blob(SEGMENT_BYTES, () => `Segment ${seq} of ${stream}`, sourceId, stream, seq);
    return bytes ?? this.#damaged(`segment ${seq} of ${stream} holds no bytes`);
  }

  /** Neighbours' bytes end to end, which for small ones is much quicker. Undefined unless they all read as they are listed. */
  joinedSegments({ sourceId, stream }: StreamKey, segments: readonly SegmentInfo[]): Uint8Array | undefined {
    const sql = `SELECT CAST(group_concat(bytes, '') AS BLOB)
      FROM (SELECT bytes FROM segments WHERE ${OF_STREAM} AND seq BETWEEN ? AND ? ORDER BY seq)`;
    const seqs = [segments[0]?.seq ?? 0, segments.at(-1)?.seq ?? 0];
    const joined = ignoring(isDamage, () => this.db.value(sql, sourceId, stream, ...seqs));
    return joined instanceof Uint8Array && joined.length === sum(segments, ({ bytes }) => bytes) ? joined : undefined;
  }

  /** The `seq` of each segment that has a caller index. */
  indexedSegments({ sourceId, stream }: StreamKey): Set<number> {
    if (this.layout.indexes === 'nowhere') return new Set();
    const [column, table] = this.#indexPlace();
    const sql = `SELECT json_group_array(seq) FROM ${table} WHERE ${OF_STREAM} AND ${column} IS NOT NULL`;
    return new Set(JSON.parse(String(this.db.value(sql, sourceId, stream))) as number[]);
  }

  segmentIndex({ sourceId, stream }: StreamKey, seq: number): Uint8Array | undefined {
    if (this.layout.indexes === 'nowhere') return undefined;
    const what = (): string => `The index of segment ${seq} of ${stream}`;
    return this.#blob(INDEX_BYTES[this.layout.indexes], what, sourceId, stream, seq);
  }

  indexBytes({ sourceId, stream }: StreamKey): number {
    if (this.layout.indexes === 'nowhere') return 0;
    const [column, table] = this.#indexPlace();
    return Number(this.db.value(`SELECT total(length(${column})) FROM ${table} WHERE ${OF_STREAM}`, sourceId, stream));
  }

  /** The time of the stream's newest sealed row. */
  watermark({ sourceId, stream }: StreamKey): bigint | undefined {
    const watermark = this.db.value(`SELECT max(last_ts) FROM segments WHERE ${OF_STREAM}`, sourceId, stream);
    return typeof watermark === 'bigint' ? watermark : undefined;
  }

  /** The times at which a `wal` row is live: all of them past the stream's newest sealed row. */
  liveRange(key: StreamKey): Range {
    const watermark = this.watermark(key);
    return watermark === undefined ? ALL_TIME : { from: watermark + 1n, to: ALL_TIME.to };
  }

  liveTotals(key: StreamKey, within: Range = ALL_TIME): LiveTotals | undefined {
    const [totals] = this.db.all<Stored<LiveTotals>>(
      `SELECT count(*) AS rows, sum(length(row)) AS bytes, min(ts) AS first, max(ts) AS last
       FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ? AND ts BETWEEN ? AND ?`,
      key.sourceId,
      key.stream,
      ...inclusive(this.liveRange(key)),
      ...inclusive(within),
    );
    if (!totals?.rows) return undefined;
    return { rows: Number(totals.rows), bytes: Number(totals.bytes), ...checkedSpan(this.file, key.stream, totals) };
  }

  /** The live rows, oldest first, in parts of bounded size. The caller may write between parts. */
  *liveParts(key: StreamKey, within: Range = ALL_TIME, most = PART): Generator<Row[]> {
    yield* rowsInParts(this.db, key, { from: later(this.liveRange(key).from, within.from), to: within.to }, most);
  }

  /** Oldest first. */
  liveTimes(key: StreamKey): bigint[] {
    const sql = `SELECT ts FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ? AND typeof(ts) = 'integer' ORDER BY ts`;
    return this.db
      .all<{ ts: bigint }>(sql, key.sourceId, key.stream, ...inclusive(this.liveRange(key)))
      .map(({ ts }) => ts);
  }

  /** Each with its place in the order of arrival. */
  clockOffsets(sourceId: number): Iterable<ClockOffset & { id: bigint }> {
    const sql = 'SELECT rowid AS id, ts, offset_ns AS offset FROM clock_offsets WHERE source_id = ? ORDER BY ts';
    return this.db.each(sql, sourceId);
  }

  /**
   * The newest time that a newer dendro has deleted under each name. Nothing may be written there again. An archive
   * without its `bounds` table has none.
   */
  bounds(sourceId: number, of: 'streams' | 'callerStore'): Map<string, bigint> {
    if (!this.layout.tables.has('bounds')) return new Map();
    const sql = `SELECT name, ts FROM bounds WHERE source_id = ? AND kind ${of === 'streams' ? '=' : '<>'} 0`;
    return new Map(this.db.all<{ name: string; ts: bigint }>(sql, sourceId).map(({ name, ts }) => [name, ts]));
  }

  /** Deleting without raising those bounds would let old times be used again, which replicas then miss. */
  obstacleToDeleting(): CambiumError | undefined {
    if (!this.layout.tables.has('bounds')) return undefined;
    const cause = `${basename(this.file)} records what was deleted in a bounds table, which Cambium cannot keep true`;
    return new CambiumError('unsupported', `${cause}. Delete rows with the program that wrote it.`);
  }

  /** The whole archive as the bytes of one file. */
  serialize(): Uint8Array {
    return this.db.serialize();
  }

  /** Writes this snapshot, page for page, to `destination`. Messages call that file `name`. */
  async copyPages(destination: string, name: string, onStep: (fraction: number) => void): Promise<void> {
    await this.db.backUp(destination, onStep).catch((error: unknown) => {
      throw explain(error, name);
    });
  }

  protected segmentsBySeq({ sourceId, stream }: StreamKey, firstSeq: number, lastSeq: number): SegmentInfo[] {
    const rows = this.db.all<Stored<SegmentInfo>>(
      `${SELECT_SEGMENTS} WHERE ${OF_STREAM} AND seq BETWEEN ? AND ? ORDER BY seq`,
      ...[sourceId, stream, firstSeq, lastSeq],
    );
    return rows.map((row) => checkedSegment(this.file, stream, row));
  }

  protected brokenMap(sourceId: number, column: 'labels' | 'metadata', _text: string): Map<string, string> {
    return this.#damaged(
      `the ${column} of source ${sourceId} ${column === 'labels' ? 'are' : 'is'} not a JSON object of strings`,
    );
  }

  #indexPlace(): [column: string, table: string] {
    return this.layout.indexes === 'table' ? ['bytes', 'segment_indexes'] : ['caller_index', 'segments'];
  }

  protected stringMap(id: number, column: 'labels' | 'metadata'): Map<string, string> {
    const bytes = this.sourceText(id, column);
    const text = bytes.toString();
    return (isUtf8(bytes) ? readStringMap(text) : undefined) ?? this.brokenMap(id, column, text);
  }

  #blob({ sql, limit }: BlobQuery, what: () => string, ...key: (number | string)[]): Uint8Array | undefined {
    const value = this.db.value(sql, ...key);
    if (typeof value === 'bigint') throw overLimit(what(), Number(value), limit);
    return value instanceof Uint8Array ? value : undefined;
  }

  #damaged(detail: string): never {
    throw damaged(this.file, detail);
  }
}
