// What every plan and receipt has.

import type { Failure } from '../common/errors.ts';
import { extractHints, type Hint } from '../common/hints.ts';
import type { Span } from '../common/span.ts';
import type { SourceKey } from './catalog.ts';

export interface Progress {
  step: string;
  /** From 0 to 1, or null where the step's length is unknown. */
  fraction: number | null;
}

export type NoteCode =
  | Omission['reason']
  | 'dropped-values'
  | 'damaged-file'
  | 'damage-copied'
  | 'damage-replaced'
  | 'cold-is-recording'
  | 'segments-cut'
  | 'unfinished'
  | 'holes'
  | 'set-aside'
  | 'source-rebuilt'
  | 'catalog-corrected'
  | 'catalog-doubtful'
  | 'doubtful-records'
  | 'unchecked'
  | 'unanchored-rows'
  | 'archive-emptied'
  | 'streams-vanish'
  | 'segments-kept-whole'
  | 'unsealed-kept'
  | 'support-kept'
  | 'not-shrunk'
  | 'archives-unchanged'
  | 'reader-refuses'
  | 'tables-left-out'
  | 'same-labels'
  | 'schema-raised'
  | 'documents-forked'
  | 'copies-joined'
  | 'copies-set-apart'
  | 'labels-differ'
  | 'metadata-differs'
  | 'conflicts-settled'
  | 'columns-kept'
  | 'rows-sealed'
  | 'merge-stops'
  | 'indexes-dropped'
  | 'segments-spared'
  | 'pinned'
  | 'not-samples'
  | 'passed-over'
  | 'unread'
  | 'same-disk'
  | 'starts-differ'
  | 'new-key'
  | 'input-changed'
  | 'not-signed'
  | 'chain-not-extended'
  | 'size-not-reached'
  | 'unsealed-dropped'
  | 'caller-entries'
  | 'copies'
  | 'beyond-range'
  | 'rows-expanded'
  | 'files-replaced'
  | 'columns-renamed'
  | 'rows-refused'
  | 'input-cut'
  | 'files-skipped'
  | 'files-passed'
  | 'new-streams'
  | 'lines-skipped'
  | 'read-as'
  | 'times-moved'
  | 'already-exported'
  | 'files-rewritten'
  | 'no-answer'
  | 'prometheus-precision'
  | 'not-series'
  | 'series-told-apart';

/** Something that a person should know before or after a job. */
export interface Note {
  /** For programs. The words may change between releases, but this does not. */
  code: NoteCode;
  level: 'info' | 'warning';
  title: string;
  detail: string;
  /** The request fields and operations that `detail` points at. */
  hints?: Hint[];
}

export function noteOf(level: Note['level'], code: NoteCode, title: string, message: string): Note {
  const [detail, hints] = extractHints(message);
  return { code, level, title, detail, ...hints };
}

/** Some rows of one stream. */
export interface StreamRows extends SourceKey, Span {
  file: string;
  stream: string;
  rows: number;
}

export interface Omission extends StreamRows {
  reason: 'no-encoder' | 'unreadable-rows' | 'hidden-rows' | 'damaged-segment' | 'damaged-pages' | 'over-limit';
  detail: string;
}

/** What a plan and its receipt have in common. */
export interface Report {
  headline: string;
  summary: string;
  notes: Note[];
  /** The rows that the job seals, deletes, rescues, copies or writes, in all and by stream. */
  rows: number;
  streams: (StreamRows & { bytes: number })[];
  /** Rows that were selected, but that the job cannot include. */
  leftOut: Omission[];
}

/** A plan or a receipt as its operation returns it. The engine adds the rest. */
export type Draft<Whole> = Whole extends unknown ? Omit<Whole, 'command' | 'finished' | 'seconds'> : never;

export interface PlanBase extends Report {
  /** The command line that does the same. */
  command: string;
  space: { needed: number; available: number };
  /** Why the job would be refused if it ran now. */
  blocked: Failure | null;
  /** Whether the job destroys rows, values, entries or caller indexes for good. */
  permanent: boolean;
  /** What the user must agree to first, where that is something else. */
  question?: string;
}

export interface BindingPlan extends PlanBase {
  /** Pass this as `expect` to have the run refuse to do anything but what this plan says. */
  token: string;
}

export interface ReceiptBase extends Report, Pick<PlanBase, 'command'> {
  /** `incomplete` means that damage was found or something was left out; the notes say what. */
  outcome: 'done' | 'incomplete';
  /** What was checked after the job. */
  checks: string[];
  finished: bigint;
  seconds: number;
}

/** What a job on many archives makes of one. */
export interface Maintained {
  file: string;
  outcome: 'done' | 'unchanged' | 'removed' | 'skipped' | 'failed';
  /** What was done, or why not. It is `live` for an archive that is being recorded. */
  reason: string | null;
  /** The request fields and operations that `reason` points at. */
  hints?: Hint[];
  bytesBefore: number;
  /** In a plan, an estimate that counts no gain from sealing, thinning or compacting. */
  bytesAfter: number;
}
