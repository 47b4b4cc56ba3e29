// What an export writes, and says of itself.

import type { Hole } from './catalog.ts';
import type { BindingPlan, PlanBase, ReceiptBase } from './reports.ts';

/** An export's own files, beside its rows. */
export const MANIFEST = 'manifest.json';
export const RECEIPTS_FILE = 'receipts.json';

export const EXPORT_FORMATS = ['parquet', 'csv', 'jsonl'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface ExportedFile {
  /** Relative to the export's folder, with forward slashes. */
  path: string;
  /** The source's uuid. */
  source: string | null;
  sourceName: string;
  stream: string;
  rows: number;
  columns: number;
}

export interface ExportFacts {
  operation: 'export';
  output: string;
  format: ExportFormat;
  /** In a dataset's plan, the folders that get files. */
  files: ExportedFile[];
  /** The files of sources' caller stores. A plan does not list them. */
  callerStore: Pick<ExportedFile, 'path' | 'source' | 'rows'>[];
  /** Single values of live rows that the encoder has no place for. The notes name them. */
  droppedValues: number;
  /** Where damage hides rows that nobody can count. */
  holes: (Hole & { file: string })[];
  /** In a plan, an estimate. */
  bytes: number;
}

/** That of a dataset has no token: a run adds whatever is new by then. */
export type ExportPlan = (PlanBase | BindingPlan) & ExportFacts;
export type ExportReceipt = ReceiptBase & ExportFacts;
