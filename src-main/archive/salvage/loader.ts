// Stores salvaged records in a new archive under their old rowids, so that the old indexes can be held against them.

import type { Connection } from '../connection.ts';
import type { Value } from '../pages/record.ts';
import type { SchemaVersion } from '../schema.ts';
import { OF_STREAM } from '../sql.ts';
import type { ListedTable, Table } from './tables.ts';

/** What an index says of one record. `key` is a segment's `seq`, or else a time. */
export interface Listing {
  sourceId: bigint;
  stream: string;
  key: bigint;
  rowid: bigint;
}

const COLUMNS: Record<Table, string> = {
  sources: 'id, labels, metadata, complete, clock_anchor_wall_ns, uuid, heartbeat, heartbeat_interval_ns',
  segments: 'rowid, source_id, stream, seq, rows, first_ts, last_ts, bytes',
  wal: 'rowid, source_id, stream, ts, wall_offset, row',
  clock_offsets: 'rowid, source_id, ts, offset_ns',
  caller_rows: 'rowid, source_id, stream, ts, blob',
  documents: 'id, uuid, kind, name, schema, body, created_wall_ns, supersedes',
  segment_indexes: 'source_id, stream, seq, bytes',
};

const keyOf = (table: ListedTable): string => (table === 'segments' ? 'seq' : 'ts');

/** No archive has ids or `seq`s this high, and JavaScript's numbers still hold those after it. */
const PLAUSIBLE = 2n ** 40n;
const isPlausible = (value: Value | undefined): boolean =>
  typeof value === 'bigint' && value >= 0n && value < PLAUSIBLE;

export class Loader {
  readonly #db: Connection;
  readonly #columns: Record<Table, string>;
  /** The next rowid or `seq` that no old record can have. */
  #spare = PLAUSIBLE;

  constructor(db: Connection, version: SchemaVersion) {
    this.#db = db;
    this.#columns = { ...COLUMNS, segments: COLUMNS.segments + (version === 4 ? ', caller_index' : '') };
  }

  /** Returns the rowid that it got, or undefined if it has no place, such as when another has its key. */
  add(table: Table, rowid: bigint, values: Value[]): bigint | undefined {
    const tryWith = (own: Value[], ...ids: bigint[]): bigint | undefined =>
      ids.find((id) => this.#insert(table, [id, ...own]));
    if (table === 'segment_indexes') return this.#insert(table, values) ? rowid : undefined;
    if (table === 'documents' || table === 'sources')
      return isPlausible(rowid) ? tryWith(values.slice(1), rowid) : undefined;
    if (!isPlausible(values[0])) return undefined;
    if (table !== 'segments') return tryWith(values, rowid, this.#spare++);

    // A figure of the wrong type is corrected later, from the segment.
    const own = values.map((value, column) => (column >= 3 && column <= 5 && typeof value !== 'bigint' ? 0n : value));
    const id = isPlausible(own[2]) ? tryWith(own, rowid, this.#spare++) : undefined;
    // Its `seq` is damaged, or another's is. Its times will put it in order.
    return id !== undefined || this.holds(table, own) ? id : tryWith(own.with(2, this.#spare++), rowid, this.#spare++);
  }

  /** Whether this very segment or row is already there. */
  holds(table: 'segments' | 'wal', values: readonly Value[]): boolean {
    const [content, at] = table === 'segments' ? ['bytes', 6] : ['row', 4];
    const sql = `SELECT 1 FROM ${table} WHERE ${OF_STREAM} AND ${keyOf(table)} = ? AND ${content} = ?`;
    return this.#db.value(sql, ...values.slice(0, 3), values[at] ?? null) !== undefined;
  }

  /** What became of the record that an index lists. `other-key` means that the two disagree on its time or `seq`. */
  reconcile(table: ListedTable, { sourceId, stream, key, rowid }: Listing): 'saved' | 'other-key' | 'absent' {
    const exists = (where: string, ...parameters: Value[]): boolean =>
      this.#db.value(`SELECT 1 FROM ${table} WHERE ${where} LIMIT 1`, ...parameters) !== undefined;
    // Several caller store entries may have one time.
    if (table !== 'caller_rows' && exists(`${OF_STREAM} AND ${keyOf(table)} = ?`, sourceId, stream, key))
      return 'saved';
    const [own] = this.#db.all<Listing>(
      `SELECT source_id AS sourceId, stream, ${keyOf(table)} AS key FROM ${table} WHERE rowid = ?`,
      rowid,
    );
    if (!own) return 'absent';
    if (own.key !== key) return 'other-key';

    // If they disagree on its stream, it moves to the listed one where its own is damaged. Such a name is one that no other record has.
    const isAlone = !exists(`${OF_STREAM} AND rowid <> ?`, own.sourceId, own.stream, rowid);
    if (isAlone && exists(OF_STREAM, sourceId, stream))
      this.#db.run(`UPDATE ${table} SET source_id = ?, stream = ? WHERE rowid = ?`, sourceId, stream, rowid);
    return 'saved';
  }

  remove(table: ListedTable, rowid: bigint): void {
    this.#db.run(`DELETE FROM ${table} WHERE rowid = ?`, rowid);
  }

  #insert(table: Table, values: readonly Value[]): boolean {
    const columns = this.#columns[table];
    const row = columns.split(',').map((_, index) => values[index] ?? null);
    const sql = `INSERT OR IGNORE INTO ${table} (${columns}) VALUES (${row.map(() => '?').join()})`;
    return this.#db.run(sql, ...row) === 1;
  }
}
