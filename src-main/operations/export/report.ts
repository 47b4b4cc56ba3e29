// What an export says of itself: in its plan, its receipt and its manifest.

import { basename } from 'node:path';
import { pick } from '../../common/collections.ts';
import { hint } from '../../common/hints.ts';
import { toJson } from '../../common/json.ts';
import { covers, earlier, later, type Range, type Span, spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import type { ExportFacts } from '../../contract/exports.ts';
import type { Note, Report } from '../../contract/reports.ts';
import { copiesOfOneSource } from '../support/copies.ts';
import {
  droppedValueNotes,
  holeNotes,
  info,
  namePlaces,
  omissionNotes,
  totalBytes,
  totalRows,
  warning,
} from '../support/reporting.ts';
import type { SeriesFiles } from './series/sources.ts';
import type { ExportSurvey, StreamFile } from './survey.ts';

export type ExportFindings = Omit<Report, 'headline'> & ExportFacts;

export const EXACT_IN_PANDAS = 'In pandas, dtype_backend="pyarrow" keeps 64-bit values exact.';

const LACKING = 'They stay in the archive, but the export lacks them.';
const RECOVER_FIRST = `Recover it into a new file${hint({ operation: 'recover', field: 'output' })}, and export that: it may have more rows.`;

export const isComplete = ({ leftOut, holes, droppedValues }: ExportFindings): boolean =>
  leftOut.length + holes.length + droppedValues === 0;

/** Ask this last: some turn up only while writing. */
export const holesOf = ({ holes, callerStores }: ExportSurvey): ExportFacts['holes'] => [
  ...holes,
  ...callerStores.flatMap((store) => store.holes),
];

/** `made` is for an export whose files are not the streams' own. */
export function summarise(request: Request<'export'>, whole: ExportSurvey, made?: SeriesFiles): ExportFindings {
  const { range, surveys, files } = whole;
  const holes = holesOf(whole);
  const leftOut = surveys.flatMap((survey) => survey.leftOut);
  const dropped = surveys.flatMap((survey) => survey.droppedValues);
  const streams = files.flatMap((file) => {
    const span = spanOfFile(file, range);
    return span ? { ...file.survey.place, ...span, rows: file.rows, bytes: file.bytes } : [];
  });
  const ordinary = files.filter(({ survey }) => survey.stream.supports === null);
  const span = spanOf(ordinary.flatMap((file) => spanOfFile(file, range) ?? []));
  const layout = made?.layout ?? `One ${request.dataset ? 'table' : 'file'} per stream`;
  return {
    operation: 'export',
    summary: `${layout}${span ? `, from ${formatSpan(span)} UTC` : ''}.`,
    notes: [
      ...omissionNotes(leftOut, () => LACKING),
      ...[...Map.groupBy(holes, ({ file }) => file)].flatMap(([file, own]) =>
        holeNotes(
          own,
          surveys.flatMap(({ place, source }) => (place.file === file ? source : [])),
        ),
      ),
      ...whole.damagedFiles.map((file) => warning('damaged-file', `${basename(file)} is damaged.`, RECOVER_FIRST)),
      ...droppedValueNotes(dropped, LACKING),
      ...copyNotes(files, request.dataset === true),
      ...(made?.notes ?? surprises(files, range, request.dataset === true)),
    ],
    rows: totalRows(made ? streams : files),
    streams,
    leftOut,
    output: request.output,
    format: request.format ?? 'parquet',
    callerStore: [],
    files:
      made?.files ??
      files.map(({ survey: { place }, shape: { columns }, path, rows }) => {
        return { path, ...pick(place, 'source', 'sourceName', 'stream'), rows, columns: columns.length };
      }),
    droppedValues: dropped.length + (made?.droppedValues ?? 0),
    holes,
    bytes: made?.bytes ?? totalBytes(files),
  };
}

export const sourceEntry = (source: SourceInfo): object =>
  pick(source, 'uuid', 'name', 'labels', 'metadata', 'complete', 'events');

export function manifestOf(found: ExportFindings, { owners }: ExportSurvey): string {
  const manifest = {
    files: found.files,
    callerStore: found.callerStore,
    complete: isComplete(found),
    leftOut: found.leftOut.map((rows) => pick(rows, 'source', 'stream', 'rows', 'first', 'last', 'reason')),
    droppedValues: found.droppedValues,
    holes: found.holes.map((hole) => pick(hole, 'stream', 'after', 'before', 'detail')),
    sources: [...owners.keys()].map(sourceEntry),
  };
  return `${toJson(manifest)}\n`;
}

function spanOfFile({ survey }: StreamFile, { from, to }: Range): Span | undefined {
  const spans = [...survey.pieces].map(({ first, last, cut }) =>
    cut ? { first: later(first, from), last: earlier(last, to - 1n) } : { first, last },
  );
  return spanOf(spans);
}

function copyNotes(files: readonly StreamFile[], isDataset: boolean): Note[] {
  const copies = copiesOfOneSource(new Map(files.map(({ survey }) => [survey.source, survey.place])));
  if (!copies) return [];
  return isDataset
    ? [info('copies', 'Some rows may be in several inputs.', `${copies}. Each row is added once.`)]
    : [warning('copies', 'Some rows may be exported twice.', `${copies}, and each is exported by itself.`)];
}

function surprises(files: readonly StreamFile[], range: Range, isDataset: boolean): Note[] {
  const notes: Note[] = [];
  const named = (some: StreamFile[]): string => namePlaces(some.map(({ survey }) => survey.place));

  const beyondRange = files.filter((file) => {
    const span = spanOfFile(file, range);
    return span && !covers(range, span);
  });
  const { uncut, supporting } = Object.groupBy(beyondRange, ({ survey }) =>
    survey.stream.supports === null ? 'uncut' : 'supporting',
  );
  if (uncut) {
    const detail = `No encoder says which column is time, so whole segments of ${named(uncut)} are exported.`;
    notes.push(warning('beyond-range', 'Some rows lie outside the range.', detail));
  }
  if (supporting) {
    const detail = `The rows in the range need ${named(supporting)}, from any time.`;
    notes.push(info('support-kept', 'Labels are exported whole.', detail));
  }

  const expanded = files.filter(
    ({ survey, rows }) =>
      rows > totalRows([...survey.pieces]) && survey.source.streams.some(({ supports }) => supports !== null),
  );
  if (expanded.length > 0) {
    const detail = `A row of ${named(expanded)} describes several things, such as CPUs or tasks, and each gets a row of its own.`;
    notes.push(info('rows-expanded', 'The files have more rows than the archive counts.', detail));
  }

  const renamed = files.flatMap(({ survey: { place }, shape: { columns } }) =>
    columns.filter(({ wanted, field }) => wanted !== field.name).map(({ field }) => `${field.name} in ${place.stream}`),
  );
  if (renamed.length > 0 && !isDataset) {
    const detail = `Where a name changes its meaning or type, the later column is numbered: ${listed([...new Set(renamed)], 3)}.`;
    notes.push(info('columns-renamed', `${counted(renamed.length, 'column')} had to be renamed.`, detail));
  }
  return notes;
}
