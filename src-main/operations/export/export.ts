import { writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readArchives } from '../../archive/read.ts';
import { counted, formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { ExportPlan, ExportReceipt } from '../../contract/reports.ts';
import { type Job, meter } from '../support/job.ts';
import { spaceIn } from '../support/output.ts';
import { asBlocked, totalBytes, type Untimed } from '../support/reporting.ts';
import { hostFolder, MANIFEST, obstacleTo, publishFolder, replacementNotes } from './folder.ts';
import { isComplete, manifestOf, summarise } from './report.ts';
import { type StreamFile, surveyExport } from './survey.ts';
import { writeStream } from './write.ts';

type ExportRequest = Request<'export'>;

export function planExport(request: ExportRequest, job: Job): Promise<ExportPlan> {
  return readArchives(request.files, (inputs) => {
    const found = summarise(request, surveyExport(inputs, request, job));
    const target = { ...request, inputs };
    return {
      ...found,
      headline: `${counted(found.rows, 'row')} will be exported to ${counted(found.files.length, 'Parquet file')}`,
      notes: [...replacementNotes(target), ...found.notes],
      space: { needed: found.bytes, available: spaceIn(hostFolder(target)) },
      blocked: asBlocked(obstacleTo(target)),
      permanent: false,
    };
  });
}

export function exportArchives(request: ExportRequest, job: Job): Promise<Untimed<ExportReceipt>> {
  return readArchives(request.files, (inputs) => {
    const target = { ...request, inputs };
    const replaced = replacementNotes(target);
    const done = publishFolder(target, job, (staging) => {
      const survey = surveyExport(inputs, request, job);
      const found = summarise(request, { ...survey, files: writeFiles(survey.files, staging, job) });
      writeFileSync(join(staging, MANIFEST), manifestOf(found, survey), { flush: true });
      return found;
    });
    const files = `${counted(done.files.length, 'Parquet file')} in ${basename(resolve(request.output))}`;
    return {
      ...done,
      headline: `Exported ${counted(done.rows, 'row')} to ${files} (${formatSize(done.bytes)})`,
      summary: `${done.summary} In pandas, dtype_backend="pyarrow" keeps 64-bit values exact.`,
      notes: [...replaced, ...done.notes],
      outcome: isComplete(done) ? 'done' : 'incomplete',
      checks: done.files.length > 0 ? ['Each file’s footer counts the rows that were written'] : [],
    };
  });
}

/** Returns the files with the rows and sizes that they turned out to have. */
function writeFiles(files: readonly StreamFile[], folder: string, job: Job): StreamFile[] {
  const advance = meter(job, totalBytes(files.flatMap(({ survey }) => [...survey.pieces])));
  const written = files.map(({ survey, path }) => {
    return { survey, path, ...writeStream(survey, join(folder, path), (bytes) => advance(`Writing ${path}`, bytes)) };
  });
  return written.filter(({ rows }) => rows > 0);
}
