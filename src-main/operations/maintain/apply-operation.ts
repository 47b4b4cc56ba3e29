// Has another operation change one archive, with the caution that befits a run which nobody watches.

import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { exists } from '../../archive/disk.ts';
import { explaining } from '../../archive/failures.ts';
import { CambiumError, fromFailure, toFailure } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { overlap } from '../../common/span.ts';
import type { Plan, Receipt } from '../../contract/operations.ts';
import type { Draft, NoteCode, Report, StreamRows } from '../../contract/reports.ts';
import { runSigned } from '../sign/signed-job.ts';
import type { Job } from '../support/job.ts';
import type { ManagedArchive } from './managed-archive.ts';

type StepName = 'seal' | 'evict' | 'thin' | 'compact';

interface Implementation<Request, Planned> {
  plan: (request: Request, job: Job) => Promise<Planned>;
  run: (request: Request, job: Job) => Promise<Draft<Receipt>>;
}

/** A dry run plans each step on the archive as it is, so a plan's figures do not hold for rows that an earlier step takes. */
const WITHOUT_FIGURES: Record<StepName, string> = {
  seal: 'The unsealed rows that remain will be sealed',
  evict: 'More of the oldest rows will go, for the sake of the size',
  thin: 'The old rows that remain will be thinned',
  compact: 'Any small segments that remain will be merged',
};

const REMARKS: Partial<Record<NoteCode, string>> = {
  pinned: 'A pin holds back old rows.',
  unread: `A consumer${hint({ operation: 'consumers' })} has yet to read old rows, which holds them back.`,
};

/** The run reports its own progress, and has asked for consent as a whole. */
export const quietly = (job: Job): Job => ({
  ...job,
  step: () => job.throwIfCancelled(),
  requireConsent: () => undefined,
});

export function refuseIfProtected({ isProtected }: ManagedArchive): void {
  const cause = `It is signed, and a change would show as one unless that is signed too${hint({ field: 'signs' })}.`;
  if (isProtected) throw new CambiumError('unconfirmed', cause);
}

/** Plans the step, and runs it unless this is a dry run or it would do nothing. */
export async function applyOperation<Request extends object, Planned extends Draft<Plan<StepName>>>(
  archive: ManagedArchive,
  name: StepName,
  implementation: Implementation<Request, Planned>,
  request: Request,
): Promise<Planned> {
  const { isDryRun, rules } = archive.maintenance;
  const job = quietly(archive.maintenance.job);
  const isRetention = name === 'evict' || name === 'thin';
  const cold = isRetention ? archive.location.cold : undefined;
  // The fields that its hints name are not this request's.
  const rethrow = (error: unknown): never => {
    const failure = toFailure(error);
    throw fromFailure({ ...failure, hints: failure.hints?.map((each) => ({ operation: name, ...each })) });
  };

  // A fleet of signed archives would otherwise be planned again in every run, only to be passed over.
  if (archive.state?.refusedStep === name) refuseIfProtected(archive);
  const plan = await implementation.plan(request, job).catch(rethrow);
  const damage = plan.leftOut.find(({ reason }) => reason.startsWith('damaged'));
  if (damage) throw new CambiumError('damaged', `A segment of ${damage.stream} is damaged: ${damage.detail}.`);
  for (const remark of plan.notes.flatMap(({ code }) => REMARKS[code] ?? [])) archive.remark(remark);
  const headline = plannedHeadline(name, plan, archive.planned);
  if (headline === undefined) return plan;

  // Sealing changes no row, so a signature still holds.
  if (name !== 'seal' && archive.isProtected) {
    if (archive.state) archive.state.refusedStep = name;
    refuseIfProtected(archive);
  }
  // Only what the policy itself deletes has been agreed to.
  if ((plan.permanent && !(isRetention && cold === undefined)) || plan.question !== undefined) {
    const warning = plan.notes.findLast(({ level }) => level === 'warning');
    throw new CambiumError('unconfirmed', warning?.title ?? `${plan.headline}, which cannot be undone.`);
  }
  const isColdFolderMissing = cold !== undefined && !exists(dirname(cold));
  if (plan.blocked && !isColdFolderMissing) rethrow(fromFailure(plan.blocked));
  archive.losesRows ||= plan.permanent;
  if (isDryRun) {
    archive.planned[name === 'seal' ? 'sealed' : 'replaced'].push(...plan.streams);
    await archive.recordChange(headline);
    return plan;
  }

  if (cold !== undefined) explaining(cold, () => mkdirSync(dirname(cold), { recursive: true }));
  const run = (): Promise<Draft<Receipt>> => implementation.run({ ...request, expect: plan.token }, job);
  const locks = { reads: [], changes: [archive.location.file, cold ?? []].flat() };
  const signedRun = archive.summary.isSigned && rules.signs ? () => runSigned(request, locks, job, run) : run;
  const receipt = await signedRun().catch(rethrow);
  await archive.recordChange(receipt.headline);
  const unsigned = receipt.notes.find(({ code }) => code === 'not-signed');
  if (unsigned) throw new CambiumError('unfinished', `${unsigned.title} ${unsigned.detail}`);
  return plan;
}

/** Undefined if the step has nothing to do, once the steps that were only planned are allowed for. */
function plannedHeadline(
  name: StepName,
  { streams, rows, headline }: Report,
  { sealed, replaced }: ManagedArchive['planned'],
): string | undefined {
  const takenFrom = (own: StreamRows): StreamRows[] =>
    replaced.filter((other) => other.sourceId === own.sourceId && other.stream === own.stream && overlap(own, other));
  const isTaken = (own: StreamRows): boolean =>
    takenFrom(own).some(({ first, last }) => first <= own.first && last >= own.last);
  if (name === 'compact' && sealed.length > 0) return WITHOUT_FIGURES.compact;
  if (rows === 0 || streams.every(isTaken)) return undefined;
  return streams.some((own) => takenFrom(own).length > 0) ? WITHOUT_FIGURES[name] : headline;
}
