// Finds the tails to seal, and turns each into segments: for real, or only to see what would come of it.

import type { Editor } from '../../archive/editor.ts';
import type { Segment } from '../../archive/records.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { refuse } from '../../common/errors.ts';
import type { Span } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import type { Omission } from '../../contract/reports.ts';
import { liveSpanOf } from '../../contract/totals.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { isLossless, type TailLosses } from '../../encoders/part.ts';
import { describeSources } from '../../queries/catalog.ts';
import { selectStreams } from '../../queries/selection.ts';
import { refuseHiddenRows } from '../../stream/hidden-rows.ts';
import { type Place, placeOf, withoutEncoder } from '../../stream/losses.ts';
import { seal } from '../../stream/seal.ts';
import { encodeTail, type Tail, tailOf } from '../../stream/tail.ts';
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

const accepts = ({ dropUnreadable }: Candidate, losses: TailLosses): boolean => dropUnreadable || isLossless(losses);

/** `encode` hands over each segment, and returns what they lack. */
function outcomeOf(
  candidate: Candidate,
  advance: (rows: number) => void,
  encode: (note: (segment: Segment) => void) => TailLosses,
): Outcome {
  const segments: Outcome['segments'] = [];
  const losses = encode(({ first, last, rows, bytes }) => {
    segments.push({ first, last, rows, bytes: bytes.length });
    advance(rows);
  });
  return { place: candidate.key, segments, losses, isSealed: accepts(candidate, losses) };
}

/** It writes nothing. */
export const rehearse = (snapshot: Snapshot, candidate: Candidate, advance: (rows: number) => void): Outcome =>
  outcomeOf(candidate, advance, (note) => encodeTail(snapshot, candidate, note));

export function sealTail(editor: Editor, candidate: Candidate, advance: (rows: number) => void): Outcome {
  const { key } = candidate;
  const outcome = outcomeOf(candidate, advance, (note) =>
    seal(editor, candidate, {
      store(segment, { ts, wallOffset }) {
        editor.addSegment(key, segment);
        editor.addClockOffset(key.sourceId, { ts, offset: wallOffset });
        note(segment);
      },
      accepts: (losses) => accepts(candidate, losses),
    }),
  );
  if (outcome.isSealed) dropUnreadableRows(editor, candidate, outcome);
  return outcome;
}

function dropUnreadableRows(
  editor: Editor,
  { key, rows }: Candidate,
  { segments, losses: { unreadable } }: Outcome,
): void {
  for (const ts of unreadable.keys()) editor.deleteRows(key, { from: ts, to: ts + 1n });
  const accountedFor = totalRows(segments) + unreadable.size + (editor.liveTotals(key)?.rows ?? 0);
  check(accountedFor === rows, `${accountedFor} of the ${rows} live rows of ${key.stream} are accounted for`);
}
