// A stream's pieces as the library's reader hands them out: undecoded, with an error for what is missing.

import type { ReadSegment, StreamKey } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { sum } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { ALL_TIME, type Range, type Span, touches } from '../common/span.ts';
import { formatSpan } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import { unreadableIn } from './losses.ts';
import { livePieces, type Piece, segmentOf, storedPieces } from './piece.ts';
import type { Tail } from './tail.ts';

export interface EncodedTail {
  segments: ReadSegment[];
  /** What to say of live rows in the range that no segment has, if there are any. */
  unread: CambiumError | undefined;
}

const asSegment = (piece: Piece): ReadSegment => ({ ...segmentOf(piece), seq: piece.seq });

/** Whole segments that touch the range. */
export const sealedSegments = (snapshot: Snapshot, key: StreamKey, range: Range): Iterable<ReadSegment> =>
  Iterator.from(storedPieces(snapshot, key))
    .filter((piece) => touches(range, piece))
    .map(asSegment);

/** `tailOf` is asked only if there are live rows in the range. */
export function encodedTail(
  snapshot: Snapshot,
  key: StreamKey,
  range: Range,
  tailOf: () => Tail | undefined,
): EncodedTail {
  const live = snapshot.liveTotals(key, range);
  if (!live) return { segments: [], unread: undefined };
  const tail = tailOf();
  if (!tail) return { segments: [], unread: unreadError(key, live, 'their encoder was not given') };

  const encode = (within: Range): EncodedTail => {
    const { pieces, losses } = livePieces(snapshot, { ...tail, within }, () => undefined);
    const segments = pieces.filter((piece) => touches(range, piece)).map(asSegment);
    const lost = unreadableIn(losses, range);
    return { segments, unread: lost && unreadError(key, lost, lost.detail) };
  };
  const exact = encode(range);
  const isCut = live.rows !== snapshot.liveTotals(key)?.rows;
  const rows = sum(exact.segments, (segment) => segment.rows);
  // The rows in the range may need those around it, in ways that the encoder does not tell.
  return isCut && rows < live.rows ? encode(ALL_TIME) : exact;
}

function unreadError({ stream }: StreamKey, live: Span & { rows: number }, reason: string): CambiumError {
  const rows = `${counted(live.rows, 'unsealed row')} of ${stream}, ${formatSpan(live)} UTC`;
  return new CambiumError('encoder', `${rows}, cannot be read: ${reason}. Pass partial: true to go without them.`);
}
