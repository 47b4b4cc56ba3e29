// Writes a query's whole result to a file, which appears only once it is complete.

import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { temporaryIn } from '../../archive/disk.ts';
import { explaining } from '../../archive/failures.ts';
import { refuse } from '../../common/errors.ts';
import { rowsAsText } from '../../common/row-text.ts';
import type { Range } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import type { SqlResult } from '../../contract/tables.ts';
import { runQuery, type Sink } from '../../queries/sql/query.ts';
import type { ArchiveReader } from '../../queries/archive-reader.ts';
import type { Job } from '../support/job.ts';
import { fileObstacle, outputOf, publishOutput } from '../support/output.ts';

export async function saveQuery(
  archive: ArchiveReader,
  request: Request<'saveSql'>,
  range: Range,
  job: Job,
): Promise<SqlResult> {
  const { output, format } = request;
  const folder = dirname(resolve(output));
  const target = { ...outputOf(request), inputs: [archive.snapshot] };
  refuse(fileObstacle(target));

  const temporary = temporaryIn(folder);
  try {
    // A query that meets damage starts again.
    const newSink = (): Sink => {
      explaining(output, () => writeFileSync(temporary, ''));
      return (names, rows, isFirst) =>
        explaining(output, () => appendFileSync(temporary, rowsAsText(format, names, rows, isFirst)));
    };
    const result = await runQuery(archive, request, range, job, newSink);
    publishOutput(temporary, target, job);
    return { ...result, rows: [] };
  } finally {
    rmSync(temporary, { force: true });
  }
}
