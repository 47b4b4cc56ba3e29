// Every call that the engine answers. The window, the command line and the library all go through these.

import { z } from 'zod';
import { TIME_UNITS } from '../common/time-values.ts';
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
import {
  bytes,
  documentChange,
  documentName,
  duration,
  edge,
  name,
  newDocument,
  path,
  patterns,
  schemaVersion,
  size,
  stringMap,
  text,
  time,
} from './fields.ts';
import * as following from './following.ts';
import { DATE_ORDERS, DECIMAL_MARKS, type ImportPlan, type ImportReceipt } from './imports.ts';
import { LIMITS } from './limits.ts';
import type * as provenance from './provenance.ts';
import * as reports from './reports.ts';
import type * as tables from './tables.ts';
import type { Verification } from './verification.ts';

export const UNSEALED_FATES = ['keep', 'seal', 'drop'] as const;
export const COLUMN_POLICIES = ['stop', 'union'] as const;

const flag = z.boolean().optional();
const file = { file: path };
const files = { files: z.array(path).min(1, 'must name at least one archive') };

const range = { from: time.optional(), to: time.optional() };
const selection = z.strictObject({ sources: patterns, streams: patterns });
const newFile = { output: path, force: flag };
/** Where copies disagree, the rows of the first of these files that has them count. */
const prefer = { prefer: z.array(path).optional() };
const expect = { expect: z.string().optional() };

/** Whether to sign what the operation leaves. */
const signable = { sign: flag };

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
const restore = selection.extend({ ...file, ...signable, ...expect, ...range, ...prefer, cold: path });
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
  .extend({ ...file, ...expect, ...signable })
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
const format = z.enum(reports.EXPORT_FORMATS).optional();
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
    output: path.optional(),
    force: flag,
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
const putDocument = newDocument.extend(file);
const deleteDocument = documentChange.extend(file);
const sample = z.strictObject(newFile);
const sign = z.strictObject(file);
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
const fingerprint = z
  .string()
  .transform((typed) => typed.replace(/[\s:]/g, '').toLowerCase())
  .pipe(z.string().regex(/^[0-9a-f]{32}$/, 'must be 32 hex digits'));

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
});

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
  verify: z.strictObject({ ...file, deep: flag }),
  folder: z.strictObject({ path }),
  importable: z.strictObject({ inputs: z.array(path) }),
  encoderVersions: z.strictObject({}),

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
  saveSql: sql.extend({ ...newFile, format: z.enum(['csv', 'jsonl']) }),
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
  /** Each line adds up its series, and has at most two points in each of `points` slots of time. `most` keeps those with the highest peaks. */
  chart: stream.extend({
    ...range,
    lines: z.array(z.strictObject({ name: z.string(), series: seriesIds })),
    quantile,
    points: count,
    most: count.optional(),
  }),
  schemaHistory: stream.extend(range),
  columnSizes: stream,
  sizes: z.strictObject(file),
  innerGaps: z.strictObject(file),

  frames: z.strictObject({
    ...file,
    start: time.optional(),
    release: z.enum(following.DENDRO_RELEASES).optional(),
    progress: z.unknown().optional(),
  }),
  tracks: selection.extend({ ...file, ...range, columns: patterns, sealedOnly: flag, mustMatch: flag }),
  entries: z.strictObject({
    ...file,
    columns: patterns,
    wanted: z.array(z.strictObject({ identity: z.string(), stream: z.string(), from: edge, to: edge })),
  }),
  consumers: z.strictObject(file),
  resetConsumer: selection.extend({ ...file, name, start: time }),
  forgetConsumer: z.strictObject({ ...file, name }),

  checkSignature: sign,
  notes: z.strictObject({ ...file, asOf: time.optional(), history: flag }),
  trustedKeys: z.strictObject({}),
  trustKey: z.strictObject({ fingerprint, name: text.optional() }),
  distrustKey: z.strictObject({ fingerprint }),
  /** All but `content` are JSON text. `inputs` go by hash, and `manifests` by slice. */
  verifyReceipt: z.strictObject({
    receipt: z.string(),
    keys: z.array(z.string()),
    content: bytes.optional(),
    descriptor: z.string().optional(),
    inputs: stringMap.optional(),
    manifests: stringMap.optional(),
    recomputedValue: z.string().optional(),
  }),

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

interface Results {
  info: ArchiveInfo;
  timeline: Timeline;
  /** Tells whether the timeline is stale. It opens nothing, so it is cheap to poll. */
  pulse: Pick<Timeline, 'revision' | 'inUse'> & { positionsRevision: string | null };
  callerNames: CallerName[];
  callerEntries: CallerPage;
  segmentIndex: Uint8Array | null;
  /** In each format that can read the bytes, the likeliest first. */
  readings: Reading[];
  documents: DocumentRevision[];
  documentHistory: HistoryEntry[];
  verify: Verification;
  /** The archives in a folder, or null if the path is not one. */
  folder: string[] | null;
  /** Whether each is something to import rather than to open. */
  importable: boolean;
  /** Of the encoders that came with the call. */
  encoderVersions: (string | null)[];

  rows: tables.RowsPage;
  sql: tables.SqlResult;
  saveSql: tables.SqlResult;
  coverage: tables.Coverage;
  series: tables.SeriesList;
  grid: tables.GridBlock;
  chart: tables.Chart;
  schemaHistory: tables.SchemaHistory;
  columnSizes: tables.ColumnSizes;
  sizes: tables.Sizes;
  innerGaps: tables.InnerGaps[];

  /** The next page of a replication stream. */
  frames: following.FramesPage;
  /** The streams that a consumer selects, and then their next rows. */
  tracks: following.Tracks;
  entries: following.EntriesPage;
  /** Each answers with the archive's consumers as they then stand. */
  consumers: following.ConsumerInfo[];
  resetConsumer: following.ConsumerInfo[];
  forgetConsumer: following.ConsumerInfo[];

  checkSignature: provenance.SignatureCheck;
  notes: provenance.Notes;
  /** Each answers with the user's own key, and those that they have accepted. */
  trustedKeys: provenance.Signer[];
  trustKey: provenance.Signer[];
  distrustKey: provenance.Signer[];
  verifyReceipt: provenance.Verdict;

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
  planExport: reports.ExportPlan;
  export: reports.ExportReceipt;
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

export type Call = keyof typeof requests;
export type Request<Name extends Call> = z.infer<(typeof requests)[Name]>;
/** A request as a caller may write it, such as with an object for a map. */
export type Given<Name extends Call> = z.input<(typeof requests)[Name]>;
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
