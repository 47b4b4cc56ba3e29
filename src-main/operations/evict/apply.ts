// Carries out a source's cut.

import type { Editor } from '../../archive/editor.ts';
import { withRetention } from '../../archive/retention-record.ts';
import { ALL_TIME, earlier, later, spanOf } from '../../common/span.ts';
import type { Frontier } from '../../contract/catalog.ts';
import { rowsIn } from '../../contract/totals.ts';
import { segmentOf, storedPieces } from '../../stream/piece.ts';
import { addChecked } from '../../stream/seal.ts';
import { check } from '../support/job.ts';
import { totalRows } from '../support/reporting.ts';
import { splitAt } from './crossing.ts';
import { goneFrom, newlySealed, survivingSpan } from './cut.ts';
import type { SourceCut, StreamCut } from './pass.ts';

const SEGMENTS_PER_STEP = 64;

type Advance = (step: string, rows: number) => void;

export function applyCut(editor: Editor, cut: SourceCut, advance: Advance): void {
  const { source, cutoff } = cut;
  for (const stream of cut.streams) cutStream(editor, stream, cutoff, advance);
  for (const { name, floor } of cut.callerFloors) {
    editor.callerStore.delete({ sourceId: source.id, stream: name }, { from: ALL_TIME.from, to: floor });
  }

  const left = editor.streams(source.id);
  const expected = rowsIn(source.streams) - totalRows(cut.streams.flatMap(goneFrom));
  check(rowsIn(left) === expected, `${source.name} would keep ${rowsIn(left)} rows instead of ${expected}`);

  editor.deleteClockOffsets(source.id, { from: ALL_TIME.from, to: earlier(cutoff, spanOf(left)?.first ?? cutoff) });
  editor.changeSource(source.id, { metadata: withRetention(source.metadata, { frontiers: frontiersAfter(cut) }) });
}

/** The plan's halves were read through a snapshot that may be closed. */
function keepNewerHalf(editor: Editor, { place, split }: StreamCut, cutoff: bigint): void {
  const whole = split && storedPieces(editor, place).find(({ seq }) => seq === split.seq);
  const [, newer] = (whole && splitAt(cutoff, whole, split.tail)) ?? [];
  if (!split || !newer) return;
  const segment = segmentOf(newer);

  editor.deleteSegments(place, [split]);
  addChecked(editor, place, segment, split.seq);
}

function cutStream(editor: Editor, cut: StreamCut, cutoff: bigint, advance: Advance): void {
  const { place, removed, kept, dropped } = cut;
  keepNewerHalf(editor, cut, cutoff);
  for (const piece of newlySealed(cut, kept)) {
    editor.addSegment(place, segmentOf(piece));
    if (piece.clockOffset) editor.addClockOffset(place.sourceId, piece.clockOffset);
  }
  for (const { first, last } of [...dropped, ...newlySealed(cut, [...removed, ...kept])])
    editor.deleteRows(place, { from: first, to: last + 1n });
  for (let start = 0; start < removed.length; start += SEGMENTS_PER_STEP) {
    const batch = removed.slice(start, start + SEGMENTS_PER_STEP);
    editor.deleteSegments(place, batch);
    advance(`Removing old rows of ${place.stream}`, totalRows(batch));
  }
}

export function frontiersAfter({
  source,
  streams,
  cutoff,
}: Pick<SourceCut, 'source' | 'streams' | 'cutoff'>): Frontier[] {
  const frontiers = new Map(source.frontiers.map((frontier) => [frontier.stream, frontier]));
  for (const cut of streams) {
    const { stream } = cut.place;
    const gone = spanOf(goneFrom(cut));
    if (!gone) continue;
    // Nothing past the seal was removed, however late the cutoff.
    const seal = later(gone.last, spanOf(cut.kept)?.last ?? gone.last) + 1n;
    const since = earlier(cutoff, seal);
    const old = frontiers.get(stream) ?? { since, seal, oldest: gone.first, newest: gone.last };
    const oldest = old.oldest === null ? null : earlier(old.oldest, gone.first);
    frontiers.set(stream, {
      stream,
      since: later(old.since, since),
      seal: later(old.seal, seal),
      oldest,
      newest: later(old.newest, gone.last),
      next: survivingSpan(cut)?.first ?? null,
    });
  }
  return [...frontiers.values()];
}
