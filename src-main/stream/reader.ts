// Reads one stream: its segments, and its live rows as they would be sealed. What it cannot give becomes a loss.

import { hash } from 'node:crypto';
import type { Table } from '@uwdata/flechette';
import { LRUCache } from 'lru-cache';
import { identityOf } from '../archive/disk.ts';
import { walBytes } from '../archive/sidecars.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { clauseOf, isUnreadable } from '../common/errors.ts';
import { ALL_TIME, type Range, type Span, touches } from '../common/span.ts';
import type { SourceInfo, StreamInfo } from '../contract/catalog.ts';
import type { Omission } from '../contract/reports.ts';
import { liveSpanOf } from '../contract/totals.ts';
import type { Encoders } from '../encoders/choose.ts';
import { consuming, type Encoder } from '../encoders/encoder.ts';
import { decode } from '../parquet/codec.ts';
import { type Footer, readFooter } from '../parquet/footer.ts';
import { inMemory, project } from '../parquet/project.ts';
import { hiddenRows } from './hidden-rows.ts';
import { type DroppedValue, droppedValues, type Place, placeOf, unreadableRows, withoutEncoder } from './losses.ts';
import { type Outline, outlineOf } from './outline.ts';
import { livePieces, type Piece, storedPieces } from './piece.ts';
import type { StoredSchema } from './schema.ts';
import { type Tail, tailOf } from './tail.ts';

/** What reading needs of its caller. Both functions throw once the call is cancelled. */
export interface ReadContext {
  encoders: Encoders;
  /** Reports progress. Call it between batches. */
  step: (step: string, fraction?: number) => void;
  throwIfCancelled: () => void;
}

type Counted = Span & { rows: number };
type EncodedRows = ReturnType<typeof livePieces>;

/** A segment, or all the live rows, which are encoded only when their pieces are asked for. */
export interface Run extends Counted {
  pieces: () => Piece[];
}

// Each thread keeps these from one question to the next, so that scrolling decodes nothing twice.
const outlines = new LRUCache<string, Outline>({
  maxSize: 24e6,
  sizeCalculation: ({ keys }) => 400 + (keys.size > 0 ? [...keys].join().length : 0),
});
const tails = new LRUCache<string, EncodedRows>({
  maxSize: 64e6,
  sizeCalculation: ({ pieces }) => 1 + sum(pieces, ({ bytes }) => bytes),
});
const decoded = new LRUCache<string, Table[]>({ maxSize: 24e6, maxEntrySize: 12e6 });

/** A piece is mostly outlined and then decoded, which need not both read it. */
let latest: { piece: Piece; bytes: Uint8Array; footer?: Footer } | undefined;

export class StreamReader {
  readonly snapshot: Snapshot;
  readonly place: Place;
  readonly source: SourceInfo;
  readonly stream: StreamInfo;
  readonly encoder: Encoder | undefined;
  /** In time order. */
  readonly runs: Run[];
  readonly #context: ReadContext;
  readonly #tail: Tail | undefined;
  readonly #cacheKeys: { sealed: string; live: string };
  readonly #leftOut = new Map<string, Omission>();
  readonly #encoded = new Map<string, EncodedRows>();
  #wantsLiveRows = false;

  constructor(snapshot: Snapshot, source: SourceInfo, stream: StreamInfo, context: ReadContext) {
    this.place = placeOf(snapshot, source, stream.name);
    this.source = source;
    this.stream = stream;
    this.#context = context;
    this.snapshot = snapshot;
    this.#tail = tailOf(source, stream.name, context.encoders);
    this.encoder = this.#tail?.encoder;

    // A recorder never changes a segment that it has stored, so its every write need not empty the caches.
    const epoch = walBytes(snapshot.path) > 0 ? identityOf(snapshot.path) : snapshot.revision;
    const sealed = [epoch, source.uuid, source.id, stream.name, this.encoder?.name].join('\0');
    const live = [sealed, stream.firstLive, stream.last, stream.liveBytes, source.streams.length].join('\0');
    const short = (key: string): string => hash('sha1', key, 'base64').slice(0, 16);
    this.#cacheKeys = { sealed: short(sealed), live: short(live) };

    this.runs = storedPieces(snapshot, this.place, { readsAhead: true }).map((piece) => {
      const { first, last, rows } = piece;
      return { first, last, rows, pieces: () => [piece] };
    });
    const span = liveSpanOf(stream);
    const rows = span && { ...span, rows: stream.liveRows };
    if (rows) this.runs.push({ ...rows, pieces: () => this.#encode(rows, ALL_TIME) });
    const hidden = hiddenRows(snapshot, this.place, this.encoder);
    if (hidden) this.#leftOut.set('hidden', { ...this.place, ...hidden });
  }

  /** What the reading so far could not give of the range. */
  losses(range: Range = ALL_TIME): Omission[] {
    const undecoded = this.#wantsLiveRows && !this.#tail && this.snapshot.liveTotals(this.place, range);
    return [
      ...this.#leftOut.values().filter((rows) => touches(range, rows)),
      ...(undecoded ? [withoutEncoder(this.place, this.source, undecoded)] : []),
      ...this.#encoded.values().flatMap(({ losses }) => unreadableRows(this.place, losses, range)),
    ];
  }

  /** The values that the rows read so far are without. */
  droppedValues(range: Range): DroppedValue[] {
    return [...this.#encoded.values()].flatMap(({ losses }) => droppedValues(this.place, losses, range));
  }

  /** Those that touch the range and have a readable footer. */
  *pieces(range: Range = ALL_TIME): Generator<[Piece, Outline]> {
    const runs = this.runs.filter((run) => touches(range, run));
    for (const [index, run] of runs.entries()) {
      this.#context.step(`Reading ${this.stream.name}`, index / runs.length);
      yield* this.#outlined(run.pieces(), range);
    }
  }

  /** As `pieces`, without reading any segment. */
  listed(range: Range): Piece[] {
    return this.runs
      .flatMap((run) => (touches(range, run) ? run.pieces() : []))
      .filter((piece) => touches(range, piece));
  }

  /** For a follower. It encodes only the next part of the live rows, where the encoder allows that. */
  *piecesFrom(time: bigint): Generator<[Piece, Outline]> {
    const rest = { from: time, to: ALL_TIME.to };
    yield* this.pieces({ from: time, to: this.stream.seal ?? ALL_TIME.from });
    const [part = []] = this.snapshot.liveParts(this.place, rest);
    if (part.length === 0) return;
    const live = consuming(part);
    const within = this.encoder?.anchors ? { from: live.first, to: live.last + 1n } : ALL_TIME;
    yield* this.#outlined(this.#encode(live, within), rest);
  }

  outline(piece: Piece): Outline | undefined {
    this.#context.throwIfCancelled();
    const key = this.keyOf(piece);
    const known = outlines.get(key);
    const outline =
      known ?? this.unlessDamaged(piece, (bytes) => outlineOf(bytes, this.#footerOf(bytes), this.encoder));
    if (outline && !known) outlines.set(key, outline);
    return outline;
  }

  /** Runs `read` on the piece's bytes. If they cannot be read, the piece is left out. */
  unlessDamaged<Value>(piece: Piece, read: (bytes: Uint8Array) => Value): Value | undefined {
    try {
      return read(this.#bytesOf(piece));
    } catch (error) {
      this.leaveOut(piece, error);
      return undefined;
    }
  }

  /** For uniting the piece's columns with others'. */
  schemaOf(piece: Piece, { fields }: Pick<Outline, 'fields'>): StoredSchema {
    return { fields, encoder: this.encoder, read: (columns) => this.tables(piece, columns) };
  }

  /** The piece's rows in batches, with just these columns in this order. They end early where it is damaged. */
  *tables(piece: Piece, columns: readonly number[]): Generator<Table> {
    const key = `${this.keyOf(piece)}\0${columns.join()}`;
    this.#context.throwIfCancelled();
    try {
      const known = decoded.get(key);
      if (known) {
        yield* known;
        return;
      }
      const file = this.#bytesOf(piece);
      const narrow = project(inMemory(file), this.#footerOf(file), columns);
      const size = readFooter(narrow).decodedBytes + 1000 * (columns.length + 1);
      const kept: Table[] = [];
      const { fields } = outlineOf(file, this.#footerOf(file), this.encoder);
      for (const table of decode(
        narrow,
        columns.flatMap((column) => fields[column] ?? []),
      )) {
        if (size <= decoded.maxEntrySize) kept.push(table);
        yield table;
      }
      decoded.set(key, kept, { size });
    } catch (error) {
      this.leaveOut(piece, error);
    }
  }

  /** The values of one column, as far as `tables` gives them. */
  values<Value>(piece: Piece, column: number): Value[] {
    return [...this.tables(piece, [column])].flatMap((batch) => [...(batch.getChildAt(0) as Iterable<Value>)]);
  }

  /** Equal for pieces with the same bytes. */
  keyOf({ seq, first, last, bytes }: Piece): string {
    return `${seq === null ? this.#cacheKeys.live : this.#cacheKeys.sealed}${seq} ${first} ${last} ${bytes}`;
  }

  /** Throws any error but that of bytes which cannot be read. */
  leaveOut(piece: Piece, error: unknown): void {
    this.lose(this.keyOf(piece), piece, causeOf(error, 'damaged-segment'));
  }

  /** A loss with the same key counts once. */
  lose(key: string, { first, last, rows }: Counted, cause: Pick<Omission, 'reason' | 'detail'>): void {
    this.#leftOut.set(key, { ...this.place, first, last, rows, ...cause });
  }

  isLeftOut(piece: Piece): boolean {
    return this.#leftOut.size > 0 && this.#leftOut.has(this.keyOf(piece));
  }

  #bytesOf(piece: Piece): Uint8Array {
    const read = latest?.piece === piece ? latest : { piece, bytes: piece.read().bytes };
    return (latest = read).bytes;
  }

  #footerOf(bytes: Uint8Array): Footer {
    return latest?.bytes === bytes ? (latest.footer ??= readFooter(bytes)) : readFooter(bytes);
  }

  *#outlined(pieces: readonly Piece[], range: Range): Generator<[Piece, Outline]> {
    for (const piece of pieces) {
      const outline = touches(range, piece) && this.outline(piece);
      if (outline) yield [piece, outline];
    }
  }

  #encode(live: Counted, within: Range): Piece[] {
    this.#wantsLiveRows = true;
    const key = `${this.#cacheKeys.live}\0${within.from}`;
    if (!this.#tail || this.#leftOut.has(key)) return [];
    let done = 0;
    const step = ({ rows }: Piece): void =>
      this.#context.step(`Reading the unsealed rows of ${this.stream.name}`, (done += rows) / live.rows);
    try {
      const encoded =
        this.#encoded.get(key) ?? tails.get(key) ?? livePieces(this.snapshot, { ...this.#tail, within }, step);
      tails.set(key, encoded);
      this.#encoded.set(key, encoded);
      return encoded.pieces;
    } catch (error) {
      this.lose(key, live, causeOf(error, 'damaged-pages'));
      return [];
    }
  }
}

function causeOf(error: unknown, damage: Omission['reason']): Pick<Omission, 'reason' | 'detail'> {
  if (!isUnreadable(error)) throw error;
  return { reason: error.kind === 'limit' ? 'over-limit' : damage, detail: clauseOf(error) };
}
