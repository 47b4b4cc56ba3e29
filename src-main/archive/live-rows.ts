// Reads a stream's `wal` rows a part at a time. SQLite joins each part's values, since handing them over one by one would
// take three times as long.

import type { Range } from '../common/span.ts';
import { LIMITS, overLimit } from '../contract/limits.ts';
import type { Connection } from './connection.ts';
import { damaged } from './failures.ts';
import type { Row, StreamKey } from './records.ts';
import { inclusive, OF_STREAM } from './sql.ts';

export interface PartSize {
  rows: number;
  bytes: number;
}

const NEXT = `FROM wal WHERE ${OF_STREAM} AND ts BETWEEN ? AND ? ORDER BY ts LIMIT ?`;

/** A length of -1 stands for a value of the wrong type. */
const OUTLINE = `SELECT group_concat(ts) AS times, group_concat(wall_offset) AS offsets, group_concat(length) AS lengths
  FROM (SELECT ts, iif(typeof(wall_offset) = 'integer', wall_offset, 0) AS wall_offset,
    iif(typeof(ts) = 'integer' AND typeof(wall_offset) = 'integer', ifnull(octet_length(row), -1), -1) AS length ${NEXT})`;

const BYTES = `SELECT CAST(group_concat(row, '') AS BLOB) FROM (SELECT row ${NEXT})`;

/** Oldest first. The caller may write between parts. */
export function* rowsInParts(
  db: Connection,
  { sourceId, stream }: StreamKey,
  within: Range,
  most: PartSize,
): Generator<Row[]> {
  // Large rows make short parts, which need not look far ahead.
  for (let [{ from }, ahead] = [within, most.rows]; ;) {
    const rest = [sourceId, stream, ...inclusive({ from, to: within.to })] as const;
    const [outline] = db.all<Record<'times' | 'offsets' | 'lengths', string | null>>(OUTLINE, ...rest, ahead);
    if (!outline?.lengths) return;
    const [times = [], offsets = []] = [outline.times?.split(','), outline.offsets?.split(',')];
    const ends: number[] = [];
    for (const length of outline.lengths.split(',').map(Number)) {
      if (length < 0) throw damaged(db.name, `a row of ${stream} has a value of the wrong type`);
      if (length > LIMITS.rowBytes)
        throw overLimit(`The row of ${stream} at ${times[ends.length]}`, length, LIMITS.rowBytes);
      const end = (ends.at(-1) ?? 0) + length;
      ends.push(end);
      if (end >= most.bytes) break;
    }

    const bytes = db.value(BYTES, ...rest, ends.length) ?? Buffer.alloc(0);
    if (!Buffer.isBuffer(bytes) || bytes.length !== ends.at(-1))
      throw damaged(db.name, `the rows of ${stream} are not of their lengths`);
    const rows = ends.map((end, index) => {
      const ts = BigInt(times[index] ?? 0);
      // A damaged index could otherwise send this loop back to rows that it has had, for ever.
      if (ts < from) throw damaged(db.name, `the rows of ${stream} are out of order`);
      from = ts + 1n;
      return { ts, wallOffset: BigInt(offsets[index] ?? 0), bytes: bytes.subarray(ends[index - 1] ?? 0, end) };
    });
    ahead = Math.min(most.rows, 2 * rows.length + 64);
    yield rows;
  }
}
