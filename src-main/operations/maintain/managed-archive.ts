// One archive during a run, and its outcome so far. Whatever goes wrong with it stops only its own steps.

import { listedArchive } from '../../archive/folder.ts';
import { leavingNoSidecars } from '../../archive/read.ts';
import { hintedMessage, isKind, toFailure } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { type ArchiveSummary, COLD, LIVE, type Maintained } from '../../contract/maintenance.ts';
import type { Report } from '../../contract/reports.ts';
import { summaryOf } from '../../queries/summary.ts';
import type { Job } from '../support/job.ts';
import { isReasonToPassOver, reasonOf } from '../support/passing-over.ts';
import type { Location } from './locations.ts';
import type { Rules } from './rules.ts';
import type { ArchiveState, CachedArchive } from './state.ts';

const UNANCHORED = `Some unsealed rows cannot be read${hint({ operation: 'verify' })}, and stay as they are.`;

export interface Maintenance {
  rules: Rules;
  isDryRun: boolean;
  job: Job;
}

export class ManagedArchive {
  readonly location: Location;
  readonly maintenance: Maintenance;
  /** In a dry run, this is as the steps so far would leave it. */
  summary: ArchiveSummary;
  /** Undefined until it has been verified. */
  state: ArchiveState | undefined;
  /** Whether rows are deleted for good, or the file is removed. */
  losesRows = false;
  /** In a dry run, what the steps so far would have sealed, and would have removed or replaced. */
  readonly planned: Record<'sealed' | 'replaced', Report['streams']> = { sealed: [], replaced: [] };
  readonly #bytesBefore: number;
  readonly #changes: string[] = [];
  readonly #remarks = new Set<string>();
  #ending: { outcome: 'removed' | 'skipped' | 'failed'; cause?: string } | undefined;

  /** What an earlier run found out counts only if the archive has not changed since. */
  static async open(
    location: Location,
    cached: CachedArchive | undefined,
    maintenance: Maintenance,
  ): Promise<ManagedArchive> {
    const { file, path } = location;
    const { revision, inUse } = listedArchive(file);
    const known = cached?.summary.revision === revision ? cached : undefined;
    const summary = known?.summary ?? (await leavingNoSidecars([path], () => summaryOf(file, maintenance.job)));
    const archive = new ManagedArchive(location, { ...summary, file }, maintenance);
    archive.state = known?.state;
    if (summary.problem) archive.#ending = { outcome: 'skipped', cause: hintedMessage(summary.problem) };
    else if (inUse && !summary.isFinished && !summary.isCold) archive.#ending = { outcome: 'skipped', cause: LIVE };
    return archive;
  }

  private constructor(location: Location, summary: ArchiveSummary, maintenance: Maintenance) {
    this.location = location;
    this.summary = summary;
    this.maintenance = maintenance;
    this.#bytesBefore = summary.bytes;
  }

  /** Whether steps may still be tried on it. */
  get isEligible(): boolean {
    return !this.summary.isCold && !this.#ending;
  }

  /** Whether a change would break its signature. */
  get isProtected(): boolean {
    return this.summary.isSigned && !this.maintenance.rules.signs;
  }

  get bytes(): number {
    return this.#ending?.outcome === 'removed' ? 0 : this.summary.bytes;
  }

  get result(): Maintained {
    const { outcome = this.#changes.length > 0 ? 'done' : 'unchanged', cause } = this.#ending ?? {};
    return {
      file: this.location.file,
      outcome,
      ...reasonOf(cause === LIVE ? [LIVE] : [...this.#changes, ...this.#explanation()]),
      bytesBefore: this.#bytesBefore,
      bytesAfter: this.bytes,
    };
  }

  /** A failure becomes its outcome. Undefined then, or if it is no longer eligible. */
  async attempt<Value>(steps: () => Promise<Value>): Promise<Value | undefined> {
    if (!this.isEligible) return undefined;
    try {
      const { path, cold } = this.location;
      return await leavingNoSidecars([path, cold ?? []].flat(), steps);
    } catch (error) {
      if (isKind(error, 'cancelled')) throw error;
      const isLive = (isKind(error, 'in-use') || isKind(error, 'changed')) && !this.summary.isFinished;
      this.#ending = {
        outcome: isReasonToPassOver(error) ? 'skipped' : 'failed',
        cause: isLive ? LIVE : hintedMessage(toFailure(error)),
      };
      return undefined;
    }
  }

  async recordChange(headline: string): Promise<void> {
    const { isDryRun, job } = this.maintenance;
    this.#changes.push(`${headline}.`);
    if (isDryRun) return;
    job.aftermath = 'changed';
    if (!this.#ending) this.summary = await summaryOf(this.location.file, job);
  }

  recordRemoval(headline: string): Promise<void> {
    this.#ending = { outcome: 'removed' };
    this.losesRows = true;
    return this.recordChange(headline);
  }

  /** Says why it is not as the policy would have it. */
  remark(sentence: string): void {
    this.#remarks.add(sentence);
  }

  #explanation(): string[] {
    if (this.#ending) return this.#ending.cause === undefined ? [] : [this.#ending.cause];
    if (this.summary.isCold) return [COLD];
    const hasUnreadableRows = this.state?.hasUnanchoredRows && this.summary.liveRows > 0;
    return [...this.#remarks, ...(hasUnreadableRows ? [UNANCHORED] : [])];
  }
}
