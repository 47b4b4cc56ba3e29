// Carries out a source's cut.

import { stringify } from 'lossless-json';
import type { Editor } from '../../archive/editor.ts';
import { isRecord, parseExactJson } from '../../common/json.ts';
import { ALL_TIME, earlier, later, spanOf } from '../../common/span.ts';
import { liveRowsIn, rowsIn } from '../../contract/totals.ts';
import { check } from '../support/job.ts';
import { totalRows } from '../support/reporting.ts';
import { goneFrom, type SourceCut } from './cut.ts';

const RETENTION_KEY = 'cambium.retention';
const SEGMENTS_PER_STEP = 64;

export function applyCut(editor: Editor, cut: SourceCut, advance: (step: string, rows: number) => void): void {
  const { source, cutoff } = cut;
  for (const { place, removed, dropped } of cut.streams) {
    for (const { first, last } of dropped) editor.deleteRows(place, { from: first, to: last + 1n });
    for (let start = 0; start < removed.length; start += SEGMENTS_PER_STEP) {
      const batch = removed.slice(start, start + SEGMENTS_PER_STEP);
      editor.deleteSegments(
        place,
        batch.map(({ seq }) => seq),
      );
      advance(`Removing old rows of ${place.stream}`, totalRows(batch));
    }
  }
  for (const { name, floor } of cut.callerFloors) {
    editor.callerStore.delete({ sourceId: source.id, stream: name }, { from: ALL_TIME.from, to: floor });
  }

  const left = editor.streams(source.id);
  const expected = rowsIn(source.streams) - totalRows(cut.streams.flatMap(goneFrom));
  check(rowsIn(left) === expected, `${source.name} would keep ${rowsIn(left)} rows instead of ${expected}`);
  const expectedLive = liveRowsIn(source.streams) - totalRows(cut.streams.flatMap(({ dropped }) => dropped));
  check(liveRowsIn(left) === expectedLive, `the unsealed rows of ${source.name} would not be as planned`);

  editor.deleteClockOffsets(source.id, { from: ALL_TIME.from, to: earlier(cutoff, spanOf(left)?.first ?? cutoff) });
  editor.changeSource(source.id, { metadata: new Map(source.metadata).set(RETENTION_KEY, retentionRecord(cut)) });
}

/** dendro does not record what retention removed, so without this, removed time would look like time never recorded. */
function retentionRecord({ source, streams, cutoff }: SourceCut): string {
  const membersOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
  const atLeast = (old: unknown, time: bigint): bigint => (typeof old === 'bigint' ? later(old, time) : time);

  const record = membersOf(parseExactJson(source.metadata.get(RETENTION_KEY)));
  const frontiers = new Map(Object.entries(membersOf(record.streams)));
  for (const cut of streams) {
    const { place, kept } = cut;
    const gone = goneFrom(cut);
    const sealed = spanOf([...gone, ...kept]);
    if (!sealed || gone.length === 0) continue;
    // Nothing past the seal was removed, however late the cutoff.
    const seal = sealed.last + 1n;
    const old = membersOf(frontiers.get(place.stream));
    frontiers.set(place.stream, {
      ...old,
      since: atLeast(old.since, earlier(cutoff, seal)),
      seal: atLeast(old.seal, seal),
    });
  }
  return stringify({ ...record, streams: Object.fromEntries(frontiers) }) ?? '';
}
