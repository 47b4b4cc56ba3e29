import { writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type OnWritten, whileFlushing } from '../../archive/flushing.ts';
import { counted, formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import {
  asksForAnswers,
  type ExportFacts,
  type ExportPlan,
  type ExportReceipt,
  isTableFormat,
  MANIFEST,
  type TableFormat,
} from '../../contract/exports.ts';
import type { Draft } from '../../contract/reports.ts';
import type { Opened } from '../../parquet/gather.ts';
import { DamageFoundLate } from '../../parquet/soundness.ts';
import type { Mapping } from '../../parquet/writer.ts';
import { WrongGuess } from '../../stream/scan.ts';
import { readConverted } from '../import/recordings.ts';
import { type Job, meter } from '../support/job.ts';
import { outputToken, spaceIn } from '../support/output.ts';
import { asBlocked, totalBytes } from '../support/reporting.ts';
import { entryTables } from './caller-entries.ts';
import { exportDataset, planDataset } from './dataset/dataset.ts';
import { folderOf, hostFolder, obstacleTo, publishFolder, replacementNotes } from './folder.ts';
import { EXACT_IN_PANDAS, type ExportFindings, isComplete, manifestOf, summarise } from './report.ts';
import { answersExport } from './series/answers.ts';
import { openMetricsExport } from './series/openmetrics.ts';
import { rezolusExport } from './series/rezolus.ts';
import type { SeriesExport } from './series/sources.ts';
import { type ExportSurvey, type StreamFile, surveyExport } from './survey.ts';
import { FileWriter, writeFile, type Written } from './write.ts';

type ExportRequest = Request<'export'>;

const FILE_KINDS = {
  parquet: 'Parquet file',
  csv: 'CSV file',
  jsonl: 'JSON Lines file',
  openmetrics: 'OpenMetrics file',
  rezolus: 'Rezolus recording',
};

/** What an export's files hold. Each function reports on them. */
interface Contents {
  plan: () => ExportFindings;
  write: (folder: string, onWritten: OnWritten) => ExportFindings;
}

function contentsOf(request: ExportRequest, survey: ExportSurvey, job: Job): Contents {
  const { format = 'parquet' } = request;
  const ofSeries = ({ plan, write }: SeriesExport): Contents => ({
    plan: () => summarise(request, survey, plan()),
    write: (folder) => summarise(request, survey, write(folder)),
  });
  if (format === 'openmetrics') return ofSeries(openMetricsExport(survey, request, job));
  if (format === 'rezolus') return ofSeries(rezolusExport(survey, request, job));
  if (asksForAnswers(request)) return ofSeries(answersExport(survey, { ...request, format }, job));
  return {
    plan: () => summarise(request, survey),
    write(folder, onWritten) {
      const files = writeFiles(survey, { ...request, format }, { folder, onWritten }, job);
      const callerStore = writeCallerStores(survey, format, folder, job);
      return { ...summarise(request, { ...survey, files }), callerStore };
    },
  };
}

export function plan(request: ExportRequest, job: Job): Promise<Draft<ExportPlan>> {
  return readConverted(request.files, job, (inputs) => {
    if (request.dataset) return planDataset(request, inputs, job);
    const found = contentsOf(request, surveyExport(inputs, request, job), job).plan();
    const target = { ...folderOf(request), inputs };
    return {
      ...found,
      headline: `${asksForAnswers(request) ? 'Answers from ' : ''}${counted(found.rows, 'row')} will be exported to ${counted(found.files.length, FILE_KINDS[found.format])}`,
      notes: [...replacementNotes(target), ...found.notes],
      space: { needed: found.bytes, available: spaceIn(hostFolder(target.output)) },
      token: outputToken(target),
      blocked: asBlocked(obstacleTo(target)),
      permanent: false,
    };
  });
}

export function run(request: ExportRequest, job: Job): Promise<Draft<ExportReceipt>> {
  if (request.dataset) return readConverted(request.files, job, (inputs) => exportDataset(request, inputs, job));
  const folder = folderOf(request);
  return readConverted(request.files, job, async (inputs) => {
    const target = { ...folder, inputs };
    const replaced = replacementNotes(target);
    const done = await publishFolder(target, job, async (staging) => {
      const isOfStreams = isTableFormat(request.format ?? 'parquet') && !asksForAnswers(request);
      const survey = surveyExport(inputs, request, job, { guessesSchema: isOfStreams });
      const { write } = contentsOf(request, survey, job);
      const found = await whileFlushing(request.output, (onWritten) => write(staging, onWritten));
      writeFileSync(join(staging, MANIFEST), manifestOf(found, survey), { flush: true });
      return found;
    });
    const files = `${counted(done.files.length, FILE_KINDS[done.format])} in ${basename(resolve(request.output))}`;
    const isParquet = done.format === 'parquet' || done.format === 'rezolus';
    const isOfRows = done.format === 'parquet' && !asksForAnswers(request);
    return {
      ...done,
      headline: `Exported ${asksForAnswers(request) ? 'answers from ' : ''}${counted(done.rows, 'row')} to ${files} (${formatSize(done.bytes)})`,
      summary: isOfRows ? `${done.summary} ${EXACT_IN_PANDAS}` : done.summary,
      notes: [...replaced, ...done.notes],
      outcome: isComplete(done) ? 'done' : 'incomplete',
      checks: isParquet && done.files.length > 0 ? ['Each file’s footer counts the rows that were written'] : [],
    };
  });
}

/** Returns the files with the rows and sizes that they turned out to have. */
function writeFiles(
  { files }: ExportSurvey,
  { format, smallest }: ExportRequest & { format: TableFormat },
  { folder, onWritten }: { folder: string; onWritten: OnWritten },
  job: Job,
): StreamFile[] {
  const advance = meter(job, totalBytes(files.flatMap(({ survey }) => [...survey.pieces])));
  const write = ({ survey, shape, path }: StreamFile, isFirstTry: boolean): Written => {
    using writer = new FileWriter(join(folder, path), format, survey.keys, { onWritten, isFirstTry });
    const fields = shape.columns.map(({ field }) => field);
    // Labels are joined row by row.
    const mayCopy = format === 'parquet' && fields.length === survey.schema.columns.length;
    const copy = (whole: Opened, places: Mapping['places']): boolean =>
      writer.take(whole, { fields, places }, smallest);
    for (const table of survey.tables(({ bytes }) => advance(`Writing ${path}`, bytes), mayCopy ? copy : undefined))
      writer.add(shape.apply(table));
    return writer.finish();
  };
  const written = files.map((file) => {
    try {
      return { ...file, ...write(file, true) };
    } catch (error) {
      // Both are rare, so hoping for the best and starting again costs less than looking first.
      if (!(error instanceof WrongGuess || error instanceof DamageFoundLate)) throw error;
      file.survey.readEveryFooter();
      const corrected = { ...file, shape: file.shapeNow() };
      return { ...corrected, ...write(corrected, false) };
    }
  });
  return written.filter(({ rows }) => rows > 0);
}

function writeCallerStores(
  { callerStores, names }: ExportSurvey,
  format: TableFormat,
  folder: string,
  job: Job,
): ExportFacts['callerStore'] {
  return callerStores.flatMap((store) => {
    job.step('Writing the caller store', 1);
    const path = `${names.folderFor(store.source)}/_caller_store.${format}`;
    const { rows } = writeFile(join(folder, path), format, entryTables(store.entries()));
    return rows > 0 ? { path, source: store.source.uuid, rows } : [];
  });
}
