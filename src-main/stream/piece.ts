// A stream's rows come in pieces: its segments, and its live rows once encoded. A piece's catalog values are known at once,
// and its bytes are read or made only when asked for.

import type { Field, Table } from '@uwdata/flechette';
import type { ClockOffset, Segment, StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { CambiumError, isUnreadable } from '../common/errors.ts';
import { includes, type Range, type Span, spanOfTimes } from '../common/span.ts';
import { formatSpan } from '../common/time-format.ts';
import type { Encoder } from '../encoders/encoder.ts';
import type { TailLosses } from '../encoders/part.ts';
import { rebuildSegment, rowsWithin } from '../encoders/rewrite.ts';
import { decode, readFields } from '../parquet/codec.ts';
import { readFooter } from '../parquet/footer.ts';
import { timeColumnOf } from './segment-times.ts';
import { readingAhead } from './small-segments.ts';
import { encodeTail, type Tail } from './tail.ts';

export interface Piece extends Span {
  rows: number;
  /** For one that is yet to be made, an estimate. */
  bytes: number;
  /** Where it is stored as it is, or null if it is new. */
  seq: number | null;
  /** For one that was encoded from live rows: that of its last row. */
  clockOffset?: ClockOffset;
  /** For one that is made from a segment whose caller index nobody can make again: that segment. */
  unindexed?: Piece;
  /** For messages. */
  origin: string;
  read: () => Pick<Segment, 'bytes' | 'index'>;
}

/** `readsAhead` is for a caller that looks into the bytes, rather than hand them on. */
export function storedPieces(snapshot: Snapshot, key: StreamKey, { readsAhead = false } = {}): Piece[] {
  const [origin, segments] = [`${key.stream} in ${snapshot.file}`, snapshot.segments(key)];
  const bytesAt = readsAhead ? readingAhead(snapshot, key, segments) : undefined;
  const stored: Stored = {
    bytesOf: (seq, place) => bytesAt?.(place) ?? snapshot.segmentBytes(key, seq),
    indexOf: (seq) => snapshot.segmentIndex(key, seq),
  };
  return segments.map(({ seq, rows, first, last, bytes }, place) => {
    return { seq, rows, first, last, bytes, origin, read: () => new StoredBytes(stored, seq, place) };
  });
}

interface Stored {
  bytesOf: (seq: number, place: number) => Uint8Array;
  indexOf: (seq: number) => Uint8Array | undefined;
}

/** Most readers want only one of the two. */
class StoredBytes {
  readonly #stored: Stored;
  readonly #seq: number;
  readonly #place: number;

  constructor(stored: Stored, seq: number, place: number) {
    this.#stored = stored;
    this.#seq = seq;
    this.#place = place;
  }

  get bytes(): Uint8Array {
    return this.#stored.bytesOf(this.#seq, this.#place);
  }

  get index(): Uint8Array | undefined {
    return this.#stored.indexOf(this.#seq);
  }
}

/** Live rows as the segments that sealing would make. They are held in memory, compressed. */
export function livePieces(
  snapshot: Snapshot,
  tail: Tail,
  onPiece: (piece: Piece) => void,
  encode = encodeTail,
): { pieces: Piece[]; losses: TailLosses } {
  const pieces: Piece[] = [];
  const origin = `${tail.key.stream} in ${snapshot.file}`;
  const losses = encode(snapshot, tail, ({ bytes, index, first, last, rows }, { ts, wallOffset }) => {
    const [clockOffset, read] = [{ ts, offset: wallOffset }, (): ReturnType<Piece['read']> => ({ bytes, index })];
    const piece = { first, last, rows, bytes: bytes.length, seq: null, clockOffset, origin, read };
    pieces.push(piece);
    onPiece(piece);
  });
  return { pieces, losses };
}

export function segmentOf({ rows, first, last, read }: Piece): Segment {
  const { bytes, index } = read();
  return { rows, first, last, bytes, index };
}

/** Runs `read` on the piece's bytes, and says which piece it was if they are damaged. */
export function inspect<Value>(piece: Piece, read: (bytes: Uint8Array) => Value): Value {
  const { bytes } = piece.read();
  try {
    return read(bytes);
  } catch (error) {
    throw blame(piece, error);
  }
}

/** The error, with the piece named in it if it is about the piece's bytes. */
export function blame(piece: Piece, error: unknown): unknown {
  if (!isUnreadable(error)) return error;
  const message = `The segment of ${piece.origin} from ${formatSpan(piece)} UTC is ${error.kind === 'limit' ? 'too large' : 'damaged'}: ${error.message}.`;
  return new CambiumError(error.kind, message, { cause: error });
}

/** The distinct times of its rows within a range, or undefined if they cannot be told. */
export function timesOf(piece: Piece, encoder: Encoder, range: Range): Set<bigint> | undefined {
  const times = inspect(piece, (bytes) => timeColumnOf(bytes, encoder.timeColumn));
  return times && new Set(times.filter((time) => includes(range, time)));
}

/** Whether it has a caller index that only its recorder can make, and that any rewriting therefore loses. */
export const hasForeignIndex = (piece: Piece, encoder: Encoder | undefined): boolean =>
  !encoder?.derive && piece.seq !== null && piece.read().index !== undefined;

export interface Reshaping {
  /** The rows to keep, if not all: those at these times, which are all that the piece has from the first to the last. */
  times?: readonly bigint[];
  /** The indexes of the columns to keep, if not all. */
  columns?: { kept: number[]; of: readonly Field[] };
}

export function reshaped(piece: Piece, { encoder, key }: Tail, { times, columns }: Reshaping): Piece {
  const { first, last } = spanOfTimes(times ?? []) ?? piece;
  const rows = times?.length ?? piece.rows;
  const share = (rows / Math.max(piece.rows, rows)) * (columns ? columns.kept.length / columns.of.length : 1);
  const shape = (table: Table): Table[] => {
    const narrow = columns ? table.selectAt(columns.kept) : table;
    return times && encoder.timeColumn
      ? rowsWithin(narrow, encoder.timeColumn, { from: first, to: last + 1n })
      : [narrow];
  };
  const read = (): Pick<Segment, 'bytes' | 'index'> =>
    inspect(piece, (file) => {
      const footer = readFooter(file);
      const all = readFields(file, footer);
      const places = columns?.kept ?? [...all.keys()];
      const content = {
        fields: places.flatMap((place) => all[place] ?? []),
        tables: () => decode(file).flatMap(shape),
      };
      return rebuildSegment(encoder, key.stream, content, footer.keys, (writer) => {
        if (!times && writer.copy({ file, footer }, { fields: content.fields, places })) return;
        for (const table of content.tables()) writer.add(table);
      });
    });
  const clockOffset = piece.clockOffset?.ts === last ? piece.clockOffset : undefined;
  return {
    first,
    last,
    rows,
    bytes: Math.round(piece.bytes * share),
    seq: null,
    clockOffset,
    unindexed: hasForeignIndex(piece, encoder) ? piece : piece.unindexed,
    origin: piece.origin,
    read,
  };
}
