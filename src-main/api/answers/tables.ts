// The calls that look at what rows hold.

import { readArchive } from '../../archive/read.ts';
import type { Range } from '../../common/span.ts';
import type { Request, Result, Time } from '../../contract/calls.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Cell } from '../../contract/tables.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { saveQuery } from '../../operations/save-query/save-query.ts';
import type { Job } from '../../operations/support/job.ts';
import { resolveRange } from '../../queries/selection.ts';
import { sizesOf } from '../../queries/sizes.ts';
import { runQuery, type Sink } from '../../queries/sql/query.ts';
import { chart } from '../../queries/table/chart.ts';
import { coverage } from '../../queries/table/coverage.ts';
import { gridBlock } from '../../queries/table/grid.ts';
import { innerGaps } from '../../queries/table/inner-gaps.ts';
import { rowsPage } from '../../queries/table/rows.ts';
import { columnSizes, schemaHistory } from '../../queries/table/schema.ts';
import { seriesOf } from '../../queries/table/series.ts';
import { Tables } from '../../queries/table/tables.ts';

type Answering<Asked, Answer> = (tables: Tables, request: Asked, range: Range, job: Job) => Answer | Promise<Answer>;

const reading =
  <Asked extends { file: string; from?: Time; to?: Time }, Answer>(answer: Answering<Asked, Answer>) =>
  (request: Asked, job: Job): Promise<Answer> =>
    readArchive(request.file, (snapshot) => {
      const tables = new Tables(snapshot, job);
      return answer(tables, request, resolveRange(request, spanOfSources(tables.sources)), job);
    });

export const answers = {
  rows: reading(rowsPage),
  grid: reading(gridBlock),
  chart: reading(chart),
  saveSql: reading(saveQuery),
  coverage: reading((tables, request: Request<'coverage'>, _range, job) => coverage(tables, request, job)),
  innerGaps: reading((tables, _request: Request<'innerGaps'>, _range, job) => innerGaps(tables, job)),
  sizes: reading<Request<'sizes'>, Result<'sizes'>>(({ snapshot, sources }) => sizesOf(snapshot, sources)),
  columnSizes: reading((tables, request: Request<'columnSizes'>) => columnSizes(tables, tables.of(request))),
  schemaHistory: reading((tables, request: Request<'schemaHistory'>, range) =>
    schemaHistory(tables, tables.of(request), range),
  ),

  series: reading((tables, request: Request<'series'>, range): Result<'series'> => {
    const table = tables.of(request);
    const descriptions = table.encoder?.descriptionsIn?.(table.source.metadata) ?? new Map<string, string>();
    return { series: seriesOf(tables, table, range), descriptions, ...tables.lacking(range) };
  }),

  sql: reading(async (tables, request: Request<'sql'>, range, job): Promise<Result<'sql'>> => {
    let batches: Cell[][][] = [];
    const newSink = (): Sink => {
      batches = [];
      return (_names, rows) => void batches.push(rows);
    };
    const result = await runQuery(
      tables,
      { ...request, limit: request.limit ?? LIMITS.queryRows },
      range,
      job,
      newSink,
    );
    return { ...result, rows: batches.flat() };
  }),
};
