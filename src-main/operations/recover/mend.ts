// Carries out an assessment. Whatever is to be removed or replaced is set aside first.

import { randomUUID } from 'node:crypto';
import type { Editor } from '../../archive/editor.ts';
import type { WalContents } from '../../archive/pages/wal-file.ts';
import type { SetAside } from '../../archive/set-aside.ts';
import { openWal } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { ascending } from '../../common/collections.ts';
import { spanOfTimes } from '../../common/span.ts';
import { check } from '../support/job.ts';
import { rowsHeldBy } from '../support/reporting.ts';
import { type Assessment, rowsOf, type StreamAssessment } from './assess.ts';

const WAL_PART_BYTES = 16 * 2 ** 20;

export function setDamageAside(
  snapshot: Snapshot,
  { sources, streams, orphanIndexes }: Assessment,
  aside: SetAside,
): void {
  for (const { source, brokenColumns } of sources) {
    for (const what of brokenColumns)
      aside.add({
        what,
        sourceId: source.id,
        reason: 'It is not valid text',
        bytes: snapshot.sourceText(source.id, what),
      });
  }
  for (const { place, damaged, unreadableRows } of streams) {
    for (const { segment, reason } of damaged) {
      const index = snapshot.segmentIndex(place, segment.seq);
      aside.add({ what: 'segment', ...place, ...segment, reason, bytes: snapshot.segmentBytes(place, segment.seq) });
      if (index) aside.add({ what: 'index', ...place, ...segment, reason: 'Its segment is damaged', bytes: index });
    }
    const span = spanOfTimes([...unreadableRows.keys()]);
    for (const part of span ? snapshot.liveParts(place, { from: span.first, to: span.last + 1n }) : []) {
      for (const { ts, wallOffset, bytes } of part) {
        const reason = unreadableRows.get(ts);
        if (reason !== undefined)
          aside.add({ what: 'row', ...place, first: ts, last: ts, rows: 1, wallOffset, reason, bytes });
      }
    }
  }
  for (const { key, bytes } of orphanIndexes > 0 ? snapshot.integrity.orphanIndexes() : [])
    aside.add({ what: 'index', reason: `It has no segment: ${key}`, bytes });
}

/** The part of a damaged `-wal` that SQLite passes over, and discards once it writes. */
export function setWalAside(path: string, wal: WalContents | undefined, aside: SetAside): void {
  if (!wal || (wal.ending !== 'torn' && wal.strandedCommits === 0)) return;
  using file = openWal(path);
  for (let { from } = wal.ignored; file && from < wal.ignored.to; from += WAL_PART_BYTES) {
    const bytes = file.read(from, Math.min(WAL_PART_BYTES, wal.ignored.to - from));
    aside.add({ what: 'wal', seq: from, reason: 'SQLite cannot read it', bytes });
  }
}

export function mend(editor: Editor, assessment: Assessment): void {
  for (const { source, isMissing, brokenColumns } of assessment.sources) {
    const { id, uuid, labels, metadata } = source;
    if (isMissing) editor.mending.addSource(id);
    if (isMissing || brokenColumns.length > 0)
      editor.changeSource(id, {
        uuid: isMissing || brokenColumns.includes('uuid') ? randomUUID() : uuid,
        labels,
        metadata,
      });
  }
  for (const stream of assessment.streams) mendStream(editor, stream);
  editor.mending.dropLooseEnds();
  const rows = rowsHeldBy(editor);
  check(rows === rowsOf(assessment), `the archive would have ${rows} rows instead of ${rowsOf(assessment)}`);
}

function mendStream(
  editor: Editor,
  { place, kept, damaged, mislisted, unreadableRows, isOutOfOrder }: StreamAssessment,
): void {
  for (const { segment } of damaged) editor.mending.removeSegment(place, segment.seq);
  for (const { actual } of mislisted) editor.mending.relistSegment(place, actual);
  for (const time of unreadableRows.keys()) editor.deleteRows(place, { from: time, to: time + 1n });
  if (!isOutOfOrder) return;
  // By way of numbers that are free.
  const spare = Math.max(editor.nextSeq(place), kept.length);
  kept
    .toSorted((a, b) => ascending(a.first, b.first))
    .forEach(({ seq }, index) => editor.moveSegment(place, seq, spare + index));
  kept.forEach((_, index) => editor.moveSegment(place, spare + index, index));
}
