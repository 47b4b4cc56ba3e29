// Questions about metrics.

import { z } from 'zod';
import { MOST_CHARTS } from '../boards.ts';
import { type ChangeDetails, type Comparison, MEASURES } from '../comparison.ts';
import { duration, expression, file, flag, path, patterns, range, stringMap } from '../fields.ts';
import type { Found } from '../maintenance.ts';
import type * as metrics from '../metrics.ts';
import { sides } from '../operations/sides.ts';

const files = {
  files: z.array(path).min(1, 'must name at least one file or folder'),
  recursive: flag,
  sources: patterns,
  ...range,
};

const count = z.int().positive().max(10_000);

export const requests = {
  metrics: z.strictObject({ ...files, match: patterns }),
  query: z.strictObject({ ...files, expression, step: duration.optional(), summary: flag, together: flag }),
  /** Unless `isWhole`, it looks only at each stream's first and last rows. */
  overview: z.strictObject({ ...file, isWhole: flag }),
  /** `shifts` has the sources to draw, each with what is added to its times. A chart has at most `most` lines. */
  charts: z.strictObject({
    ...file,
    from: z.bigint(),
    to: z.bigint(),
    shifts: z.map(z.int(), z.bigint()),
    charts: z.array(z.strictObject({ expression, isHeatMap: flag, most: count })).max(MOST_CHARTS),
    slots: count,
  }),
  contributors: z.strictObject({
    ...file,
    expression,
    sourceId: z.int(),
    labels: stringMap,
    time: z.bigint(),
    most: count,
  }),
  find: z.strictObject({ inputs: z.array(path), expression }),
  compare: z.strictObject({ ...sides, trends: flag }),
  changeDetails: z.strictObject({ ...sides, metric: z.string(), labels: stringMap, measure: z.enum(MEASURES) }),
};

export interface Results {
  find: Found[];
  compare: Comparison;
  changeDetails: ChangeDetails;
  metrics: metrics.MetricList;
  query: metrics.QueryResult;
  overview: metrics.Overview;
  charts: metrics.Charts;
  contributors: metrics.Contributors;
}
