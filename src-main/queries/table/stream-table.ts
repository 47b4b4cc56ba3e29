// One stream as Parquet: its segments, and its live rows as they would be sealed. What is damaged is noted and skipped.

import type { Table } from '@uwdata/flechette';
import { LRUCache } from 'lru-cache';
import { identityOf } from '../../archive/disk.ts';
import type { Segment } from '../../archive/records.ts';
import { walBytes } from '../../archive/sidecars.ts';
import type { TolerantSnapshot } from '../../archive/tolerant.ts';
import { sum } from '../../common/collections.ts';
import { clauseOf, isUnreadable } from '../../common/errors.ts';
import { ALL_TIME, type Range, type Span, touches } from '../../common/span.ts';
import type { SourceInfo, StreamInfo } from '../../contract/catalog.ts';
import type { Omission } from '../../contract/reports.ts';
import { liveSpanOf } from '../../contract/totals.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { consuming, type Encoder } from '../../encoders/encoder.ts';
import type { TailLosses } from '../../encoders/part.ts';
import { encodeTail, type Tail } from '../../encoders/tail.ts';
import { decode } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import { inMemory, project } from '../../parquet/project.ts';
import { tailOf } from '../catalog.ts';
import { type Place, placeOf, unreadableRows, withoutEncoder } from '../../stream/losses.ts';
import { type Outline, outlineOf } from './outline.ts';

/** What a question needs of its caller. `step` and `throwIfCancelled` throw once it is cancelled. */
export interface Asking {
  encoders: Encoders;
  step: (step: string, fraction?: number) => void;
  throwIfCancelled: () => void;
}

export interface Piece extends Span {
  /** As the catalog counts them. */
  rows: number;
  key: string;
  read: () => Uint8Array;
}

/** A segment, or all the live rows, which are encoded only when their pieces are asked for. */
export interface Run extends Span {
  rows: number;
  pieces: () => Piece[];
}

// Each thread keeps these from one question to the next, so that scrolling decodes nothing twice.
const outlines = new LRUCache<string, Outline>({
  maxSize: 24e6,
  sizeCalculation: ({ bytes, keys }) => 400 + bytes.byteLength + [...keys].join().length,
});
const tails = new LRUCache<string, { segments: Segment[]; losses: TailLosses }>({
  maxSize: 64e6,
  sizeCalculation: ({ segments }) => 1 + sum(segments, ({ bytes }) => bytes.length),
});
const decoded = new LRUCache<string, Table[]>({ maxSize: 24e6, maxEntrySize: 12e6 });

export class StreamTable {
  readonly place: Place;
  readonly source: SourceInfo;
  readonly stream: StreamInfo;
  readonly encoder: Encoder | undefined;
  /** In time order. */
  readonly runs: Run[];
  readonly #asking: Asking;
  readonly #snapshot: TolerantSnapshot;
  readonly #liveKey: string = '';
  readonly #leftOut = new Map<string, Omission>();

  constructor(snapshot: TolerantSnapshot, source: SourceInfo, stream: StreamInfo, asking: Asking) {
    this.place = placeOf(snapshot, source, stream.name);
    this.source = source;
    this.stream = stream;
    this.#asking = asking;
    this.#snapshot = snapshot;
    const tail = tailOf(source, stream.name, asking.encoders);
    this.encoder = tail?.encoder;

    // A recorder never changes a segment that it has stored, so its every write need not empty the caches.
    const epoch = walBytes(snapshot.path) > 0 ? identityOf(snapshot.path) : snapshot.revision;
    const keyOf = (...figures: (bigint | number)[]): string =>
      [epoch, source.uuid, source.id, stream.name, this.encoder?.name, ...figures].join('\0');
    this.runs = snapshot.segments(this.place).map(({ seq, first, last, rows, bytes }) => {
      const piece = {
        first,
        last,
        rows,
        key: keyOf(seq, first, last, bytes),
        read: () => snapshot.segmentBytes(this.place, seq),
      };
      return { first, last, rows, pieces: () => [piece] };
    });
    const span = liveSpanOf(stream);
    if (!span) return;
    const live = { ...span, rows: stream.liveRows };
    const key = keyOf(span.first, span.last, stream.liveBytes, source.streams.length);
    this.#liveKey = key;
    let pieces: Piece[] | undefined;
    this.runs.push({ ...live, pieces: () => (pieces ??= this.#encode(tail, live, key)) });
  }

  /** All that was asked for so far, and could not be read. */
  get leftOut(): Omission[] {
    return [...this.#leftOut.values()];
  }

  /** Those that touch the range and have a readable footer. */
  *pieces(range: Range = ALL_TIME): Generator<[Piece, Outline]> {
    const runs = this.runs.filter((run) => touches(range, run));
    for (const [index, run] of runs.entries()) {
      this.#asking.step(`Reading ${this.stream.name}`, index / runs.length);
      for (const piece of run.pieces()) {
        const outline = touches(range, piece) && this.outline(piece);
        if (outline) yield [piece, outline];
      }
    }
  }

  /** For a follower. It encodes only the next part of the live rows, where the encoder allows that. */
  *piecesFrom(time: bigint): Generator<[Piece, Outline]> {
    yield* this.pieces({ from: time, to: this.stream.seal ?? ALL_TIME.from });
    const tail = tailOf(this.source, this.stream.name, this.#asking.encoders);
    const [part = []] = this.#snapshot.liveParts(this.place, { from: time, to: ALL_TIME.to });
    if (part.length === 0) return;
    const live = consuming(part);
    const within = tail?.encoder.anchors ? { from: live.first, to: live.last + 1n } : ALL_TIME;
    const key = `${this.#liveKey}\0${within.from}`;
    for (const piece of this.#encode(tail && { ...tail, within }, live, key)) {
      const outline = piece.last >= time && this.outline(piece);
      if (outline) yield [piece, outline];
    }
  }

  outline(piece: Piece): Outline | undefined {
    this.#asking.throwIfCancelled();
    try {
      const outline = outlines.get(piece.key) ?? outlineOf(piece.read(), this.encoder);
      outlines.set(piece.key, outline);
      return outline;
    } catch (error) {
      this.leaveOut(piece, error);
      return undefined;
    }
  }

  /** The piece's rows in batches, with just these columns in this order. They end early where it is damaged. */
  *tables(piece: Piece, columns: readonly number[]): Generator<Table> {
    const key = `${piece.key}\0${columns.join()}`;
    try {
      const known = decoded.get(key);
      if (known) {
        yield* known;
        return;
      }
      const file = piece.read();
      const narrow = project(inMemory(file), readFooter(file), columns);
      const size = readFooter(narrow).decodedBytes + 1000 * (columns.length + 1);
      const kept: Table[] = [];
      for (const table of decode(narrow)) {
        if (size <= decoded.maxEntrySize) kept.push(table);
        yield table;
      }
      decoded.set(key, kept, { size });
    } catch (error) {
      this.leaveOut(piece, error);
    }
  }

  /** Throws any error but that of bytes which cannot be read. */
  leaveOut({ first, last, rows, key }: Omit<Piece, 'read'>, error: unknown): void {
    if (!isUnreadable(error)) throw error;
    const reason = error.kind === 'limit' ? 'over-limit' : 'damaged-segment';
    this.#leftOut.set(key, { ...this.place, first, last, rows, reason, detail: clauseOf(error) });
  }

  #encode(tail: Tail | undefined, live: Span & { rows: number }, key: string): Piece[] {
    if (!tail) {
      this.#leftOut.set(key, withoutEncoder(this.place, this.source, live));
      return [];
    }
    try {
      const encoded = tails.get(key) ?? this.#encodeAfresh(tail, live.rows);
      tails.set(key, encoded);
      for (const omission of unreadableRows(this.place, encoded.losses)) this.#leftOut.set(key, omission);
      return encoded.segments.map(({ first, last, rows, bytes }) => ({
        first,
        last,
        rows,
        key: `${key}\0${first}`,
        read: () => bytes,
      }));
    } catch (error) {
      this.leaveOut({ ...live, key }, error);
      return [];
    }
  }

  #encodeAfresh(tail: Tail, rows: number): { segments: Segment[]; losses: TailLosses } {
    const segments: Segment[] = [];
    const losses = encodeTail(this.#snapshot, tail, (segment) => {
      segments.push(segment);
      this.#asking.step(`Reading the unsealed rows of ${this.stream.name}`, sum(segments, (each) => each.rows) / rows);
    });
    return { segments, losses };
  }
}
