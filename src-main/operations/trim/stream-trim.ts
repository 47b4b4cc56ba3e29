// Decides what a trim keeps of one stream. It only reads.

import type { Snapshot } from '../../archive/snapshot.ts';
import { getOrAdd } from '../../common/collections.ts';
import { ALL_TIME, covers, later, type Range, touches } from '../../common/span.ts';
import type { TailLosses } from '../../encoders/part.ts';
import { readFields } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import type { ColumnChoice } from '../../stream/column-choice.ts';
import { refuseHiddenRows, refuseMislistedSegments } from '../../stream/hidden-rows.ts';
import type { Place } from '../../stream/losses.ts';
import { inspect, type Piece, reshaped, type Reshaping, storedPieces, timesOf } from '../../stream/piece.ts';
import { sealedPieces } from '../../stream/seal.ts';
import { neededBefore, type Tail } from '../../stream/tail.ts';
import { liveWithin, type StreamExcerpt } from '../content/excerpt.ts';

export interface TrimRule {
  range: Range;
  wholeSegments: boolean;
  /** Undefined to keep every column. */
  columns: ColumnChoice | undefined;
}

export interface StreamTrim extends StreamExcerpt {
  place: Place;
  /** Set where live rows had to be sealed. */
  losses: TailLosses | undefined;
}

export function trimStream(
  snapshot: Snapshot,
  place: Place,
  tail: Tail | undefined,
  rule: TrimRule,
  advance: (bytes: number) => void,
): StreamTrim {
  const { range } = rule;
  refuseHiddenRows(snapshot, place, tail?.encoder, range);
  refuseMislistedSegments(snapshot, place, tail?.encoder, range);
  // Only an encoder that knows which column is time can say what a cut or a projection must keep.
  const cutter = tail?.encoder.timeColumn === undefined ? undefined : tail;
  const columns = cutter && rule.columns;
  const stored = storedPieces(snapshot, place).filter((piece) => touches(range, piece));
  const {
    pieces: sealed,
    live,
    losses,
  } = trimTail(snapshot, place, tail, { range, mustSeal: columns !== undefined }, advance);

  const projections = new Map<string | Piece, Reshaping['columns']>();
  const projectionOf = (piece: Piece): Reshaping['columns'] =>
    cutter &&
    columns &&
    inspect(piece, (bytes) =>
      getOrAdd(projections, readFooter(bytes).schemaKey ?? piece, () => {
        const fields = readFields(bytes);
        const kept = columns.choose(fields, cutter.encoder);
        return { kept: fields.flatMap((field, index) => (kept.has(field) ? index : [])), of: fields };
      }),
    );

  const shaped = [...stored, ...sealed].flatMap((piece) => {
    advance(piece.bytes);
    if (!cutter) return piece;
    const projection = projectionOf(piece);
    if (projection?.kept.length === 0) return [];
    const times =
      (rule.wholeSegments && piece.seq !== null) || covers(range, piece)
        ? undefined
        : timesOf(piece, cutter.encoder, range);
    if (times?.size === 0) return [];
    const narrowed = projection && projection.kept.length < projection.of.length ? projection : undefined;
    return times || narrowed ? reshaped(piece, cutter, { times: times && [...times], columns: narrowed }) : piece;
  });
  return { place, pieces: shaped, live, losses };
}

/** Live rows stay live if they can be read without those before the range. Otherwise they are sealed. */
function trimTail(
  snapshot: Snapshot,
  place: Place,
  tail: Tail | undefined,
  { range, mustSeal }: { range: Range; mustSeal: boolean },
  advance: (bytes: number) => void,
): Omit<StreamTrim, 'place'> {
  const fromStart = { ...range, from: ALL_TIME.from };
  const keptLive = (within: Range): Omit<StreamTrim, 'place'> => ({
    pieces: [],
    live: liveWithin(snapshot, place, within),
    losses: undefined,
  });
  if (!snapshot.liveTotals(place, range)) return keptLive(range);

  const hasEarlier = snapshot.liveTotals(place, { from: ALL_TIME.from, to: range.from }) !== undefined;
  const needed = hasEarlier ? tail && neededBefore(snapshot, tail, range.from) : [];
  const canCut = tail?.encoder.timeColumn !== undefined;
  if (needed?.length === 0 && !mustSeal) return keptLive(range);
  if (!tail || (!needed && !canCut)) return keptLive(fromStart);

  // What a row means can depend on any earlier one, so a tail that can be cut afterwards is encoded from its start.
  const { pieces, losses } = sealedPieces(snapshot, { ...tail, within: canCut ? fromStart : range }, () => advance(0));
  // An encoder may leave the last rows for later.
  const ends = [...pieces.map(({ last }) => last), ...losses.unreadable.keys()];
  const rest = { ...range, from: ends.reduce((time, end) => later(time, end + 1n), range.from) };
  return { ...keptLive(rest), pieces: pieces.filter((piece) => touches(range, piece)), losses };
}
