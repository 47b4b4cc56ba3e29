// The calls that look at what rows hold.

import type { Range } from '../../common/span.ts';
import type { Request, Result, Time } from '../../contract/calls.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Cell } from '../../contract/tables.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { readRecording } from '../../operations/import/recordings.ts';
import { saveQuery, saveResult } from '../../operations/save-query/save-query.ts';
import type { Job } from '../../operations/support/job.ts';
import { ArchiveReader } from '../../queries/archive-reader.ts';
import { coverage } from '../../queries/coverage.ts';
import { gridBlock } from '../../queries/grid.ts';
import { innerGaps } from '../../queries/inner-gaps.ts';
import { rowsPage } from '../../queries/rows.ts';
import { schemaHistory } from '../../queries/schema-history.ts';
import { resolveRange } from '../../queries/selection.ts';
import { seriesOf } from '../../queries/series.ts';
import { columnSizes, sizesOf } from '../../queries/sizes.ts';
import { runQuery, type Sink } from '../../queries/sql/query.ts';

type Answering<Asked, Answer> = (
  archive: ArchiveReader,
  request: Asked,
  range: Range,
  job: Job,
) => Answer | Promise<Answer>;

const reading =
  <Asked extends { file: string; from?: Time; to?: Time }, Answer>(answer: Answering<Asked, Answer>) =>
  (request: Asked, job: Job): Promise<Answer> =>
    readRecording(request.file, job, (snapshot) => {
      const archive = new ArchiveReader(snapshot, job);
      return answer(archive, request, resolveRange(request, spanOfSources(archive.sources)), job);
    });

export const answers = {
  rows: reading(rowsPage),
  grid: reading(gridBlock),

  saveSql: reading(saveQuery),
  saveResult: (request: Request<'saveResult'>, job: Job) =>
    readRecording(request.file, job, (snapshot) => saveResult(snapshot, request, job)),
  coverage: reading((archive, request: Request<'coverage'>, _range, job) => coverage(archive, request, job)),
  innerGaps: reading((archive, _request: Request<'innerGaps'>, _range, job) => innerGaps(archive, job)),
  sizes: reading<Request<'sizes'>, Result<'sizes'>>(({ snapshot, sources }) => sizesOf(snapshot, sources)),
  columnSizes: reading((archive, request: Request<'columnSizes'>) => columnSizes(archive, archive.of(request))),
  schemaHistory: reading((archive, request: Request<'schemaHistory'>, range) =>
    schemaHistory(archive, archive.of(request), range),
  ),

  series: reading((archive, request: Request<'series'>, range): Result<'series'> => {
    const reader = archive.of(request);
    const descriptions = reader.encoder?.descriptionsIn?.(reader.source.metadata) ?? new Map<string, string>();
    return { series: seriesOf(archive, reader, range), descriptions, ...archive.lacking(range) };
  }),

  sql: reading(async (archive, request: Request<'sql'>, range, job): Promise<Result<'sql'>> => {
    let batches: Cell[][][] = [];
    const newSink = (): Sink => {
      batches = [];
      return (_names, rows) => void batches.push(rows);
    };
    const result = await runQuery(
      archive,
      { ...request, limit: request.limit ?? LIMITS.queryRows },
      range,
      job,
      newSink,
    );
    return { ...result, rows: batches.flat() };
  }),
};
