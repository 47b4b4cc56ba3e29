// What retention can do with rows that are old enough to go, but not yet sealed.

import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { ALL_TIME, later } from '../../common/span.ts';
import { isLossless } from '../../encoders/part.ts';
import { sealedPieces } from '../../stream/seal.ts';
import { neededBefore, type Tail } from '../../stream/tail.ts';
import type { Job } from '../support/job.ts';
import { totalRows } from '../support/reporting.ts';
import { splitAt } from './crossing.ts';
import type { StreamCut } from './pass.ts';

/** All but those that later rows need. Without an encoder to say which, only a tail that is old throughout goes. */
export function dropLiveRows(snapshot: Snapshot, cut: StreamCut, tail: Tail | undefined, cutoff: bigint): void {
  const newer = snapshot.liveTotals(cut.place, { from: cutoff, to: ALL_TIME.to });
  const anchors = newer ? tail && neededBefore(snapshot, tail, cutoff) : [];
  if (!anchors) return;
  const times = anchors.map(({ ts }) => ts);
  const starts = [ALL_TIME.from, ...times.map((ts) => ts + 1n)];
  cut.dropped = starts.flatMap(
    (from, index) => snapshot.liveTotals(cut.place, { from, to: times[index] ?? cutoff }) ?? [],
  );
  const anchorBytes = sum(anchors, ({ bytes }) => bytes.length);
  cut.live = newer && {
    first: times[0] ?? newer.first,
    last: newer.last,
    rows: newer.rows + anchors.length,
    bytes: newer.bytes + anchorBytes,
  };
  cut.oldLiveRows -= totalRows(cut.dropped);
}

/** The new segments then go or stay as any other. A tail that sealing would lose anything of stays as it is. */
export function sealLiveRows(snapshot: Snapshot, cut: StreamCut, tail: Tail, cutoff: bigint, job: Job): void {
  const { pieces, losses } = sealedPieces(snapshot, tail, () => job.step(`Sealing ${cut.place.stream}`));
  if (pieces.length === 0 || !isLossless(losses)) return;
  for (const piece of pieces.flatMap((whole) => splitAt(cutoff, whole, tail) ?? whole))
    (piece.last < cutoff ? cut.removed : cut.kept).push(piece);
  const from = pieces.reduce((time, { last }) => later(time, last + 1n), ALL_TIME.from);
  cut.live = snapshot.liveTotals(cut.place, { from, to: ALL_TIME.to });
  cut.oldLiveRows = snapshot.liveTotals(cut.place, { from, to: cutoff })?.rows ?? 0;
}
