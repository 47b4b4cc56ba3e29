// The rows that earlier sessions stored in a stream, by the time that each came with. A line that is offered again is
// told by them.

import type { Field } from '@uwdata/flechette';
import { Connection } from '../archive/connection.ts';
import type { Editor } from '../archive/editor.ts';
import { IN_MEMORY } from '../archive/sidecars.ts';
import { ascending, lowerBound } from '../common/collections.ts';
import { CambiumError, isUnreadable } from '../common/errors.ts';
import { ALL_TIME, later, type Span, spanOfTimes } from '../common/span.ts';
import { digestRows, meaningOf } from '../encoders/digest.ts';
import type { ColumnMeaning } from '../encoders/encoder.ts';
import { encodePart } from '../encoders/part.ts';
import { decode } from '../parquet/codec.ts';
import { timeColumnOf } from '../stream/segment-times.ts';
import { encodeTail, type Tail } from '../stream/tail.ts';

export interface TimedLine {
  time: bigint;
  bytes: Uint8Array;
}

/** A segment whose rows are not yet in the table. */
interface Unread {
  last: bigint;
  read: () => Uint8Array;
  /** Of the times that its rows came with, once that is known. Late rows make it reach back past its own. */
  span?: Span;
}

export class EarlierRows implements Disposable {
  /** No row that has been looked at came with a later time. */
  reach: bigint;
  readonly #tail: Tail;
  readonly #floor: bigint;
  readonly #unread = new Set<Unread>();
  /** A temporary table spills to disk, and is gone with the process. */
  readonly #db = new Connection(IN_MEMORY, 'the temporary files for finding repeats', 'create');

  /** `floor` is the time of the newest of them. */
  constructor(editor: Editor, tail: Tail, floor: bigint) {
    [this.#tail, this.#floor, this.reach] = [tail, floor, floor];
    this.#db.exec(`PRAGMA temp_store = FILE;
      CREATE TEMP TABLE stored (time INTEGER, digest TEXT, unmatched INTEGER, PRIMARY KEY (time, digest)) WITHOUT ROWID; BEGIN`);
    for (const { seq, first, last } of editor.segments(tail.key))
      if (first <= floor) this.#unread.add({ last, read: () => editor.segmentBytes(tail.key, seq) });
    const within = { from: ALL_TIME.from, to: floor + 1n };
    encodeTail(editor, { ...tail, within }, ({ last, bytes }) => this.#unread.add({ last, read: () => bytes }));
  }

  /** Whether each is stored already. A stored row stands for one line, so a line that comes twice needs two. */
  match(lines: readonly TimedLine[]): boolean[] {
    const times = lines.map(({ time }) => time).sort(ascending);
    // A row is stored before its own time only if that was a leap into the future.
    const from = (times.at(-1) ?? this.#floor) > this.#floor ? ALL_TIME.from : (times[0] ?? this.#floor);
    for (const segment of this.#unread) if (segment.last >= from) this.#readIfNeeded(segment, times);

    const digests = this.#digestsOfLines(lines);
    const sql = 'UPDATE stored SET unmatched = unmatched - 1 WHERE time = ? AND digest = ? AND unmatched > 0';
    return lines.map(({ time }, index) => this.#db.run(sql, time, digests.get(BigInt(index)) ?? '') === 1);
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }

  #readIfNeeded(segment: Unread, sortedTimes: readonly bigint[]): void {
    try {
      const span = (segment.span ??= spanOfTimes([...this.#ownTimes(segment.read()).values()]));
      this.reach = later(this.reach, span?.last ?? this.reach);
      if (span && !hasAnyIn(sortedTimes, span)) return;
      const bytes = segment.read();
      const digests = this.#digestsOf(bytes);
      const sql = 'INSERT INTO stored VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET unmatched = unmatched + 1';
      for (const [ts, time] of this.#ownTimes(bytes)) this.#db.run(sql, time, digests.get(ts) ?? '');
    } catch (error) {
      // It is damaged, or retention has since removed it. Either way, its lines are better stored again.
      if (!isUnreadable(error)) throw error;
    }
    this.#unread.delete(segment);
  }

  /** By the time at which each is stored. */
  #ownTimes(segment: Uint8Array): Map<bigint, bigint> {
    const { timeColumn, offsetColumn } = this.#tail.encoder;
    const [times = [], offsets] = [timeColumnOf(segment, timeColumn), timeColumnOf(segment, offsetColumn)];
    return new Map(times.flatMap((ts, row) => (ts > this.#floor ? [] : [[ts, ts + (offsets?.[row] ?? 0n)]])));
  }

  /** By their index. They are encoded, since a sealed row can be compared only by its columns. */
  #digestsOfLines(lines: readonly TimedLine[]): Map<bigint, string> {
    const rows = lines.map(({ bytes }, index) => ({ ts: BigInt(index), wallOffset: 0n, bytes }));
    const { segment } = encodePart(this.#tail, [], rows);
    return segment ? this.#digestsOf(segment.bytes) : new Map<bigint, string>();
  }

  #digestsOf(segment: Uint8Array): Map<bigint, string> {
    const { encoder, key } = this.#tail;
    const meaning = (field: Field): ColumnMeaning | undefined =>
      field.name === encoder.timeColumn || field.name === encoder.offsetColumn ? undefined : meaningOf(encoder, field);
    const digests = encoder.timeColumn === undefined ? undefined : digestRows(encoder, decode(segment), meaning);
    if (digests) return digests;
    const cause = `A line is older than the last row of ${key.stream}, and only an encoder that names its time column`;
    throw new CambiumError('encoder', `${cause} can tell whether it is stored already.`);
  }
}

function hasAnyIn(sorted: readonly bigint[], { first, last }: Span): boolean {
  const time = sorted[lowerBound(sorted, first)];
  return time !== undefined && time <= last;
}
