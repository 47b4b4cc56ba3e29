// Rows on their way to a writer's thread. A message copies an array of objects one by one, but a typed array at once.

import { getOrAdd } from '../common/collections.ts';
import { CambiumError, type Failure, messageOf } from '../common/errors.ts';
import { exactJson } from '../common/json.ts';
import { formatSize } from '../common/words.ts';
import { LIMITS, overLimit } from './limits.ts';
import type { LateRow } from './writing.ts';

export interface NewRow {
  stream: string;
  /** Nanoseconds. */
  ts: bigint;
  /** The wall clock minus `ts`. */
  wallOffset?: bigint;
  /** Bytes; text, which is stored as UTF-8; or an object, which is stored as JSON with exact `bigint`s. */
  data: Uint8Array | string | object;
}

type CheckedRow = Required<Omit<NewRow, 'data'>> & { data: Uint8Array | string };

/** Several appends, for one commit. */
export interface PackedAppends {
  /** For each append. */
  sourceIds: number[];
  rowCounts: number[];
  /** For each row: an index into `streams`, its time, its wall offset, and where it ends in `bytes`. */
  streamIndexes: Uint32Array;
  times: BigInt64Array;
  wallOffsets: BigInt64Array;
  ends: Uint32Array;
  streams: string[];
  bytes: Uint8Array;
}

/** By the index of an append. Most have neither. */
export interface AppendOutcomes {
  late: Map<number, LateRow[]>;
  failures: Map<number, Failure>;
}

export interface UnpackedRow {
  stream: string;
  ts: bigint;
  wallOffset: bigint;
  bytes: Uint8Array;
}

/** What a waiting row costs besides its bytes. */
const ROW_OVERHEAD_BYTES = 200;

const utf8 = new TextEncoder();
const isName = (value: unknown): boolean => typeof value === 'string' && value !== '' && value.isWellFormed();
const isTime = (value: unknown): boolean => typeof value === 'bigint' && BigInt.asIntN(64, value) === value;

export class RowPacker {
  readonly #sourceIds: number[] = [];
  readonly #rowCounts: number[] = [];
  readonly #rows: { stream: number; ts: bigint; wallOffset: bigint; end: number }[] = [];
  readonly #streams = new Map<string, number>();
  #bytes = new Uint8Array(1024);

  /** About how much memory the rows take. */
  get weight(): number {
    return this.#end + this.#rows.length * ROW_OVERHEAD_BYTES;
  }

  /** Copies the rows of one append, or none of them if it throws. `room` is the most that `weight` may reach. */
  add(sourceId: number, rows: Iterable<NewRow>, room: number): number {
    if (!(Symbol.iterator in Object(rows))) throw new CambiumError('usage', 'Give the rows as an array.');
    const before = this.#rows.length;
    try {
      for (const row of rows) {
        this.#addRow(checkedRow(row));
        if (this.weight > room) throw tooMuchWaiting();
      }
    } catch (error) {
      this.#rows.length = before;
      throw error;
    }
    this.#sourceIds.push(sourceId);
    this.#rowCounts.push(this.#rows.length - before);
    return this.#rows.length - before;
  }

  pack(): PackedAppends {
    const { length } = this.#rows;
    const packed = {
      sourceIds: this.#sourceIds,
      rowCounts: this.#rowCounts,
      streamIndexes: new Uint32Array(length),
      times: new BigInt64Array(length),
      wallOffsets: new BigInt64Array(length),
      ends: new Uint32Array(length),
      streams: [...this.#streams.keys()],
      bytes: this.#bytes.slice(0, this.#end),
    };
    this.#rows.forEach(({ stream, ts, wallOffset, end }, index) => {
      packed.streamIndexes[index] = stream;
      packed.times[index] = ts;
      packed.wallOffsets[index] = wallOffset;
      packed.ends[index] = end;
    });
    return packed;
  }

  get #end(): number {
    return this.#rows.at(-1)?.end ?? 0;
  }

  #addRow({ stream, ts, wallOffset, data }: CheckedRow): void {
    const end = this.#end + this.#write(data);
    const index = getOrAdd(this.#streams, stream, () => this.#streams.size);
    this.#rows.push({ stream: index, ts, wallOffset, end });
  }

  /** Returns how many bytes it wrote. */
  #write(data: Uint8Array | string): number {
    const start = this.#end;
    refuseLargeRow(data.length);
    // A UTF-16 unit takes at most three bytes.
    const needed = start + data.length * (typeof data === 'string' ? 3 : 1);
    if (needed > this.#bytes.length) {
      const grown = new Uint8Array(Math.max(needed, 2 * this.#bytes.length));
      grown.set(this.#bytes.subarray(0, start));
      this.#bytes = grown;
    }
    if (typeof data === 'string') return refuseLargeRow(utf8.encodeInto(data, this.#bytes.subarray(start)).written);
    this.#bytes.set(data, start);
    return data.length;
  }
}

/** Checked by hand: a schema would take longer than storing the row does. */
export function checkedRow(row: NewRow): CheckedRow {
  try {
    const { stream, ts, wallOffset = 0n, data } = row;
    if (!isName(stream)) throw new Error('its stream must be a name');
    if (!isTime(ts) || !isTime(wallOffset)) throw new Error('its times must be 64-bit bigints of nanoseconds');
    return { stream, ts, wallOffset, data: serialized(data) };
  } catch (error) {
    throw new CambiumError('usage', `A row cannot be appended: ${messageOf(error)}.`, { cause: error });
  }
}

function serialized(data: unknown): Uint8Array | string {
  if (data instanceof Uint8Array || (typeof data === 'string' && data.isWellFormed())) return data;
  if (typeof data === 'object' && data !== null) return exactJson(data);
  throw new Error('its data must be a Uint8Array, well-formed text or an object');
}

/** `bytes` is the packed ones as whatever kind of view the rows should be. */
export function* unpackAppends(
  packed: PackedAppends,
  bytes = packed.bytes,
): Generator<{ sourceId: number; rows: UnpackedRow[] }> {
  let row = 0;
  for (const [index, sourceId] of packed.sourceIds.entries()) {
    const rows: UnpackedRow[] = [];
    for (const end = row + (packed.rowCounts[index] ?? 0); row < end; row++) {
      rows.push({
        stream: packed.streams[packed.streamIndexes[row] ?? 0] ?? '',
        ts: packed.times[row] ?? 0n,
        wallOffset: packed.wallOffsets[row] ?? 0n,
        bytes: bytes.subarray(row === 0 ? 0 : packed.ends[row - 1], packed.ends[row]),
      });
    }
    yield { sourceId, rows };
  }
}

function refuseLargeRow(bytes: number): number {
  if (bytes <= LIMITS.rowBytes) return bytes;
  throw overLimit('A row', bytes, LIMITS.rowBytes);
}

function tooMuchWaiting(): CambiumError {
  const cause = `More than ${formatSize(LIMITS.waitingBytes)} of rows would be waiting to be stored`;
  return new CambiumError('limit', `${cause}. Append less at once, and await each append or ready().`);
}
