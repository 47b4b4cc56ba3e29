// The library. Whatever is exported here keeps working in every later release.

import { call } from './api/engine.ts';
import type { Call, CallOptions, Request, Result } from './contract/calls.ts';

type Method<Name extends Call> = (request: Request<Name>, options?: CallOptions) => Promise<Result<Name>>;

const method =
  <Name extends Call>(name: Name): Method<Name> =>
  (request, options) =>
    call(name, request, options);

/** The catalog: sources, streams, and their sealed and live rows. */
export const info = method('info');
/** The names in the caller store. */
export const callerNames = method('callerNames');
/** One page of a caller store name's entries. */
export const callerEntries = method('callerEntries');

/** Packs live rows into Parquet segments. */
export const seal = method('seal');
export const planSeal = method('planSeal');
/** Deletes old segments for good, and gives the space back. */
export const evict = method('evict');
export const planEvict = method('planEvict');
/** Folds a crashed archive's `-wal` into it. */
export const recover = method('recover');
export const planRecover = method('planRecover');
/** Makes one archive from several. */
export const combine = method('combine');
export const planCombine = method('planCombine');
/** Makes an exact copy as one file, of a live or crashed archive too. */
export const copy = method('copy');
export const planCopy = method('planCopy');
/** Writes one file per source and stream. */
export const exportArchives = method('export');
export const planExport = method('planExport');
/** Writes an archive to try things on. */
export const sample = method('sample');
export const planSample = method('planSample');

export { CambiumError, type ErrorKind } from './common/errors.ts';
export type { CallOptions } from './contract/calls.ts';
export type { ArchiveInfo, CallerEntry, CallerName, CallerPage, SourceInfo, StreamInfo } from './contract/catalog.ts';
export type { Note, Omission, Plan, Progress, Receipt } from './contract/reports.ts';
export type { EvictPlan, ExportPlan, NewArchivePlan, RecoverPlan, SealPlan } from './contract/reports.ts';
export type {
  EvictReceipt,
  ExportReceipt,
  NewArchiveReceipt,
  RecoverReceipt,
  SealReceipt,
} from './contract/reports.ts';
