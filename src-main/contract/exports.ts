// What an export writes, and says of itself.

import type { Hole } from './catalog.ts';
import type { BindingPlan, PlanBase, ReceiptBase } from './reports.ts';

/** An export's own files, beside its rows. */
export const MANIFEST = 'manifest.json';
export const RECEIPTS_FILE = 'receipts.json';

/** A table of rows or of answers may have any of these. The other formats hold a source's series. */
const TABLE_FORMATS = ['parquet', 'csv', 'jsonl'] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

export const EXPORT_FORMATS = [...TABLE_FORMATS, 'openmetrics', 'rezolus'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const isTableFormat = (format: string): format is TableFormat => TABLE_FORMATS.some((each) => each === format);

export const asksForAnswers = (request: { queries?: ReadonlyMap<string, string>; everything?: boolean }): boolean =>
  request.everything === true || (request.queries?.size ?? 0) > 0;

export interface ExportedFile {
  /** Relative to the export's folder, with forward slashes. */
  path: string;
  /** The source's uuid. A table of answers is of all the sources, and has neither this nor a name. */
  source: string | null;
  sourceName: string | null;
  /** Null unless the file holds one stream's rows. */
  stream: string | null;
  /** In OpenMetrics, its samples and series. A plan knows these two only for a file of one stream, and has 0 for others. */
  rows: number;
  columns: number;
  /** What a table of answers was asked. `unit` is null unless all its series have the same. */
  query?: { name: string; expression: string; unit: string | null };
}

export interface ExportFacts {
  operation: 'export';
  output: string;
  format: ExportFormat;
  /** In a dataset's plan, the folders that get files. */
  files: ExportedFile[];
  /** The files of sources' caller stores. A plan does not list them. */
  callerStore: Pick<ExportedFile, 'path' | 'source' | 'rows'>[];
  /** Single values that the encoder of live rows, or the format, has no place for. The notes name them. */
  droppedValues: number;
  /** Where damage hides rows that nobody can count. */
  holes: (Hole & { file: string })[];
  /** In a plan, an estimate. */
  bytes: number;
}

/** That of a dataset has no token: a run adds whatever is new by then. */
export type ExportPlan = (PlanBase | BindingPlan) & ExportFacts;
export type ExportReceipt = ReceiptBase & ExportFacts;
