// Every call that the engine answers. The window, the command line and the library all go through these.

import { z } from 'zod';
import {
  type ArchiveInfo,
  BYTES_FORMATS,
  type CallerName,
  type CallerPage,
  type DocumentRevision,
  type HistoryEntry,
  type Reading,
  type Timeline,
} from './catalog.ts';
import { documentChange, documentName, duration, newDocument, path, schemaVersion, time } from './fields.ts';
import type * as reports from './reports.ts';
import type { Verification } from './verification.ts';

export const EXPORT_FORMATS = ['parquet'] as const;

const file = { file: path };
const files = { files: z.array(path).min(1, 'must name at least one archive') };

const patterns = z.array(z.string().min(1, 'must not be empty')).optional();

const range = { from: time.optional(), to: time.optional() };
const selection = z.strictObject({ sources: patterns, streams: patterns });
const newFile = { output: path, force: z.boolean().optional() };
const expect = { expect: z.string().optional() };

const seal = selection.extend({ ...file, ...expect, dropUnreadable: z.boolean().optional() });
const evict = selection
  .extend({ ...files, ...expect, before: time.optional(), keep: duration.optional() })
  .refine(({ before, keep }) => (before === undefined) !== (keep === undefined), 'give either before or keep');
const recover = z.strictObject({ ...file, ...newFile }).partial({ output: true });
const combine = z.strictObject({ ...files, ...newFile, schema: schemaVersion.optional() });
const copy = z.strictObject({ ...file, ...newFile });
const format = z.enum(EXPORT_FORMATS).optional();
const exportArchives = selection.extend({ ...files, ...newFile, ...range, format, columns: patterns });
const putDocument = newDocument.extend(file);
const deleteDocument = documentChange.extend(file);
const sample = z.strictObject(newFile);

export const requests = {
  info: selection.extend(file),
  timeline: z.strictObject(file),
  pulse: z.strictObject(file),
  callerNames: z.strictObject({ ...file, ...range, sources: patterns }),
  callerEntries: z.strictObject({
    ...file,
    ...range,
    sources: patterns,
    name: z.string(),
    format: z.enum(BYTES_FORMATS).optional(),
    page: z.string().optional(),
  }),
  segmentIndex: z.strictObject({ ...file, sourceId: z.int(), stream: z.string(), seq: z.int() }),
  readings: z.strictObject({ bytes: z.instanceof(Uint8Array<ArrayBufferLike>) }),
  documents: z.strictObject({ ...file, kind: z.string().optional() }),
  documentHistory: documentName.extend(file),
  verify: z.strictObject({ ...file, deep: z.boolean().optional() }),
  encoderVersions: z.strictObject({}),

  planSeal: seal,
  seal,
  planEvict: evict,
  evict,
  planRecover: recover,
  recover,
  planCombine: combine,
  combine,
  planCopy: copy,
  copy,
  planExport: exportArchives,
  export: exportArchives,
  planSample: sample,
  sample,
  planPutDocument: putDocument,
  putDocument,
  planDeleteDocument: deleteDocument,
  deleteDocument,
};

interface Results {
  info: ArchiveInfo;
  timeline: Timeline;
  /** Tells whether the timeline is stale. It opens nothing, so it is cheap to poll. */
  pulse: Pick<Timeline, 'revision' | 'inUse'>;
  callerNames: CallerName[];
  callerEntries: CallerPage;
  segmentIndex: Uint8Array | null;
  /** In each format that can read the bytes, the likeliest first. */
  readings: Reading[];
  documents: DocumentRevision[];
  documentHistory: HistoryEntry[];
  verify: Verification;
  /** Of the encoders that came with the call. */
  encoderVersions: (string | null)[];

  planSeal: reports.SealPlan;
  seal: reports.SealReceipt;
  planEvict: reports.EvictPlan;
  evict: reports.EvictReceipt;
  planRecover: reports.RecoverPlan;
  recover: reports.RecoverReceipt;
  planCombine: reports.NewArchivePlan;
  combine: reports.NewArchiveReceipt;
  planCopy: reports.NewArchivePlan;
  copy: reports.NewArchiveReceipt;
  planExport: reports.ExportPlan;
  export: reports.ExportReceipt;
  planSample: reports.NewArchivePlan;
  sample: reports.NewArchiveReceipt;
  planPutDocument: reports.DocumentPlan;
  putDocument: reports.DocumentReceipt;
  planDeleteDocument: reports.DocumentPlan;
  deleteDocument: reports.DocumentReceipt;
}

export type Call = keyof typeof requests;
export type Request<Name extends Call> = z.infer<(typeof requests)[Name]>;
export type Result<Name extends Call> = Results[Name];
export type Selection = z.infer<typeof selection>;
export type Time = z.infer<typeof time>;

export interface CallOptions {
  /** Cancels the call, which then rejects with the kind `cancelled`, having changed nothing. */
  signal?: AbortSignal;
  onProgress?: (progress: reports.Progress) => void;
  /** Modules that encode live rows which Cambium has no encoder for. Each must fit one of the call's sources. */
  encoders?: readonly (string | URL)[];
}
