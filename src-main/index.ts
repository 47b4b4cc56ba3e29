// The library. Whatever is exported here keeps working in every later release.

import { call } from './api/engine.ts';
import type { Call, CallOptions, Given, Result } from './contract/calls.ts';
import { type Operation, type PlanCall, planCall } from './contract/operations.ts';

type Method<Name extends Call> = (request: Given<Name>, options?: CallOptions) => Promise<Result<Name>>;

const method =
  <Name extends Call>(name: Name): Method<Name> =>
  (request, options) =>
    call(name, request, options);

/** An operation, and the function that plans it from the same request. */
const operation = <Name extends Operation>(name: Name): [Method<Name>, Method<PlanCall<Name>>] => [
  method(name),
  method(planCall(name)),
];

/** The catalog: sources, streams, and their sealed and live rows. */
export const info = method('info');
/** One page of a stream's rows, sealed or not. */
export const rows = method('rows');
/** What was recorded: each metric's kind, unit, description and labels. */
export const metrics = method('metrics');
/** A PromQL expression's series. */
export const query = method('query');
/** What changed between two files, two sources or two ranges. */
export const compare = method('compare');
/** A DuckDB query, in which each stream is a table. */
export const sql = method('sql');
/** Writes a query's whole result as CSV, JSON Lines or Parquet. */
export const saveSql = method('saveSql');
/** How much of a range has rows, its longest gap, and its last full window. */
export const coverage = method('coverage');
/** The names in the caller store. */
export const callerNames = method('callerNames');
/** One page of a caller store name's entries. */
export const callerEntries = method('callerEntries');
/** The current revision of each document. */
export const documents = method('documents');
/** Every revision of one document. */
export const documentHistory = method('documentHistory');
/** Looks for damage. */
export const verify = method('verify');
/** Where each consumer stands. */
export const consumers = method('consumers');
/** Moves a consumer to `earliest`, `latest` or a time, even while it runs. */
export const resetConsumer = method('resetConsumer');
/** Deletes a consumer's positions. */
export const forgetConsumer = method('forgetConsumer');
/** Checks an archive or an export against its whole chain of signed receipts. */
export const checkSignature = method('checkSignature');
/** Signed notes: as they are, as they were at some time, or every version. */
export const notes = method('notes');
/** The user's own key, and those that they have accepted. */
export const trustedKeys = method('trustedKeys');
export const trustKey = method('trustKey');
export const distrustKey = method('distrustKey');
/** Datumesh's verdict on one receipt. */
export const verifyReceipt = method('verifyReceipt');

/** Packs live rows into Parquet segments. */
export const [seal, planSeal] = operation('seal');
/** Moves old segments to a cold archive or deletes them, and gives the space back. */
export const [evict, planEvict] = operation('evict');
/** Keeps fewer samples of old time. */
export const [thin, planThin] = operation('thin');
/** Applies one policy to a folder and its subfolders. */
export const [maintain, planMaintain] = operation('maintain');
/** Brings rows back from a cold archive. */
export const [restore, planRestore] = operation('restore');
/** Copies exactly a selection into a new archive. */
export const [trim, planTrim] = operation('trim');
/** Merges small segments. */
export const [compact, planCompact] = operation('compact');
/** Changes sources' labels, metadata, events and pins. */
export const [edit, planEdit] = operation('edit');
/** Deletes whole streams or sources for good. */
export const [drop, planDrop] = operation('drop');
/** Folds a crashed archive's `-wal` into it. */
export const [recover, planRecover] = operation('recover');
/** Makes one archive from several. Copies of one source become one source. */
export const [combine, planCombine] = operation('combine');
/** Makes an exact copy as one file, of a live or crashed archive too. */
export const [copy, planCopy] = operation('copy');
/** Writes one file per source and stream. */
export const [exportArchives, planExport] = operation('export');
/** Makes an archive from files of other formats, or adds their rows to one. */
export const [importFiles, planImport] = operation('import');
/** Writes one web page with the charts, the events, and what changed. */
export const [report, planReport] = operation('report');
/** Writes an archive to try things on. */
export const [sample, planSample] = operation('sample');
/** Adds a revision of a document. */
export const [putDocument, planPutDocument] = operation('putDocument');
/** Marks a document as deleted. Its history stays. */
export const [deleteDocument, planDeleteDocument] = operation('deleteDocument');
/** Signs an archive or an export with the user's key. */
export const [sign, planSign] = operation('sign');
/** Adds, changes or deletes a signed note on a range of time. */
export const [annotate, planAnnotate] = operation('annotate');

export { openRecorder, type RecorderOptions } from './library/open-recorder.ts';
export { type LinesOptions, type LinesSummary, recordLines } from './library/record-lines.ts';
export { createWriter, openWriter, type Resumption, type Writer } from './library/writer.ts';
export { SealAccount, type SealPolicy } from './library/seal-policy.ts';
export { openReader, type Reader, type TimeRange } from './library/reader.ts';
export { createEditor, type Editor, openEditor, type SourceChange } from './library/editor.ts';
export { type Consumer, type Delivery, follow } from './library/consumer/consumer.ts';
export { publish, type PublishOptions } from './library/publish.ts';
export { subscribe, type SubscribeOptions } from './library/subscribe.ts';
export { decodeFrames, encodeFrame, type Frame, preamble } from './contract/frames.ts';
export { HeartbeatWatcher, type WriterState } from './contract/heartbeat.ts';

export { CambiumError, type ErrorKind } from './common/errors.ts';

export type { CallerRow, ClockOffset, ReadSegment, Row, Segment } from './archive/records.ts';
export type { NewEvent } from './archive/reserved-keys.ts';
export type { Hint } from './common/hints.ts';
export type { CallOptions } from './contract/calls.ts';
export type {
  ArchiveInfo,
  CallerEntry,
  CallerName,
  CallerPage,
  DocumentRevision,
  HistoryEntry,
  Hole,
  SourceInfo,
  StreamInfo,
} from './contract/catalog.ts';
export type { ExportPlan, ExportReceipt } from './contract/exports.ts';
export type {
  AnnotatePlan,
  AnnotateReceipt,
  CombinePlan,
  CombineReceipt,
  CompactPlan,
  CompactReceipt,
  DocumentPlan,
  DocumentReceipt,
  DropPlan,
  DropReceipt,
  EditPlan,
  EditReceipt,
  EvictPlan,
  EvictReceipt,
  NewArchivePlan,
  NewArchiveReceipt,
  RecoverPlan,
  RecoverReceipt,
  RestorePlan,
  RestoreReceipt,
  SealPlan,
  SealReceipt,
  SignPlan,
  SignReceipt,
} from './contract/facts.ts';
export type { ConsumerInfo, FollowedRow, Missed, Replicated } from './contract/following.ts';
export type { ImportPlan, ImportReceipt } from './contract/imports.ts';
export type { Plan, Receipt } from './contract/operations.ts';
export type { NewRow } from './contract/packed-rows.ts';
export type { LineageStep, NoteVersion, Notes, SignatureCheck, Signer, Verdict } from './contract/provenance.ts';
export type { Note, Omission, Progress } from './contract/reports.ts';
export type { Cell, ColumnInfo, Coverage, RowsPage, SqlResult } from './contract/tables.ts';
export type { Finding, Verification } from './contract/verification.ts';
export type { Appended, Evicted, Sealed, WriterStatus } from './contract/writing.ts';
export type { EncodeContext, EncoderModule } from './encoders/module.ts';
export type { FollowOptions } from './library/consumer/options.ts';
export type { DocumentChange, NewDocument, NewSource, Retention } from './library/inputs.ts';
export type { OpenOptions, WriterOptions } from './library/options.ts';
export type { RecordedSource, Recorder } from './library/recorder.ts';
export type { SourceWriter } from './library/source-writer.ts';
