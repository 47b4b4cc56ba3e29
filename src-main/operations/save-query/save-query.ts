// Writes a query's whole result to a file, which appears only once it is complete.

import { appendFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { explaining } from '../../archive/failures.ts';
import { ScratchFolder } from '../../archive/scratch.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { refuse } from '../../common/errors.ts';
import { rowsAsText } from '../../common/row-text.ts';
import type { Range } from '../../common/span.ts';
import type { Request, Result } from '../../contract/calls.ts';
import type { SqlResult } from '../../contract/tables.ts';
import { runQuery, type Sink } from '../../queries/sql/query.ts';
import type { ArchiveReader } from '../../queries/archive-reader.ts';
import type { Job } from '../support/job.ts';
import { fileObstacle, outputOf, publishOutput } from '../support/output.ts';
import { stagedLines, stagedToParquet } from './typed-file.ts';

export function saveQuery(
  archive: ArchiveReader,
  request: Request<'saveSql'>,
  range: Range,
  job: Job,
): Promise<SqlResult> {
  return save(archive.snapshot, request, job, async (newSink) => ({
    ...(await runQuery(archive, request, range, job, newSink)),
    rows: [],
  }));
}

export async function saveResult(
  snapshot: Snapshot,
  request: Request<'saveResult'>,
  job: Job,
): Promise<Result<'saveResult'>> {
  const { columns, rows } = request;
  const names = columns.map(({ name }) => name);
  await save(snapshot, request, job, (newSink) => {
    newSink()(names, rows, true);
    return { columns };
  });
  return { count: rows.length };
}

async function save<Answer extends Pick<SqlResult, 'columns'>>(
  input: Snapshot,
  request: Pick<Request<'saveSql'>, 'output' | 'format' | 'force'>,
  job: Job,
  answer: (newSink: () => Sink) => Answer | Promise<Answer>,
): Promise<Answer> {
  const { output, format } = request;
  const folder = dirname(resolve(output));
  const target = { ...outputOf(request), inputs: [input] };
  refuse(fileObstacle(target));

  using scratch = new ScratchFolder(folder);
  const [text, parquet] = [join(scratch.path, 'rows'), join(scratch.path, 'typed')];
  // A query that meets damage starts again.
  const result = await answer(() => {
    explaining(output, () => writeFileSync(text, ''));
    return (names, rows, isFirst) => {
      const lines = format === 'parquet' ? stagedLines(rows) : rowsAsText(format, names, rows, isFirst);
      explaining(output, () => appendFileSync(text, lines));
    };
  });
  if (format === 'parquet') await stagedToParquet(text, result.columns, parquet, () => job.step('Writing Parquet'));
  publishOutput(format === 'parquet' ? parquet : text, target, job);
  return result;
}
