// Operations, which change or create files. Each has a plan, made from the same request.

import { z } from 'zod';
import { TIME_UNITS } from '../../common/time-values.ts';
import { EXPORT_FORMATS, type ExportPlan, type ExportReceipt } from '../exports.ts';
import {
  documentChange,
  duration,
  expect,
  file,
  flag,
  name,
  newDocument,
  newFile,
  path,
  patterns,
  range,
  schemaVersion,
  selection,
  size,
  stringMap,
  text,
  time,
} from '../fields.ts';
import { DATE_ORDERS, DECIMAL_MARKS, type ImportPlan, type ImportReceipt } from '../imports.ts';
import { LIMITS } from '../limits.ts';
import type * as reports from '../reports.ts';

export const UNSEALED_FATES = ['keep', 'seal', 'drop'] as const;
export const COLUMN_POLICIES = ['stop', 'union'] as const;

const files = { files: z.array(path).min(1, 'must name at least one archive') };
/** Where copies disagree, the rows of the first of these files that has them count. */
const prefer = { prefer: z.array(path).optional() };
/** Whether to sign what no longer matches its earlier signature. */
const acceptChanges = { acceptChanges: flag };
/** Whether to sign what the operation leaves. */
const signable = { sign: flag, ...acceptChanges };

const seal = selection.extend({ ...file, ...expect, ...signable, dropUnreadable: flag });
const evict = selection
  .extend({
    ...files,
    ...expect,
    ...signable,
    before: time.optional(),
    keep: duration.optional(),
    maxSize: size.optional(),
    cold: path.optional(),
    unsealed: z.enum(UNSEALED_FATES).optional(),
    ignorePins: flag,
    ignoreConsumers: flag,
  })
  .refine(
    ({ before, keep, maxSize }) => [before, keep, maxSize].filter((rule) => rule !== undefined).length === 1,
    'give either before or keep or maxSize',
  );
/** `move` is that of a retention's receipt. */
const restore = selection
  .extend({
    ...file,
    ...signable,
    ...expect,
    ...range,
    ...prefer,
    cold: path,
    move: name.optional(),
  })
  .refine(({ move, from, to }) => move === undefined || (from ?? to) === undefined, 'give either a move or a range');
const trim = selection.extend({ ...file, ...signable, ...newFile, ...range, columns: patterns, wholeSegments: flag });
const compact = selection.extend({
  ...signable,
  ...files,
  ...expect,
  rows: z.int().positive().optional(),
  size: size.optional(),
  columns: z.enum(COLUMN_POLICIES).optional(),
  full: flag,
});
const edit = z.strictObject({
  ...file,
  ...signable,
  ...expect,
  sources: patterns,
  labels: stringMap.optional(),
  removeLabels: z.array(text).optional(),
  metadata: stringMap.optional(),
  removeMetadata: z.array(text).optional(),
  event: z.strictObject({ time, description: name }).optional(),
  pin: z.strictObject({ from: time, to: time.optional(), reason: text }).optional(),
  unpin: flag,
});
const drop = selection
  .extend({ ...file, ...expect, ...signable, ignoreConsumers: flag })
  .refine(({ sources = [], streams = [] }) => sources.length + streams.length > 0, 'give sources or streams');
const recover = z.strictObject({ ...file, ...newFile, ...signable }).partial({ output: true });
const combine = z.strictObject({
  ...files,
  ...signable,
  ...newFile,
  ...prefer,
  schema: schemaVersion.optional(),
  /** `of` is an input or a source. Without it, every source gets the labels. */
  relabel: z.array(z.strictObject({ of: name.optional(), labels: stringMap })).optional(),
});
const copy = z.strictObject({ ...file, ...newFile, ...signable });
const format = z.enum(EXPORT_FORMATS).optional();
const exportArchives = selection
  .extend({
    ...files,
    ...newFile,
    ...signable,
    ...range,
    format,
    columns: patterns,
    readable: flag,
    smallest: flag,
    dataset: flag,
  })
  .refine((request) => !request.dataset || (request.format ?? 'parquet') === 'parquet', 'a dataset is always Parquet')
  .refine(
    (request) => !request.dataset || !request.force,
    'a dataset is added to and never replaced, so it takes no force',
  );
const importFiles = z
  .strictObject({
    inputs: z.array(path).min(1, 'must name at least one file or folder'),
    ...signable,
    ...newFile,
    output: path.optional(),
    into: path.optional(),
    /** Of `into`: the one that gets the rows, and the stretch of time that old and new rows may not share. */
    source: name.optional(),
    bucket: duration.optional(),
    labels: stringMap.optional(),
    stream: name.optional(),
    by: z.array(name).optional(),
    time: name.optional(),
    timeUnit: z.enum(TIME_UNITS).optional(),
    dateOrder: z.enum(DATE_ORDERS).optional(),
    decimal: z.enum(DECIMAL_MARKS).optional(),
    encoding: name.optional(),
  })
  .refine(({ output, into }) => (output === undefined) !== (into === undefined), 'give either output or into')
  .refine(
    ({ into, source, bucket }) => into !== undefined || (source ?? bucket) === undefined,
    'source and bucket need into',
  );
const putDocument = newDocument.extend({ ...file, ...signable });
const deleteDocument = documentChange.extend({ ...file, ...signable });
const sample = z.strictObject(newFile);
const sign = z.strictObject({ ...file, ...expect, ...acceptChanges });
const annotate = z
  .strictObject({
    ...file,
    ...range,
    id: name.optional(),
    text: name.max(LIMITS.noteCharacters).optional(),
    delete: flag,
  })
  .refine(
    (note) => note.id !== undefined || (note.text !== undefined && !note.delete),
    'give the text of a new note, or the id of one',
  );

export const requests = {
  planSeal: seal,
  seal,
  planEvict: evict,
  evict,
  planRestore: restore,
  restore,
  planTrim: trim,
  trim,
  planCompact: compact,
  compact,
  planEdit: edit,
  edit,
  planDrop: drop,
  drop,
  planRecover: recover,
  recover,
  planCombine: combine,
  combine,
  planCopy: copy,
  copy,
  planExport: exportArchives,
  export: exportArchives,
  planImport: importFiles,
  import: importFiles,
  planSample: sample,
  sample,
  planPutDocument: putDocument,
  putDocument,
  planDeleteDocument: deleteDocument,
  deleteDocument,
  planSign: sign,
  sign,
  planAnnotate: annotate,
  annotate,
};

export interface Results {
  planSeal: reports.SealPlan;
  seal: reports.SealReceipt;
  planEvict: reports.EvictPlan;
  evict: reports.EvictReceipt;
  planRestore: reports.RestorePlan;
  restore: reports.RestoreReceipt;
  planTrim: reports.NewArchivePlan;
  trim: reports.NewArchiveReceipt;
  planCompact: reports.CompactPlan;
  compact: reports.CompactReceipt;
  planEdit: reports.EditPlan;
  edit: reports.EditReceipt;
  planDrop: reports.DropPlan;
  drop: reports.DropReceipt;
  planRecover: reports.RecoverPlan;
  recover: reports.RecoverReceipt;
  planCombine: reports.CombinePlan;
  combine: reports.CombineReceipt;
  planCopy: reports.NewArchivePlan;
  copy: reports.NewArchiveReceipt;
  planExport: ExportPlan;
  export: ExportReceipt;
  planImport: ImportPlan;
  import: ImportReceipt;
  planSample: reports.NewArchivePlan;
  sample: reports.NewArchiveReceipt;
  planPutDocument: reports.DocumentPlan;
  putDocument: reports.DocumentReceipt;
  planDeleteDocument: reports.DocumentPlan;
  deleteDocument: reports.DocumentReceipt;
  planSign: reports.SignPlan;
  sign: reports.SignReceipt;
  planAnnotate: reports.AnnotatePlan;
  annotate: reports.AnnotateReceipt;
}
