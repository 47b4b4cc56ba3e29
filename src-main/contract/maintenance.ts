// A folder's archives at a glance, and what looking after them did.

import type { Failure } from '../common/errors.ts';
import type { Span } from '../common/span.ts';
import type { Maintained, PlanBase, ReceiptBase } from './reports.ts';

/** As much of an archive as a list of thousands needs. */
export interface ArchiveSummary {
  file: string;
  /** Differs after any write. */
  revision: string;
  bytes: number;
  walBytes: number;
  /** Why it cannot be read, or what is wrong with its catalog. */
  problem: Failure | null;
  rows: number;
  liveRows: number;
  span: Span | null;
  /** Of all its sources. Where they differ, the values are listed together. */
  labels: Map<string, string>;
  uuids: string[];
  isFinished: boolean;
  isCold: boolean;
  isSigned: boolean;
  /** The coarsest step, and the time that has been thinned at all. */
  thinned: (Span & { every: bigint }) | null;
}

/** Gives a function that names those of the cold archives which have rows of an archive's sources. */
export function coldArchiveFinder(colds: readonly ArchiveSummary[]): (archive: ArchiveSummary) => string[] {
  const byUuid = Map.groupBy(
    colds.flatMap(({ file, uuids }) => uuids.map((uuid) => ({ uuid, file }))),
    ({ uuid }) => uuid,
  );
  return ({ uuids }) => [...new Set(uuids.flatMap((uuid) => byUuid.get(uuid) ?? []).map(({ file }) => file))];
}

export interface ListedArchive {
  file: string;
  revision: string;
  /** Whether another program has it open. Where that cannot be seen, rows in its `-wal` are taken to mean so. */
  inUse: boolean;
}

interface MaintainFacts {
  operation: 'maintain';
  archives: Maintained[];
}

export type MaintainPlan = PlanBase & MaintainFacts;
export type MaintainReceipt = ReceiptBase & MaintainFacts;

export type { Maintained };

/** The reasons of an archive that is being recorded, and of one that retention has filled. */
export const LIVE = 'live';
export const COLD = 'It is a cold archive.';

/** Being live is an archive's normal state, and no cause for alarm. */
export const needsAttention = ({ outcome, reason }: Maintained): boolean =>
  outcome === 'failed' || (outcome === 'skipped' && reason !== LIVE);

/** The latest run over a folder. It lists only the archives that were not left unchanged. */
export type LastMaintenance = Pick<MaintainReceipt, 'headline' | 'finished' | 'archives'>;

/** Where an expression has points in one archive. */
export interface Found {
  file: string;
  /** Why it could not be searched. */
  failure: Failure | null;
  /** Of a comparison, this is of the series before it filters them, so that an archive with no match has one too. */
  peak: { value: number; time: bigint; unit: string | null } | null;
  matches: Span[];
  duration: bigint;
}
