// The segment that crosses a cutoff.

import { ignoring, isUnreadable } from '../../common/errors.ts';
import { ALL_TIME, type Span } from '../../common/span.ts';
import { hasForeignIndex, type Piece, reshaped, timesOf } from '../../stream/piece.ts';
import type { Tail } from '../../stream/tail.ts';

/** Cutting rewrites a segment, which pays only where it is long beside the time that is to be kept, up to `newest`. */
export const isWorthCutting = ({ first, last }: Span, cutoff: bigint, newest: bigint): boolean =>
  2n * (cutoff - first) > newest - cutoff || last - first > newest - cutoff;

/** Its rows from before the cutoff, and the rest. Undefined unless it has both, and can be cut with nothing lost. */
export function splitAt(cutoff: bigint, piece: Piece, tail: Tail): [older: Piece, newer: Piece] | undefined {
  if (piece.first >= cutoff || piece.last < cutoff || hasForeignIndex(piece, tail.encoder)) return undefined;
  const times = ignoring(isUnreadable, () => timesOf(piece, tail.encoder, ALL_TIME));
  // A row that left no Parquet row would belong to neither half.
  if (times?.size !== piece.rows) return undefined;
  const { older, newer } = Object.groupBy(times, (time) => (time < cutoff ? 'older' : 'newer'));
  return older && newer && [reshaped(piece, tail, { times: older }), reshaped(piece, tail, { times: newer })];
}
