// Sums up a retention pass, for its plan and its receipt alike.

import { sum } from '../../common/collections.ts';
import { toBytes } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { EvictFacts } from '../../contract/reports.ts';
import { rowsIn, spanOfSources, spanOfStreams, streamsOf } from '../../contract/totals.ts';
import { type Findings, streamEntry, totalBytes, totalRows } from '../support/reporting.ts';
import { goneFrom, newlySealed, removesAnything, survivingSpan } from './cut.ts';
import { holdNotes, retentionNotes, sizeNotes } from './notes.ts';
import type { ArchiveCut, Survey } from './pass.ts';
import { bytesAfter } from './size.ts';
import { totalEntries } from './survey.ts';

export type EvictFindings = Findings & EvictFacts;

/** Whether the pass changes this archive. One that has to be brought to a size may need only its free space taken. */
export const isAffected = ({ cuts, freeBytes }: ArchiveCut, { maxSize }: Request<'evict'>): boolean =>
  cuts.some(removesAnything) || (maxSize !== undefined && freeBytes > 0);

/** `measured` is the archives' size once the pass has run. */
export function summarise(request: Request<'evict'>, { archives, cutoff }: Survey, measured?: number): EvictFindings {
  const sourceCuts = archives.flatMap(({ cuts }) => cuts);
  const sources = sourceCuts.map(({ source }) => source);
  const cuts = sourceCuts.flatMap(({ streams }) => streams);
  const streams = cuts.flatMap((cut) => streamEntry(cut.place, goneFrom(cut)));

  const before = {
    oldest: spanOfSources(sources)?.first ?? null,
    rows: rowsIn(streamsOf(sources)),
    callerEntries: totalEntries(archives.flatMap(({ callerNames }) => callerNames)),
    bytes: totalBytes(archives),
  };
  const survivors = cuts.flatMap((cut) => (survivingSpan(cut) ? { ...cut.stream, ...survivingSpan(cut) } : []));
  const after = {
    oldest: spanOfStreams(survivors)?.first ?? null,
    rows: before.rows - totalRows(streams),
    callerEntries: before.callerEntries - totalEntries(sourceCuts.flatMap(({ callerFloors }) => callerFloors)),
    bytes: measured ?? sum(archives, (archive) => (isAffected(archive, request) ? bytesAfter(archive) : archive.bytes)),
  };
  const maxBytes = request.maxSize === undefined ? undefined : toBytes(request.maxSize);
  return {
    operation: 'evict',
    notes: [...sizeNotes(after.bytes, maxBytes), ...holdNotes(sourceCuts), ...retentionNotes(sourceCuts, cutoff)],
    rows: totalRows(streams),
    streams,
    leftOut: [],
    cutoff,
    segments: sum(cuts, ({ removed }) => removed.length),
    unsealedRows: totalRows(cuts.flatMap((cut) => [...cut.dropped, ...newlySealed(cut, cut.removed)])),
    cold: request.cold ?? null,
    before,
    after,
  };
}
