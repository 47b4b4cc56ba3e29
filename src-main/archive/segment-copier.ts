// Moves segments into a new archive inside SQLite, so that their bytes never reach JavaScript.

import { attempt, isKind } from '../common/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Connection } from './connection.ts';
import { explain } from './failures.ts';
import type { StreamKey } from './records.ts';
import type { Layout } from './schema.ts';
import { revisionOf, walBytes } from './sidecars.ts';
import type { Snapshot } from './snapshot.ts';

const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('hex');
const byteFromEnd = (place: number): string => `(instr(x'${EVERY_BYTE}', substr(own.bytes, -${place}, 1)) - 1)`;
const FOOTER_BYTES = `(${byteFromEnd(8)} + 256 * ${byteFromEnd(7)} + 65536 * ${byteFromEnd(6)})`;

/** A segment whose two ends are surely those of a Parquet file. Any other is for a reader to look at, and to report. */
const IS_FRAMED = `typeof(own.bytes) = 'blob' AND length(own.bytes) <= ${LIMITS.segmentBytes}
  AND substr(own.bytes, 1, 4) = x'50415231' AND substr(own.bytes, -5) = x'0050415231'
  AND ${FOOTER_BYTES} BETWEEN 1 AND length(own.bytes) - 8 AND substr(own.bytes, -8 - ${FOOTER_BYTES}, 1) <> x'00'`;

const CHOSEN = 'own.source_id = ? AND own.stream = ? AND own.seq IN (SELECT value FROM json_each(?))';

export class SegmentCopier {
  readonly #db: Connection;
  readonly #layout: Layout;
  #input: { snapshot: Snapshot; isAttached: boolean; isUsable: boolean } | undefined;

  /** For the connection that `buildArchive` gives. */
  constructor(db: Connection, layout: Layout) {
    this.#db = db;
    this.#layout = layout;
  }

  /** Each keeps its `seq`, and takes its caller index along. Returns those that it has copied, which may be none. */
  copy(snapshot: Snapshot, sourceId: number, to: StreamKey, seqs: readonly number[]): Set<number> {
    if (!this.#attach(snapshot)) return new Set();
    const { indexes } = snapshot.layout;
    const index = { nowhere: 'NULL', column: 'CAST(own.caller_index AS BLOB)', table: 'CAST(beside.bytes AS BLOB)' }[
      indexes
    ];
    const beside =
      indexes === 'table' ? 'LEFT JOIN input.segment_indexes AS beside USING (source_id, stream, seq)' : '';
    const inColumn = this.#layout.indexes === 'column';
    const chosen = (some: readonly number[]): [number, number, string, string] => [
      to.sourceId,
      sourceId,
      to.stream,
      JSON.stringify(some),
    ];
    try {
      const count = this.#db.run(
        `INSERT INTO main.segments (source_id, stream, seq, rows, first_ts, last_ts, bytes${inColumn ? ', caller_index' : ''})
         SELECT ?, own.stream, own.seq, CAST(own.rows AS INTEGER), own.first_ts, own.last_ts, own.bytes${inColumn ? `, ${index}` : ''}
         FROM input.segments AS own ${inColumn ? beside : ''} WHERE ${CHOSEN} AND ${IS_FRAMED}`,
        ...chosen(seqs),
      );
      const copied = count === seqs.length ? seqs : this.#storedOf(to, seqs);
      if (!inColumn && indexes !== 'nowhere')
        this.#db.run(
          `INSERT INTO main.segment_indexes (source_id, stream, seq, bytes)
           SELECT ?, own.stream, own.seq, ${index} FROM input.segments AS own ${beside} WHERE ${CHOSEN} AND ${index} IS NOT NULL`,
          ...chosen(copied),
        );
      return new Set(copied);
    } catch (error) {
      throw isKind(error, 'damaged') ? explain(error.cause, snapshot.file) : error;
    }
  }

  #storedOf({ sourceId, stream }: StreamKey, seqs: readonly number[]): number[] {
    return this.#db
      .all<{ seq: bigint }>(
        `SELECT seq FROM main.segments AS own WHERE ${CHOSEN}`,
        sourceId,
        stream,
        JSON.stringify(seqs),
      )
      .map(({ seq }) => Number(seq));
  }

  /**
   * A second connection must see what the snapshot does. It does if the snapshot lies wholly in the main file: its read lock
   * then keeps any writer's changes in the `-wal`, and a snapshot without a lock is confirmed afterwards in any case.
   */
  #attach(snapshot: Snapshot): boolean {
    if (this.#input?.snapshot === snapshot) return this.#input.isUsable;
    // SQLite detaches nothing within a transaction. Nobody sees the new archive yet.
    if (this.#input?.isAttached) this.#db.exec('COMMIT; DETACH input; BEGIN');
    const { path, revision, isConverted } = snapshot;
    const isWhole = (): boolean => !isConverted && walBytes(path) === 0 && revisionOf(path) === revision;
    const isAttached = isWhole() && attempt(() => this.#db.attachImmutable(path, 'input')) === true;
    this.#input = { snapshot, isAttached, isUsable: isAttached && isWhole() };
    return this.#input.isUsable;
  }
}
