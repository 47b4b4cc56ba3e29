// Decides what a trim keeps of one stream. It only reads.

import type { Snapshot } from '../../archive/snapshot.ts';
import { getOrAdd } from '../../common/collections.ts';
import { ALL_TIME, covers, type Range, touches } from '../../common/span.ts';
import { neededBefore, type Tail, type TailLosses } from '../../encoders/tail.ts';
import { readFields } from '../../parquet/codec.ts';
import { readFooter } from '../../parquet/footer.ts';
import type { ColumnChoice } from '../../views/columns.ts';
import { liveWithin, type StreamExcerpt } from '../content/excerpt.ts';
import {
  inspect,
  type Piece,
  reshaped,
  type Reshaping,
  sealedPieces,
  storedPieces,
  timesOf,
} from '../content/piece.ts';
import type { Place } from '../support/reporting.ts';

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
  // Only an encoder that knows which column is time can say what a cut or a projection must keep.
  const cutter = tail?.encoder.timeColumn === undefined ? undefined : tail;
  const columns = cutter && rule.columns;
  let pieces = storedPieces(snapshot, place).filter((piece) => touches(range, piece));
  let live = liveWithin(snapshot, place, range);
  let losses: TailLosses | undefined;

  if (live) {
    const earlier = snapshot.liveTotals(place, { from: ALL_TIME.from, to: range.from });
    const anchors = earlier ? tail && neededBefore(snapshot, tail, range.from) : [];
    const canStayLive = anchors?.length === 0 && !columns;
    if (tail && !canStayLive && (cutter ?? anchors)) {
      // Sealed, the rows need nothing from before the range. What a row means can depend on any earlier one, so the
      // tail is encoded from its start wherever the result can be cut afterwards.
      const within = cutter ? { ...range, from: ALL_TIME.from } : range;
      const sealed = sealedPieces(snapshot, { ...tail, within }, () => advance(0));
      pieces = [...pieces, ...sealed.pieces.filter((piece) => touches(range, piece))];
      [live, losses] = [undefined, sealed.losses];
    } else if (!anchors) {
      live = liveWithin(snapshot, place, { ...range, from: ALL_TIME.from });
    }
  }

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

  const shaped = pieces.flatMap((piece) => {
    advance(piece.bytes);
    const projection = projectionOf(piece);
    if (!cutter || projection?.kept.length === 0) return cutter ? [] : piece;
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
