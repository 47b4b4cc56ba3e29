// What a dataset already holds. Times are compared one by one, so that a gap which was filled later is noticed.

import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { RawFile } from '../../../archive/pages/raw-file.ts';
import { lowerBound } from '../../../common/collections.ts';
import { overlap, type Span } from '../../../common/span.ts';
import { ParquetReader } from '../../../parquet/reader.ts';
import type { Entry } from '../caller-entries.ts';

export type IsHeld = (time: bigint) => boolean;

export class HeldTimes {
  readonly #times = new LRUCache<string, BigInt64Array>({
    maxSize: 128e6,
    sizeCalculation: ({ byteLength }) => byteLength + 1,
    memoMethod: sortedTimesOfPart,
  });

  /** Undefined if none of the files reaches into the span. */
  within(files: readonly (Span & { path: string })[], span: Span): IsHeld | undefined {
    const near = files.filter((file) => overlap(file, span));
    if (near.length === 0) return undefined;
    return (time) =>
      near.some(({ path, first, last }) => time >= first && time <= last && has(this.#times.memo(path), time));
  }
}

function sortedTimesOfPart(path: string): BigInt64Array {
  using raw = new RawFile(path);
  const reader = new ParquetReader(raw);
  const times = new BigInt64Array(reader.footer.rows);
  let filled = 0;
  for (const table of reader.tables([0]))
    for (const time of table.getChildAt(0) as Iterable<bigint>) times[filled++] = time;
  return times.sort();
}

const has = (sorted: BigInt64Array, time: bigint): boolean => sorted[lowerBound(sorted, time)] === time;

/** Those that the files lack. Equal entries are legal, so each of theirs stands for one. */
export function* newEntries(entries: Iterable<Entry>, paths: readonly string[]): Generator<Entry> {
  const digestOf = ({ name, ts, bytes }: Entry): string =>
    hash('sha1', Buffer.concat([Buffer.from(`${name}\0${ts}\0`), bytes]), 'base64');
  const held = new Map<string, number>();
  for (const path of paths) {
    using raw = new RawFile(path);
    for (const table of new ParquetReader(raw).tables()) {
      for (const { name, ts_ns: ts, value } of table as Iterable<{ name: string; ts_ns: bigint; value: Uint8Array }>) {
        const digest = digestOf({ name, ts, bytes: value });
        held.set(digest, (held.get(digest) ?? 0) + 1);
      }
    }
  }
  for (const entry of entries) {
    const digest = digestOf(entry);
    const count = held.get(digest) ?? 0;
    if (count > 0) held.set(digest, count - 1);
    else yield entry;
  }
}
