// Reads an import's inputs through, and says what they come to.

import { basename, resolve } from 'node:path';
import type { Editor } from '../../archive/editor.ts';
import type { SourceRecord } from '../../archive/records.ts';
import { CambiumError } from '../../common/errors.ts';
import { extractHints } from '../../common/hints.ts';
import { spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, formatCount, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { readerRefusing, REZOLUS_ENCODER } from '../../contract/encoders.ts';
import { FORMAT_NAMES, type ImportFacts, type InputPreview, type RefusedRow } from '../../contract/imports.ts';
import type { Note, Report } from '../../contract/reports.ts';
import { rowsIn } from '../../contract/totals.ts';
import type { Importing, IncomingSource, Refusals } from '../../importers/importing.ts';
import { findInputs, surveySources } from '../../importers/sources.ts';
import { nameSources } from '../../queries/source-names.ts';
import { totalRows, warning } from '../support/reporting.ts';

export type ImportRequest = Request<'import'>;
export type ImportFindings = Omit<Report, 'headline'> & ImportFacts;

const REFUSALS_NAMED = 10;

export const targetOf = ({ output, into }: ImportRequest): string => into ?? output ?? '';

export async function surveyImport(
  request: ImportRequest,
  importing: Importing,
): Promise<{ sources: IncomingSource[]; paths: string[] }> {
  const inputs = findInputs(request.inputs, targetOf(request), importing);
  const sources = await surveySources(inputs, importing);
  if (sources.every(({ streams }) => streams.length === 0)) {
    const [first] = importing.refusals.first;
    const cause = first
      ? `No row can be read. In ${placeOf(first, importing.previews)}: ${first.reason}`
      : 'There are no rows to import';
    throw new CambiumError('bad-input', `${cause}.`);
  }
  const labelled = ({ record, name, ...rest }: IncomingSource): IncomingSource => {
    const labels = new Map([...record.labels, ...(request.labels ?? [])]);
    return { ...rest, record: { ...record, labels: labels.size === 0 && name ? new Map([['name', name]]) : labels } };
  };
  return {
    sources: sources
      .filter(({ streams, record }) => streams.length > 0 || !record.metadata.has('encoder'))
      .map(labelled),
    paths: inputs.map(({ path }) => path),
  };
}

export async function storeSources(
  editor: Editor,
  sources: readonly IncomingSource[],
  uuidOf: (index: number) => string | null = () => null,
): Promise<void> {
  for (const [index, source] of sources.entries()) {
    const id = editor.addSource({ ...source.record, uuid: uuidOf(index), heartbeat: null, heartbeatInterval: null });
    await source.store(editor, id);
    if (rowsIn(editor.streams(id)) !== totalRows(source.streams))
      throw new CambiumError('changed', 'An input changed while it was being imported. Try again.');
  }
}

/** `others` are the sources that the archive already holds. */
export function summarise(
  request: ImportRequest,
  sources: readonly IncomingSource[],
  importing: Importing,
  others: readonly SourceRecord[] = [],
): ImportFindings {
  const names = nameSources(sources.map(({ record }, index) => ({ ...record, id: index + 1 })));
  const output = targetOf(request);
  const streams = sources.flatMap((source, index) =>
    source.streams.map(({ name, ...totals }) => ({
      file: output,
      source: null,
      sourceId: index + 1,
      sourceName: names[index] ?? '',
      stream: name,
      ...totals,
    })),
  );
  const span = spanOf(streams);
  const encoders = [...sources.map(({ record }) => record), ...others].map(({ metadata }) => metadata.get('encoder'));
  const reader = readerRefusing(
    encoders,
    encoders.map((name) => name ?? REZOLUS_ENCODER),
  );
  const { previews, refusals } = importing;
  return {
    operation: 'import',
    summary: `${span ? `From ${formatSpan(span)} UTC. ` : ''}${[...new Set(previews.map(readingOf))].join(' ')}`,
    notes: [
      ...refusalNotes(refusals, previews),
      ...importing.notes,
      ...(reader
        ? [
            warning(
              'reader-refuses',
              `${reader} will not open the result.`,
              'It refuses an archive that also holds sources from another recorder.',
            ),
          ]
        : []),
    ],
    rows: totalRows(streams),
    streams,
    leftOut: [],
    output,
    inputs: previews,
    refusedRows: refusals.count,
    refused: refusals.first.map((row) => ({ ...row, reason: extractHints(row.reason)[0] })),
    clashes: [],
  };
}

export const inputNames = ({ inputs }: ImportRequest): string =>
  listed(
    inputs.map((input) => basename(resolve(input))),
    2,
  );

function readingOf({ format, time, timeUnit, zone }: InputPreview): string {
  const unit = timeUnit === null ? `as a date in ${zone} unless it has an offset` : `in ${timeUnit} since 1970 UTC`;
  return `Read as ${FORMAT_NAMES[format]}${time === null ? '' : `, with time from ${time}, ${unit}`}.`;
}

/** Only text has lines. */
function placeOf({ file, line }: RefusedRow, previews: readonly InputPreview[]): string {
  const { format } = previews.find((preview) => preview.file === file) ?? previews[0] ?? {};
  return `${basename(file)}, ${format === 'csv' || format === 'jsonl' ? 'line' : 'row'} ${line}`;
}

function refusalNotes({ count, first }: Refusals, previews: readonly InputPreview[]): Note[] {
  if (count === 0) return [];
  const named = first.slice(0, REFUSALS_NAMED).map((row) => `${placeOf(row, previews)}: ${row.reason}`);
  const more = count > named.length ? [`and ${formatCount(count - named.length)} more`] : [];
  return [
    warning(
      'rows-refused',
      `${counted(count, 'row')} cannot be read, and the archive lacks ${count === 1 ? 'it' : 'them'}.`,
      `${[...named, ...more].join('; ')}.`,
    ),
  ];
}
