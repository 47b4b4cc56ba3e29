// Sums up a retention pass, for its plan and its receipt alike.

import { sum } from '../../common/collections.ts';
import { counted, toBytes } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { EvictFacts } from '../../contract/facts.ts';
import type { Maintained } from '../../contract/reports.ts';
import { rowsIn, spanOfSources, spanOfStreams, streamsOf } from '../../contract/totals.ts';
import { passedOverNotes, skipped } from '../support/passing-over.ts';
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

/** `measured` has each archive's size once the pass has run. */
export function summarise(
  request: Request<'evict'>,
  { archives, passedOver, cutoff }: Survey,
  measured?: ReadonlyMap<string, number>,
): EvictFindings {
  const outcomes = archives.map((archive) => outcomeFor(archive, request, measured?.get(archive.file)));
  const others = passedOver.map(skipped);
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
    bytes: sum(outcomes, (each) => each.bytesAfter),
  };
  const maxBytes = request.maxSize === undefined ? undefined : toBytes(request.maxSize);
  return {
    operation: 'evict',
    notes: [
      ...passedOverNotes(passedOver),
      ...sizeNotes(after.bytes + sum(others, (each) => each.bytesAfter), maxBytes),
      ...holdNotes(sourceCuts),
      ...retentionNotes(sourceCuts, cutoff),
    ],
    rows: totalRows(streams),
    streams,
    leftOut: [],
    cutoff,
    segments: sum(cuts, ({ removed }) => removed.length),
    unsealedRows: totalRows(cuts.flatMap((cut) => [...cut.dropped, ...newlySealed(cut, cut.removed)])),
    cold: request.cold ?? null,
    before,
    after,
    archives: [...outcomes, ...others],
  };
}

/** `120 rows and 3 caller store entries`, or undefined if nothing goes. A segment may be listed with no rows. */
export function whatGoes(rows: number, entries: number, segments = 0): string | undefined {
  const parts = [
    ...(segments + rows > 0 ? [counted(rows, 'row')] : []),
    ...(entries > 0 ? [counted(entries, 'caller store entry', 'caller store entries')] : []),
  ];
  return parts.length > 0 ? parts.join(' and ') : undefined;
}

function outcomeFor(archive: ArchiveCut, request: Request<'evict'>, measured: number | undefined): Maintained {
  const { file, bytes, cuts } = archive;
  if (!isAffected(archive, request))
    return { file, outcome: 'unchanged', reason: null, bytesBefore: bytes, bytesAfter: measured ?? bytes };
  const what = whatGoes(
    totalRows(cuts.flatMap(({ streams }) => streams.flatMap(goneFrom))),
    totalEntries(cuts.flatMap(({ callerFloors }) => callerFloors)),
  );
  const fate = request.cold === undefined ? 'deleted' : 'moved';
  const reason = what ? `${what} ${measured === undefined ? `will be ${fate}` : fate}.` : 'Only its free space goes.';
  return { file, outcome: 'done', reason, bytesBefore: bytes, bytesAfter: measured ?? bytesAfter(archive) };
}
