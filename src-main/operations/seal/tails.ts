// Finds the tails to seal, and turns each into segments: for real, or only to see what would come of it.

import type { Editor } from '../../archive/editor.ts';
import type { Row, Segment } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { refuse } from '../../common/errors.ts';
import type { Span } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import type { Omission } from '../../contract/reports.ts';
import { liveSpanOf } from '../../contract/totals.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { isLossless, type TailLosses } from '../../encoders/part.ts';
import { encodeTail, type Tail } from '../../encoders/tail.ts';
import { decode } from '../../parquet/codec.ts';
import { isParquet } from '../../parquet/footer.ts';
import { refuseHiddenRows } from '../../stream/hidden-rows.ts';
import { describeSources, tailOf } from '../../queries/catalog.ts';
import { type Place, placeOf, withoutEncoder } from '../../stream/losses.ts';
import { selectStreams } from '../../queries/selection.ts';
import { check } from '../support/job.ts';
import { totalRows } from '../support/reporting.ts';

export interface Candidate extends Tail {
  key: Place;
  rows: number;
  dropUnreadable: boolean;
}

/** What sealing one stream comes to. */
export interface Outcome {
  place: Place;
  segments: (Span & { rows: number; bytes: number })[];
  losses: TailLosses;
  /** False where unreadable rows, or values that have no place, hold the stream back. */
  isSealed: boolean;
}

export function findTails(
  snapshot: Snapshot,
  request: Request<'seal'>,
  encoders: Encoders,
): { candidates: Candidate[]; unknown: Omission[] } {
  const { dropUnreadable = false } = request;
  if (dropUnreadable) refuse(snapshot.obstacleToDeleting());
  const candidates: Candidate[] = [];
  const unknown: Omission[] = [];
  for (const [source, names] of selectStreams(describeSources(snapshot, encoders), request)) {
    for (const stream of source.streams) {
      if (!names.has(stream.name)) continue;
      const key = placeOf(snapshot, source, stream.name);
      const [live, tail] = [liveSpanOf(stream), tailOf(source, stream.name, encoders)];
      refuseHiddenRows(snapshot, key, tail?.encoder);
      if (!live) continue;
      if (tail) candidates.push({ ...tail, key, rows: stream.liveRows, dropUnreadable });
      else unknown.push(withoutEncoder(key, source, { ...live, rows: stream.liveRows }));
    }
  }
  return { candidates, unknown };
}

/** Encodes a tail and hands each segment to `take`. It writes nothing itself. */
export function rehearse(
  snapshot: Snapshot,
  candidate: Candidate,
  take: (segment: Segment, lastRow: Row) => void,
): Outcome {
  const segments: Outcome['segments'] = [];
  const losses = encodeTail(snapshot, candidate, (segment, lastRow) => {
    const { first, last, rows, bytes } = segment;
    segments.push({ first, last, rows, bytes: bytes.length });
    take(segment, lastRow);
  });
  return { place: candidate.key, segments, losses, isSealed: isLossless(losses) || candidate.dropUnreadable };
}

export function sealTail(editor: Editor, candidate: Candidate, advance: (rows: number) => void): Outcome {
  const { key } = candidate;
  editor.savepoint();
  const outcome = rehearse(editor, candidate, (segment, { ts, wallOffset }) => {
    const stored = editor.segmentBytes(key, editor.addSegment(key, segment));
    // A user's encoder may have a format of its own.
    const isEmpty = isParquet(stored) && decode(stored).reduce((rows, table) => rows + table.numRows, 0) === 0;
    check(!isEmpty, `a new segment of ${key.stream} is empty`);
    editor.addClockOffset(key.sourceId, { ts, offset: wallOffset });
    advance(segment.rows);
  });
  editor.releaseSavepoint({ keep: outcome.isSealed });
  // Before settling, SQLite would keep a copy of every page that this frees.
  if (outcome.isSealed) removeSealedRows(editor, candidate, outcome);
  return outcome;
}

function removeSealedRows(
  editor: Editor,
  { key, rows }: Candidate,
  { segments, losses: { unreadable } }: Outcome,
): void {
  editor.deleteShadowedRows(key);
  for (const ts of unreadable.keys()) editor.deleteRows(key, { from: ts, to: ts + 1n });
  const accountedFor = totalRows(segments) + unreadable.size + (editor.liveTotals(key)?.rows ?? 0);
  check(accountedFor === rows, `${accountedFor} of the ${rows} live rows of ${key.stream} are accounted for`);
}
