// One archive, as a run looks after it. Whatever goes wrong with it stops only its own steps.

import { mkdirSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { exists } from '../../archive/disk.ts';
import { explaining } from '../../archive/failures.ts';
import { listedArchive } from '../../archive/folder.ts';
import { readArchive, removeEmptySidecars } from '../../archive/read.ts';
import { removeArchive } from '../../archive/removal.ts';
import { hasWal } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { attempt, CambiumError, type ErrorKind, fromFailure, isKind, toFailure } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { later } from '../../common/span.ts';
import { type ArchiveSummary, LIVE, type Maintained } from '../../contract/maintenance.ts';
import type { Plan, Receipt } from '../../contract/operations.ts';
import type { Draft } from '../../contract/reports.ts';
import { describeQuietly } from '../../queries/catalog.ts';
import { summaryOf } from '../../queries/summary.ts';
import * as compact from '../compact/compact.ts';
import { verifyFile } from '../damage/verify.ts';
import * as evict from '../evict/evict.ts';
import * as seal from '../seal/seal.ts';
import { runSigned } from '../sign/signed-job.ts';
import * as inPlace from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import * as thin from '../thin/thin.ts';
import type { Settled } from './memory.ts';
import type { Age, Rules } from './rules.ts';

export interface Round {
  rules: Rules;
  isPlan: boolean;
  job: Job;
}

interface Step<Request, Planned, Ran> {
  plan: (request: Request, job: Job) => Promise<Planned>;
  run: (request: Request, job: Job) => Promise<Ran>;
}

/** With these, an archive is as it was, and is passed over. Any other is a failure. */
const PASSED_OVER: ErrorKind[] = [
  'in-use',
  'changed',
  'damaged',
  'read-only',
  'no-access',
  'not-found',
  'not-an-archive',
  'unsupported',
  'unconfirmed',
];

export class Charge {
  readonly file: string;
  readonly path: string;
  readonly result: Maintained;
  summary: ArchiveSummary;
  /** Whether rows are deleted for good, or the file is removed. */
  destroys = false;
  #settled: Settled | undefined;
  readonly #cold: string | undefined;
  readonly #round: Round;
  readonly #deeds: string[] = [];

  /** `cold` is where its rows move to. */
  static async of(
    file: string,
    cold: string | undefined,
    known: ReadonlyMap<string, Settled>,
    round: Round,
  ): Promise<Charge> {
    const [path, { revision }] = [attempt(() => realpathSync(file)) ?? file, listedArchive(file)];
    const settled = known.get(path)?.summary.revision === revision ? known.get(path) : undefined;
    const summary = settled ? { ...settled.summary, file } : await tidily(path, () => summaryOf(file, round.job));
    return new Charge(path, summary, settled, cold, round);
  }

  constructor(
    path: string,
    summary: ArchiveSummary,
    settled: Settled | undefined,
    cold: string | undefined,
    round: Round,
  ) {
    [this.file, this.path, this.summary, this.#settled, this.#cold, this.#round] = [
      summary.file,
      path,
      summary,
      settled,
      cold,
      round,
    ];
    const { file, bytes, problem, isFinished, isCold } = summary;
    this.result = {
      file,
      outcome: 'unchanged',
      reason: isCold ? 'It is a cold archive.' : null,
      bytesBefore: bytes,
      bytesAfter: bytes,
    };
    if (problem) this.#stop('skipped', problem.message);
    else if (!isFinished && !isCold && listedArchive(file).inUse) this.#stop('skipped', LIVE);
  }

  /** Whether steps may still be tried on it. */
  get isOpen(): boolean {
    return !this.summary.isCold && (this.result.outcome === 'unchanged' || this.result.outcome === 'done');
  }

  get settled(): Settled | undefined {
    return this.isOpen && this.#settled ? { ...this.#settled, summary: this.summary } : undefined;
  }

  /** As far as its summary tells. */
  get mayDestroy(): boolean {
    const { keep, removeEmpty } = this.#round.rules;
    const isLosing = this.#isOlderThan(keep) || this.#isDueForThinning();
    return (
      this.isOpen &&
      ((isLosing && this.#cold === undefined) || (removeEmpty === true && (isLosing || this.summary.rows === 0)))
    );
  }

  /** All that goes by age. */
  tend(): Promise<void> {
    const { keep, thin: thinning } = this.#round.rules;
    const { file } = this;
    if (this.#settled && !this.#isOlderThan(keep) && !this.#isDueForThinning()) return Promise.resolve();
    return this.#trying(async () => {
      const isNew = !this.#settled;
      if (isNew) await this.#verify();
      if (this.summary.walBytes > 0) await this.#foldWal();
      if (keep && this.#isOlderThan(keep)) await this.#evict(keep.time);
      const finished = await readArchive(file, (snapshot) =>
        describeQuietly(snapshot, this.#round.job.encoders).flatMap(({ name, complete }) => (complete ? name : [])),
      );
      const isPacking = finished.length > 0 && this.summary.rows > 0;
      if (isNew && isPacking && this.summary.liveRows > 0)
        await this.#apply(seal, { file, sources: finished }, { keepsSignature: true });
      let thinned = this.#settled?.thinned;
      if (thinning && this.#isDueForThinning()) {
        const { notes } = await this.#apply(thin, {
          file,
          every: thinning.every,
          before: thinning.time,
          cold: this.#cold,
        });
        thinned = notes.some(({ code }) => code === 'unread') ? undefined : thinning;
      }
      // Compacting is never worth a signature, or a recorder's indexes.
      if (isNew && isPacking && (!this.summary.isSigned || this.#round.rules.signs))
        await this.#apply(compact, { files: [file], sources: finished }).catch((error: unknown) => {
          if (!isKind(error, 'unconfirmed')) throw error;
        });
      this.#settled = { summary: this.summary, thinned };
    });
  }

  /** Undefined if it cannot be read, which is then its outcome. */
  async reading<Answer>(question: (snapshot: Snapshot) => Answer): Promise<Answer | undefined> {
    let answer: Answer | undefined;
    await this.#trying(async () => void (answer = await readArchive(this.file, question)));
    return answer;
  }

  removeBefore(time: bigint): Promise<void> {
    return this.#trying(() => this.#evict(time));
  }

  removeIfEmpty(): Promise<void> {
    if (this.summary.rows > 0) return Promise.resolve();
    const { isPlan, job } = this.#round;
    // In a plan, it may still hold what would have gone.
    const isEmptied = isPlan && this.#deeds.length > 0;
    return this.#trying(async () => {
      const basis = await readArchive(
        this.file,
        (snapshot) => holdsNothing(snapshot, job, isEmptied) && inPlace.soundBasisOf(snapshot),
      );
      if (!basis) return;
      this.#refuseIfSigned();
      inPlace.refuseIfBlocked([basis]);
      if (!isPlan) inPlace.changeInPlace(basis, job, removeArchive);
      this.#note(isPlan ? 'The empty file will be removed' : 'Removed the empty file');
      this.destroys = true;
      Object.assign(this.result, { outcome: 'removed', bytesAfter: 0 });
    });
  }

  #isOlderThan(age: Age | undefined, from = this.summary.span?.first): boolean {
    const { span } = this.summary;
    return (
      age !== undefined &&
      span !== null &&
      from !== undefined &&
      from <= span.last &&
      (span.last < age.time || from < age.due)
    );
  }

  #isDueForThinning(): boolean {
    const [{ thin: thinning }, { span }, done] = [this.#round.rules, this.summary, this.#settled?.thinned];
    return this.#isOlderThan(
      thinning,
      span && done && done.every === thinning?.every ? later(span.first, done.time) : span?.first,
    );
  }

  /** Decoding every segment is the only way to find a damaged one, and it is done once for each archive. */
  async #verify(): Promise<void> {
    const { findings } = await verifyFile(this.file, true, this.#quietJob());
    const damage = findings.find(({ level }) => level === 'error');
    if (damage) throw new CambiumError('damaged', damage.detail);
  }

  async #foldWal(): Promise<void> {
    const basis = await readArchive(this.file, inPlace.soundBasisOf);
    inPlace.refuseIfBlocked([basis]);
    if (this.#round.isPlan) return this.#note('Its -wal will be folded in');
    inPlace.changeInPlace(basis, this.#round.job, (editor) => {
      editor.commit();
      editor.checkpoint();
    });
    this.#note('Folded in its -wal');
    this.summary = await summaryOf(this.file, this.#round.job);
  }

  async #evict(before: bigint): Promise<void> {
    const { after } = await this.#apply(evict, { files: [this.file], before, cold: this.#cold, unsealed: 'drop' });
    const { span } = this.summary;
    if (this.#round.isPlan)
      this.summary = {
        ...this.summary,
        rows: after.rows,
        bytes: after.bytes,
        span: span && after.oldest !== null ? { ...span, first: after.oldest } : null,
      };
  }

  /** Plans a step, and then runs it if this is a run and it would do anything. */
  async #apply<Request extends object, Planned extends Draft<Plan>, Ran extends Draft<Receipt>>(
    step: Step<Request, Planned, Ran>,
    request: Request,
    { keepsSignature = false } = {},
  ): Promise<Planned> {
    const [{ isPlan, rules }, job] = [this.#round, this.#quietJob()];
    const cold = 'cold' in request ? this.#cold : undefined;
    const plan = await step.plan(request, job);
    const damage = plan.leftOut.find(({ reason }) => reason.startsWith('damaged'));
    if (damage) throw new CambiumError('damaged', `A segment of ${damage.stream} is damaged: ${damage.detail}.`);
    if (plan.rows === 0) return plan;
    if (!keepsSignature) this.#refuseIfSigned();
    // Only what the policy itself deletes has been agreed to.
    const isAgreed = 'cold' in request && cold === undefined;
    if ((plan.permanent && !isAgreed) || plan.question !== undefined)
      throw new CambiumError(
        'unconfirmed',
        plan.notes.find(({ level }) => level === 'warning')?.title ?? `${plan.headline}, which cannot be undone.`,
      );
    const isFolderMissing = cold !== undefined && !exists(dirname(cold));
    if (plan.blocked && !isFolderMissing) throw fromFailure(plan.blocked);
    this.destroys ||= plan.permanent;
    if (isPlan) {
      this.#note(plan.headline);
      return plan;
    }

    if (cold !== undefined) explaining(cold, () => mkdirSync(dirname(cold), { recursive: true }));
    const run = (): Promise<Ran> => step.run({ ...request, ...('token' in plan && { expect: plan.token }) }, job);
    const locks = { reads: [], changes: [this.file, cold ?? []].flat() };
    const receipt = await tidily(cold, () =>
      this.summary.isSigned && rules.signs ? runSigned(request, locks, job, run) : run(),
    );
    this.#note(receipt.headline);
    this.summary = await summaryOf(this.file, job);
    const unsigned = receipt.notes.find(({ code }) => code === 'not-signed');
    if (unsigned) throw new CambiumError('unfinished', `${unsigned.title} ${unsigned.detail}`);
    return plan;
  }

  #refuseIfSigned(): void {
    if (!this.summary.isSigned || this.#round.rules.signs) return;
    throw new CambiumError(
      'unconfirmed',
      `It is signed, and a change would show as one unless that is signed too${hint({ field: 'signs' })}.`,
    );
  }

  /** The run reports its own progress, and has asked for consent as a whole. */
  #quietJob(): Job {
    const { job } = this.#round;
    return { ...job, step: () => job.throwIfCancelled(), requireConsent: () => undefined };
  }

  async #trying(steps: () => Promise<void>): Promise<void> {
    if (!this.isOpen) return;
    try {
      await tidily(this.path, steps);
    } catch (error) {
      if (isKind(error, 'cancelled')) throw error;
      const { kind, message } = toFailure(error);
      const isLive = (kind === 'in-use' || kind === 'changed') && !this.summary.isFinished;
      this.#stop(PASSED_OVER.includes(kind) ? 'skipped' : 'failed', isLive ? LIVE : message);
    }
    if (this.result.outcome !== 'removed') this.result.bytesAfter = this.summary.bytes;
  }

  #note(deed: string): void {
    this.#deeds.push(`${deed}.`);
    Object.assign(this.result, { outcome: 'done', reason: this.#deeds.join(' ') });
    if (!this.#round.isPlan) this.#round.job.aftermath = 'changed';
  }

  #stop(outcome: 'skipped' | 'failed', reason: string): void {
    Object.assign(this.result, { outcome, reason: reason === LIVE ? LIVE : [...this.#deeds, reason].join(' ') });
  }
}

/** A recorder that has only just begun has no rows either, so an unfinished archive must have had some. */
function holdsNothing(snapshot: Snapshot, job: Job, isEmptied: boolean): boolean {
  const sources = describeQuietly(snapshot, job.encoders);
  const isEmpty = sources.every(
    ({ id, streams, complete, frontiers }) =>
      streams.length === 0 && (complete || frontiers.length > 0) && snapshot.callerStore.totals(id).length === 0,
  );
  return sources.length > 0 && (isEmpty || isEmptied) && snapshot.documents.bytes() === 0;
}

/** Removes the companion files that reading creates. */
async function tidily<Value>(path: string | undefined, work: () => Promise<Value>): Promise<Value> {
  const isBare = path !== undefined && !hasWal(path);
  try {
    return await work();
  } finally {
    if (isBare) attempt(() => removeEmptySidecars(path));
  }
}
