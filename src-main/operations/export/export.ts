import { writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readArchives } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { toJson } from '../../common/json.ts';
import { ALL_TIME, covers, earlier, later, type Range, spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, formatSize, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { ExportedFile, ExportFacts, ExportPlan, ExportReceipt, Note, Report } from '../../contract/reports.ts';
import { bytesIn, spanOfSources, streamNamesOf } from '../../contract/totals.ts';
import { encoderNamed } from '../../encoders/choose.ts';
import { supportingStreams } from '../../encoders/encoder.ts';
import { describeAll } from '../../views/catalog.ts';
import { matcher, noMatch } from '../../views/patterns.ts';
import { resolveRange, selectStreams } from '../../views/selection.ts';
import { commandLine, timeFlag } from '../support/command-line.ts';
import { type Job, meter } from '../support/job.ts';
import { spaceIn } from '../support/output.ts';
import { asBlocked, info, namePlaces, omissionNotes, totalRows, type Untimed, warning } from '../support/reporting.ts';
import { droppedValueNotes } from '../support/tail-losses.ts';
import { FileNames } from './file-names.ts';
import { type FolderTarget, hostFolder, MANIFEST, obstacleTo, publishFolder } from './folder.ts';
import { StreamSurvey } from './survey.ts';
import { writeStream } from './write.ts';

type ExportRequest = Request<'export'>;
type ExportReport = Omit<Report, 'headline'> & ExportFacts;

interface Surveyed {
  range: Range;
  surveys: StreamSurvey[];
}

interface StreamFile extends Pick<ExportedFile, 'path' | 'rows'> {
  survey: StreamSurvey;
  bytes: number;
}

export function planExport(request: ExportRequest, job: Job): Promise<ExportPlan> {
  return readArchives(request.files, (snapshots) => {
    const surveyed = surveyAll(snapshots, request, job);
    const report = summarise(request, surveyed, filesOf(surveyed));
    const target = targetOf(request, snapshots);
    return {
      ...report,
      headline: `${counted(report.rows, 'row')} will be exported to ${counted(report.files.length, 'Parquet file')}`,
      space: { needed: report.bytes, available: spaceIn(hostFolder(target)) },
      blocked: asBlocked(obstacleTo(target)),
    };
  });
}

export function exportParquet(request: ExportRequest, job: Job): Promise<Untimed<ExportReceipt>> {
  return readArchives(request.files, (snapshots) => {
    const report = publishFolder(targetOf(request, snapshots), (staging) => {
      const surveyed = surveyAll(snapshots, request, job);
      const planned = filesOf(surveyed);
      const advance = meter(
        job,
        sum(
          planned.flatMap(({ survey }) => [...survey.pieces]),
          ({ bytes }) => bytes,
        ),
      );
      const written = planned.map((file) => {
        const step = `Writing ${file.path}`;
        return {
          ...file,
          ...writeStream(file.survey, join(staging, file.path), (bytes) => {
            advance(step, bytes);
          }),
        };
      });
      const done = summarise(
        request,
        surveyed,
        written.filter(({ rows }) => rows > 0),
      );
      writeFileSync(join(staging, MANIFEST), manifestOf(done, surveyed), { flush: true });
      job.step('Saving');
      return done;
    });
    const files = `${counted(report.files.length, 'Parquet file')} in ${basename(resolve(request.output))}`;
    return {
      ...report,
      headline: `Exported ${counted(report.rows, 'row')} to ${files} (${formatSize(report.bytes)})`,
      outcome: report.leftOut.length + report.droppedValues > 0 ? 'incomplete' : 'done',
      checks: report.files.length > 0 ? ['Each file was read back, and counts the rows that were written'] : [],
    };
  });
}

function targetOf({ output, force }: ExportRequest, snapshots: readonly Snapshot[]): FolderTarget {
  return { output, force, inputs: snapshots.map(({ path }) => path) };
}

function surveyAll(snapshots: readonly Snapshot[], request: ExportRequest, job: Job): Surveyed {
  const owners = describeAll(snapshots);
  const rows = spanOfSources([...owners.keys()]);
  const range = resolveRange(request, rows);
  const selected = selectStreams([...owners.keys()], request);
  const columns = columnFilter(request.columns);
  const advance = meter(
    job,
    sum([...selected], ([source, names]) => bytesIn(source.streams.filter(({ name }) => names.has(name)))),
  );

  const surveys: StreamSurvey[] = [];
  for (const [source, snapshot] of owners) {
    const names = selected.get(source) ?? new Set();
    const pairs = [...supportingStreams(encoderNamed(source.encoder), streamNamesOf(source))].filter(([name]) =>
      names.has(name),
    );
    const supported = new Map(pairs.map(([name, support]) => [support, name]));
    const exported = new Set<string>();

    // A supporting stream's name sorts after that of the stream it supports.
    for (const stream of source.streams.filter(({ name }) => names.has(name))) {
      const table = supported.get(stream.name);
      if (table !== undefined && !exported.has(table)) continue;
      const extent = table === undefined ? { range, wanted: columns?.wanted } : { range: ALL_TIME };
      const survey = new StreamSurvey({ snapshot, source, stream, ...extent }, (bytes) => {
        advance(`Reading ${stream.name}`, bytes);
      });
      if (hasFile(survey)) exported.add(stream.name);
      surveys.push(survey);
    }
  }

  if (surveys.every((survey) => survey.rows === 0 && survey.leftOut.length === 0)) {
    const held = rows
      ? `No selected row lies in this range. The rows run from ${formatSpan(rows)} UTC`
      : 'There are no rows to export';
    throw new CambiumError('no-match', `${held}.`);
  }
  columns?.requireMatches();
  return { range, surveys };
}

/** Remembers the names that it was asked about, to tell which patterns matched none. */
function columnFilter(
  patterns: readonly string[] = [],
): { wanted: (name: string) => boolean; requireMatches: () => void } | undefined {
  if (patterns.length === 0) return undefined;
  const seen = new Set<string>();
  const tests = patterns.map((pattern) => ({ pattern, matches: matcher(pattern) }));
  return {
    wanted(name) {
      seen.add(name);
      return tests.some(({ matches }) => matches(name));
    },
    requireMatches() {
      const unmatched = tests.find(({ matches }) => !seen.values().some(matches));
      // Names that people chose say more than those that a recorder numbered.
      const names = [...seen].sort((a, b) => Number(/^\d/.test(a)) - Number(/^\d/.test(b)));
      if (unmatched) throw noMatch('column', unmatched.pattern, names);
    },
  };
}

const hasFile = ({ rows, columns }: StreamSurvey): boolean => rows > 0 && columns.length > 0;

function filesOf({ surveys }: Surveyed): StreamFile[] {
  const names = new FileNames();
  return surveys.filter(hasFile).map((survey) => {
    return { survey, path: names.pathFor(survey.source, survey.place.stream), rows: survey.rows, bytes: survey.bytes };
  });
}

function summarise(request: ExportRequest, { range, surveys }: Surveyed, files: readonly StreamFile[]): ExportReport {
  const leftOut = surveys.flatMap((survey) => survey.leftOut);
  const streams = files.flatMap(({ survey, rows, bytes }) => {
    const spans = [...survey.pieces].map(({ first, last, cut }) =>
      cut ? { first: later(first, range.from), last: earlier(last, range.to - 1n) } : { first, last },
    );
    const span = spanOf(spans);
    return span ? { ...survey.place, ...span, rows, bytes } : [];
  });
  const span = spanOf(streams);
  return {
    summary: `One file per stream${span ? `, from ${formatSpan(span)} UTC` : ''}, with rows not yet sealed. The archive is not changed.`,
    notes: [
      ...omissionNotes(leftOut, () => 'They stay in the archive, but the export lacks them.'),
      ...droppedValueNotes(surveys.flatMap((survey) => survey.droppedValues)),
      ...surprises(
        files,
        streams.filter((stream) => !covers(range, stream)),
      ),
    ],
    rows: totalRows(files),
    streams,
    leftOut,
    command: commandLine('export', request.files, {
      '-o': request.output,
      '--from': timeFlag(request.from),
      '--to': timeFlag(request.to),
      '--source': request.sources,
      '--stream': request.streams,
      '--column': request.columns,
      '--force': request.force,
    }),
    output: request.output,
    files: files.map(({ survey: { source, place, columns }, path, rows }) => ({
      path,
      source: source.uuid,
      stream: place.stream,
      rows,
      columns: columns.length,
    })),
    droppedValues: sum(surveys, (survey) => survey.droppedValues.length),
    bytes: sum(files, ({ bytes }) => bytes),
  };
}

function surprises(files: readonly StreamFile[], beyondRange: Report['streams']): Note[] {
  const notes: Note[] = [];
  const encoderless = new Set(
    files
      .filter(({ survey }) => survey.source.encoder === null)
      .map(({ survey }) => survey.place.file + survey.place.source),
  );
  const { uncut = [], supporting = [] } = Object.groupBy(beyondRange, ({ file, source }) =>
    encoderless.has(file + source) ? 'uncut' : 'supporting',
  );
  if (uncut.length > 0) {
    const detail = `Without its encoder, Cambium cannot tell which column is time, so whole segments of ${namePlaces(uncut)} are exported.`;
    notes.push(warning('Some rows lie outside the range.', detail));
  }
  if (supporting.length > 0) {
    notes.push(
      info('Labels are exported whole.', `The rows in the range need ${namePlaces(supporting)}, from any time.`),
    );
  }

  const renamed = files.flatMap(({ survey }) =>
    survey.columns
      .filter(({ name, field }) => name !== field.name)
      .map(({ name }) => `${name} in ${survey.place.stream}`),
  );
  if (renamed.length > 0) {
    const detail = `Where a name changes its meaning or type, the later column is numbered: ${listed([...new Set(renamed)], 3)}.`;
    notes.push(info(`${counted(renamed.length, 'column')} had to be renamed.`, detail));
  }
  return notes;
}

function manifestOf({ files, leftOut, droppedValues }: ExportReport, { surveys }: Surveyed): string {
  const sources = [...new Set(surveys.map(({ source }) => source))].map(({ uuid, name, labels, metadata }) => ({
    uuid,
    name,
    labels,
    metadata,
  }));
  const omissions = leftOut.map(({ source, stream, rows, first, last, reason }) => ({
    source,
    stream,
    rows,
    first,
    last,
    reason,
  }));
  return `${toJson({ files, complete: leftOut.length + droppedValues === 0, leftOut: omissions, droppedValues, sources })}\n`;
}
