// What each operation adds to its plan and its receipt.

import type { Span } from '../common/span.ts';
import type { DocumentFork, DocumentName, Hole, SourceKey } from './catalog.ts';
import type { BindingPlan, Maintained, PlanBase, ReceiptBase, StreamRows } from './reports.ts';

export interface Totals {
  oldest: bigint | null;
  rows: number;
  callerEntries: number;
  bytes: number;
}

export interface SealFacts {
  operation: 'seal';
  segments: number;
  /** Unreadable rows that `dropUnreadable` deletes. */
  droppedRows: number;
  /** Single values that it deletes, since the encoder has no place for them. The notes name them. */
  droppedValues: number;
}

export interface EvictFacts {
  operation: 'evict';
  /** Rows from this time on are kept. */
  cutoff: bigint;
  segments: number;
  /** How many of the rows that go were not yet sealed. */
  unsealedRows: number;
  /** Where they go, or null if they are deleted. */
  cold: string | null;
  before: Totals;
  /** In a plan, `bytes` is an estimate. */
  after: Totals;
  archives: Maintained[];
}

/** What a recovery makes of one stream's rows. */
export interface StreamAccount extends SourceKey {
  stream: string;
  saved: number;
  /** Of those saved, how many were only in the `-wal`. */
  rescued: number;
  lost: number;
  /** Lost besides, with however many rows they had. */
  lostSegments: number;
  /** Whether a hole names it. */
  isUncertain: boolean;
  /** Of the saved rows. */
  span: Span | null;
}

export interface RecoverFacts {
  operation: 'recover';
  /** Rows that were only in the `-wal`, or null where the archive cannot be read without it. */
  rescuedRows: number | null;
  sealedRows: number;
  liveRows: number;
  /** Those that `leftOut` lists. */
  lostRows: number;
  /** Where more may be lost. */
  holes: Hole[];
  accounts: StreamAccount[];
  /** False where the archive is already one sound file. */
  needed: boolean;
  /** Whether the file was read page by page, without SQLite. */
  salvaged: boolean;
  /** The file that gets the damaged bytes, if there are any. */
  setAside: string | null;
  walBytes: number;
  output: string | null;
}

export interface NewArchiveFacts {
  operation: 'combine' | 'copy' | 'sample' | 'trim';
  output: string;
  schema: number;
  sources: number;
  /** In a plan, an estimate. */
  bytes: number;
}

/** Rows of one copy of a source that another copy also has. */
export type Overlap = StreamRows;

/** Rows of one copy whose times another copy has with other values. */
export interface Conflict extends StreamRows {
  /** The file of that other copy, whose rows would count. */
  keptFrom: string;
}

export interface CombineFacts extends NewArchiveFacts {
  operation: 'combine';
  /** The sources of the new archive. */
  results: { name: string; copies: { file: string; sourceId: number }[]; rows: number; bytes: number }[];
  overlaps: Overlap[];
  conflicts: Conflict[];
  /** Documents that were revised separately. */
  forks: DocumentFork[];
}

export interface RestoreFacts {
  operation: 'restore';
  cold: string;
  conflicts: Conflict[];
}

export interface CompactFacts {
  operation: 'compact';
  /** Segments of the selected streams. */
  before: number;
  after: number;
  merges: number;
  /** Where a change of columns or file metadata keeps a segment from joining the one before. */
  stops: (Omit<StreamRows, 'rows' | keyof Span> & { time: bigint; reason: string })[];
  archives: Maintained[];
}

export interface EditFacts {
  operation: 'edit';
  /** How many are changed. */
  sources: number;
  changes: string[];
}

export interface DropFacts {
  operation: 'drop';
  /** How many go whole. */
  sources: number;
  callerEntries: number;
}

export interface DocumentFacts extends DocumentName {
  operation: 'putDocument' | 'deleteDocument';
  /** The uuid of the revision that was current, or null if there was none. */
  previous: string | null;
}

export interface SignFacts {
  operation: 'sign';
}

export type SignPlan = BindingPlan & SignFacts;
export type AnnotatePlan = PlanBase & { operation: 'annotate' };
export type SealPlan = BindingPlan & SealFacts;
export type EvictPlan = BindingPlan & EvictFacts;
export type RecoverPlan = BindingPlan & RecoverFacts;
export type NewArchivePlan = BindingPlan & NewArchiveFacts;
export type CombinePlan = BindingPlan & CombineFacts;
export type RestorePlan = BindingPlan & RestoreFacts;
export type CompactPlan = BindingPlan & CompactFacts;
export type EditPlan = BindingPlan & EditFacts;
export type DropPlan = BindingPlan & DropFacts;
export type DocumentPlan = PlanBase & DocumentFacts;

export type SealReceipt = ReceiptBase & SealFacts;
/** `move` is what a restore needs in order to undo it, and the archives that it took from. */
export type EvictReceipt = ReceiptBase & EvictFacts & { move: { id: string; files: string[] } | null };
export type RecoverReceipt = ReceiptBase & RecoverFacts;
export type NewArchiveReceipt = ReceiptBase & NewArchiveFacts;
export type CombineReceipt = ReceiptBase & CombineFacts;
export type RestoreReceipt = ReceiptBase & RestoreFacts;
export type CompactReceipt = ReceiptBase & CompactFacts;
export type EditReceipt = ReceiptBase & EditFacts;
export type DropReceipt = ReceiptBase & DropFacts;
/** `uuid` is the new revision's, or null if there was nothing to delete. */
export type DocumentReceipt = ReceiptBase & DocumentFacts & { uuid: string | null };
export type SignReceipt = ReceiptBase & SignFacts;
/** `id` is the note's. */
export type AnnotateReceipt = ReceiptBase & { operation: 'annotate'; id: string };

interface ReportFacts {
  operation: 'report';
  output: string;
  charts: number;
}

export type ReportPlan = BindingPlan & ReportFacts;
export type ReportReceipt = ReceiptBase & ReportFacts & { bytes: number };

export interface ThinFacts {
  operation: 'thin';
  every: bigint;
  /** Rows from this time on stay as they are. */
  cutoff: bigint;
  output: string | null;
  cold: string | null;
}

export type ThinPlan = BindingPlan & ThinFacts;
export type ThinReceipt = ReceiptBase &
  ThinFacts &
  Pick<EvictReceipt, 'move'> & { samples: { before: number; after: number } };
