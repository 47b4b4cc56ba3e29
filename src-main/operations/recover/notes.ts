// What a person should know of a recovery.

import { basename } from 'node:path';
import { ascending, sum } from '../../common/collections.ts';
import { spanOf } from '../../common/span.ts';
import { formatTime } from '../../common/time-format.ts';
import { counted, formatCount, formatSize, listed, sentence } from '../../common/words.ts';
import type { Hole } from '../../contract/catalog.ts';
import type { Note, Omission } from '../../contract/reports.ts';
import { holeNotes, info, nameStreams, omissionNotes, warning } from '../support/reporting.ts';
import type { Assessment, StreamAssessment } from './assess.ts';
import type { Evidence } from './evidence.ts';

export function recoveryNotes(
  { assessment, salvaged, aside }: Evidence,
  lost: readonly Omission[],
  holes: readonly Hole[],
): Note[] {
  const sources = assessment.sources.map(({ source }) => source);
  const notes = [
    ...(salvaged ? [warning('damaged-file', 'The file is read page by page.', salvaged.cause)] : []),
    ...omissionNotes(lost, () => 'That is lost.'),
    ...holeNotes(holes, sources),
    ...repairNotes(assessment),
  ];
  if (salvaged && salvaged.doubtfulRecords > 0) {
    const title = `${counted(salvaged.doubtfulRecords, 'saved record')} may have been deleted earlier.`;
    notes.push(warning('doubtful-records', title, 'The lists of free pages are damaged, and so is the index.'));
  }
  if (salvaged && salvaged.foreignTables.length > 0)
    notes.push(
      warning(
        'tables-left-out',
        'Some tables are left out.',
        `Cambium does not know ${listed(salvaged.foreignTables)}.`,
      ),
    );
  if (aside.count > 0)
    notes.push(
      info(
        'set-aside',
        `Damaged bytes are set aside in ${basename(aside.path)}.`,
        `That is ${formatSize(aside.bytes)}, in case it can be repaired.`,
      ),
    );

  const unfinished = new Set(sources.flatMap(({ id, complete }) => (complete ? [] : id)));
  const newest = spanOf(
    assessment.streams.flatMap(({ place, span }) => (unfinished.has(place.sourceId) ? (span ?? []) : [])),
  )?.last;
  const unsaved = 'Rows that the recorder had not finished saving cannot be counted.';
  if (newest !== undefined && lost.length + holes.length === 0)
    notes.push(info('unfinished', `The last row is from ${formatTime(newest)} UTC.`, unsaved));
  return notes;
}

function repairNotes({ sources, streams }: Assessment): Note[] {
  const notes: Note[] = [];
  for (const { source, isMissing, brokenColumns } of sources) {
    if (isMissing)
      notes.push(
        warning(
          'source-rebuilt',
          `The labels and metadata of ${source.name} are gone.`,
          'Its rows are kept under this name, and a new uuid.',
        ),
      );
    if (brokenColumns.length > 0) {
      const kept = `It keeps what can be read: ${counted(source.labels.size, 'label')} and ${counted(source.metadata.size, 'metadata entry', 'metadata entries')}.`;
      notes.push(warning('source-rebuilt', `There is damage in the ${listed(brokenColumns)} of ${source.name}.`, kept));
    }
  }

  const corrected = streams.filter(({ mislisted, isOutOfOrder }) => mislisted.length > 0 || isOutOfOrder);
  if (corrected.length > 0) {
    const detail = `It had the wrong count, times or order in ${nameStreams(corrected)}.`;
    notes.push(warning('catalog-corrected', 'The catalog is corrected from the segments.', detail));
  }
  const unchecked = streams.filter((stream) => stream.unchecked.length > 0);
  if (unchecked.length > 0) {
    const detail = sentence(unchecked[0]?.unchecked[0]?.reason ?? '');
    notes.push(warning('unchecked', `Some rows of ${nameStreams(unchecked)} are kept unchecked.`, detail));
  }
  const unanchored = streams.filter(({ unanchoredRows }) => unanchoredRows.size > 0);
  if (unanchored.length > 0) {
    const rows = formatCount(sum(unanchored, ({ unanchoredRows }) => unanchoredRows.size));
    const detail = `They are intact, but an earlier row that they need is gone. They are in ${nameStreams(unanchored)}.`;
    notes.push(warning('unanchored-rows', `Of the saved rows, ${rows} cannot be understood.`, detail));
  }
  const doubtful = streams.filter(stillContradicts);
  if (doubtful.length > 0) {
    const title = `The catalog of ${nameStreams(doubtful)} still contradicts itself.`;
    notes.push(warning('catalog-doubtful', title, 'Every row is kept. Verify says where to look.'));
  }
  return notes;
}

function stillContradicts({ kept }: StreamAssessment): boolean {
  const inOrder = kept.toSorted((a, b) => ascending(a.first, b.first));
  return inOrder.some(
    ({ first, last, rows }, index) => rows <= 0 || first > last || first <= (inOrder[index - 1]?.last ?? first - 1n),
  );
}
