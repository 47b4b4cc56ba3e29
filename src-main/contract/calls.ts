// Every call that the engine answers. The window, the command line and the library all go through these.

import { z } from 'zod';
import { ALL_TIME } from '../common/span.ts';
import {
  type ArchiveInfo,
  BYTES_FORMATS,
  type CallerName,
  type CallerPage,
  type Reading,
  type Timeline,
} from './catalog.ts';
import type * as reports from './reports.ts';

export const path = z
  .string()
  .min(1, 'must not be empty')
  .refine((text) => !text.includes('\0'), 'must not contain a NUL character');

export const EXPORT_FORMATS = ['parquet'] as const;

const file = { file: path };
const files = { files: z.array(path).min(1, 'must name at least one archive') };

/** Nanoseconds, or text such as `2026-04-17T16:50:00` or `end-1h`. */
const time = z.union([z.bigint().min(ALL_TIME.from).max(ALL_TIME.to), z.string()], 'must be a bigint or a string');
/** Nanoseconds, or text such as `7d`. */
const duration = z.union([z.bigint().nonnegative(), z.string()], 'must be a bigint or a string');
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
const combine = z.strictObject({ ...files, ...newFile });
const copy = z.strictObject({ ...file, ...newFile });
const format = z.enum(EXPORT_FORMATS).optional();
const exportArchives = selection.extend({ ...files, ...newFile, ...range, format, columns: patterns });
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
}
