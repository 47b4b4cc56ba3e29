// Questions about what rows hold.

import { z } from 'zod';
import { isRecord } from '../../common/json.ts';
import { duration, file, flag, name, newFile, patterns, range, selection } from '../fields.ts';
import type * as tables from '../tables.ts';

const count = z.int().positive();
const stream = z.strictObject({ ...file, sourceId: z.int(), stream: z.string() });
const seriesIds = z.array(z.string());
const quantile = z.number().min(0).max(1).optional();
const sql = z.strictObject({
  ...file,
  ...range,
  sources: patterns,
  query: z.string().regex(/\S/, 'must not be empty'),
  limit: count.optional(),
  /** The zone in which TIMESTAMPTZ values are printed, if not UTC. */
  tz: name.optional(),
});

const resultFile = { ...newFile, format: z.enum(['csv', 'tsv', 'jsonl', 'parquet']) };
// Zod's own number is never NaN or infinite.
const cell = z.custom<tables.Cell>(
  (value) =>
    value === null ||
    ['bigint', 'number', 'string', 'boolean'].includes(typeof value) ||
    (isRecord(value) && typeof value.json === 'string'),
);

export const requests = {
  rows: z.strictObject({
    ...file,
    ...range,
    stream: name,
    sources: patterns,
    columns: patterns,
    limit: count.optional(),
    page: z.string().optional(),
  }),
  sql,
  saveSql: sql.extend(resultFile),
  /** Saves what `sql` answered, which asking again might not give. */
  saveResult: z.strictObject({
    ...file,
    ...resultFile,
    columns: z.array(z.strictObject({ name: z.string(), type: z.string() })).min(1),
    rows: z.array(z.array(cell)),
  }),
  coverage: selection.extend({ ...file, ...range, bucket: duration, window: duration.optional() }),
  series: stream.extend(range),
  /** `at` is the first row's number, or a time. Unless `whole`, a stored histogram is its count, and long text is cut. */
  grid: stream.extend({
    ...range,
    series: seriesIds,
    at: z.union([z.int().nonnegative(), z.bigint()]),
    count,
    show: z.enum(['stored', 'rates']).optional(),
    whole: flag,
    quantile,
  }),
  schemaHistory: stream.extend(range),
  columnSizes: stream,
  sizes: z.strictObject(file),
  innerGaps: z.strictObject(file),
};

export interface Results {
  rows: tables.RowsPage;
  sql: tables.SqlResult;
  saveSql: tables.SqlResult;
  saveResult: Pick<tables.SqlResult, 'count'>;
  coverage: tables.Coverage;
  series: tables.SeriesList;
  grid: tables.GridBlock;

  schemaHistory: tables.SchemaHistory;
  columnSizes: tables.ColumnSizes;
  sizes: tables.Sizes;
  innerGaps: tables.InnerGaps[];
}
