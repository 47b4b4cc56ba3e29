import { basename } from 'node:path';
import { readArchive, readArchives } from '../../archive/read.ts';
import { refuse } from '../../common/errors.ts';
import { formatTime } from '../../common/time-format.ts';
import { formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { EvictPlan, EvictReceipt } from '../../contract/facts.ts';
import type { Draft } from '../../contract/reports.ts';
import { outcomeOf } from '../content/notes.ts';
import * as inPlace from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { type PassedOver, passingOver, unsaved } from '../support/passing-over.ts';
import { refuseIfStale } from '../support/plan-token.ts';
import { asBlocked, totalBytes } from '../support/reporting.ts';
import { applyCut } from './apply.ts';
import { carryOut, type Moved, moveOf, planMove, whileHeld } from './cold.ts';
import { removesAnything } from './cut.ts';
import type { Survey } from './pass.ts';
import { type EvictFindings, isAffected, summarise, whatGoes } from './summary.ts';
import { atPlannedCutoff, passToken, refuseNewHolds, refuseUnsoundArchive, survey } from './survey.ts';

type EvictRequest = Request<'evict'>;

const keptFrom = (cutoff: bigint): string => `The line is at ${formatTime(cutoff)} UTC, and everything newer is kept.`;

/** Deleting rewrites the pages that list the freed ones, and shrinking moves pages in steps. Both go through the `-wal`. */
const workingSpace = (removedBytes: number): number =>
  Math.ceil(removedBytes / 200) + Math.min(removedBytes, 24 * 2 ** 20);

export const plan = (request: EvictRequest, job: Job): Promise<Draft<EvictPlan>> => onUsable(request, job, planOn);
export const run = (request: EvictRequest, job: Job): Promise<Draft<EvictReceipt>> => onUsable(request, job, runOn);

function onUsable<Value>(
  request: EvictRequest,
  job: Job,
  work: (request: EvictRequest, passedOver: PassedOver[], job: Job) => Promise<Value>,
): Promise<Value> {
  return passingOver(
    request,
    job,
    // Whatever the cutoff turns out to be.
    (file) => readArchive(file, (snapshot) => refuseUnsoundArchive(snapshot, request, job)),
    (files, passedOver) => work({ ...request, files }, passedOver, job),
  );
}

function planOn(request: EvictRequest, passedOver: PassedOver[], job: Job): Promise<Draft<EvictPlan>> {
  const { cold } = request;
  const obstacle = inPlace.obstacleAmong(request.files);
  return readArchives(request.files, async (snapshots) => {
    const surveyed = survey(snapshots, request, passedOver, job);
    const token = passToken(surveyed, request);
    const found = summarise(request, surveyed);
    const what = allThatGoes(found);
    const space = inPlace.spaceAt(surveyed.archives, workingSpace(totalBytes(found.streams)));
    const move = what && cold !== undefined ? await planMove(moveOf(cold, snapshots, surveyed, job), job) : undefined;
    const fate = cold === undefined ? 'will be deleted for good' : `will move to ${basename(cold)}`;
    const undoing =
      cold === undefined ? ' This cannot be undone.' : ' Rows leave only after their copy has been checked.';
    return {
      ...found,
      headline: what ? `${what} ${fate}` : nothingGoes(request, found),
      summary: `${keptFrom(found.cutoff)}${what ? undoing : ''}`,
      notes: [...found.notes, ...(move?.notes ?? [])],
      space: move?.space ?? space,
      blocked: asBlocked(obstacle) ?? move?.blocked ?? null,
      permanent: move?.permanent ?? what !== undefined,
      ...(move?.question !== undefined && { question: move.question }),
      token,
    };
  });
}

async function runOn(request: EvictRequest, passedOver: PassedOver[], job: Job): Promise<Draft<EvictReceipt>> {
  const { cold } = request;
  const obstacle = inPlace.obstacleAmong(request.files);
  const { surveyed, found, moved } = await readArchives(request.files, async (snapshots) => {
    const pass = survey(snapshots, atPlannedCutoff(request), passedOver, job);
    refuseIfStale(passToken(pass, request), request.expect);
    refuse(obstacle);
    const summary = summarise(request, pass);
    if (cold === undefined && allThatGoes(summary)) job.requireConsent();
    const move = cold !== undefined && allThatGoes(summary) ? moveOf(cold, snapshots, pass, job) : undefined;
    return { surveyed: pass, found: summary, moved: move && (await carryOut(move, job)) };
  });
  if (!surveyed.archives.some((archive) => isAffected(archive, request))) {
    const [headline, summary] = [nothingGoes(request, found), `${keptFrom(surveyed.cutoff)} Nothing was changed.`];
    return { ...found, headline, summary, outcome: outcomeOf(found), checks: [], move: null };
  }
  const removeRows = (): Draft<EvictReceipt> => remove(request, surveyed, found.rows, moved, job);
  return moved ? whileHeld(moved, removeRows) : removeRows();
}

function remove(
  request: EvictRequest,
  surveyed: Survey,
  rows: number,
  moved: Moved | undefined,
  job: Job,
): Draft<EvictReceipt> {
  const { cold } = request;
  return inPlace.holdingAll(surveyed.archives, job, (held) => {
    if (!request.ignoreConsumers) for (const { editor, cuts } of held) refuseNewHolds(editor, cuts, job);
    const advance = meter(job, rows);
    for (const { editor, cuts } of held) for (const cut of cuts.filter(removesAnything)) applyCut(editor, cut, advance);
    const { saved, notes } = inPlace.saveAll(held, job);

    const measured = new Map(saved.map(({ file, editor }) => [file, editor.size().bytes]));
    const done = summarise(request, { ...surveyed, archives: saved }, measured);
    done.archives.push(...unsaved(held, saved));
    done.notes.push(...(moved?.notes ?? []), ...notes);
    const files = saved.flatMap(({ file, cuts }) => (cuts.some(removesAnything) ? file : []));
    const what = allThatGoes(done) ?? 'nothing';
    const sizes = `The size went from ${formatSize(done.before.bytes)} to ${formatSize(done.after.bytes)}.`;
    return {
      ...done,
      headline: cold === undefined ? `Deleted ${what}` : `Moved ${what} to ${basename(cold)}`,
      summary: `${keptFrom(surveyed.cutoff)} ${sizes}${moved ? ` This move has the id ${moved.id}.` : ''}`,
      move: moved ? { id: moved.id, files } : null,
      outcome: outcomeOf(done),
      checks: [
        ...(cold === undefined ? [] : ['The cold archive holds every row that left']),
        'The remaining rows match the preview',
      ],
    };
  });
}

function nothingGoes({ cold, maxSize }: EvictRequest, { before, after, notes }: EvictFindings): string {
  if (notes.some(({ code }) => code === 'pinned' || code === 'unread')) return 'The older rows are held back';
  if (notes.some(({ code }) => code === 'segments-kept-whole' || code === 'unsealed-kept'))
    return 'The older rows stay';
  if (maxSize === undefined) return `Nothing is old enough to ${cold === undefined ? 'delete' : 'move'}`;
  return after.bytes < before.bytes ? 'No rows go, but free space returns to the disk' : 'No rows go';
}

const allThatGoes = ({ rows, segments, before, after }: EvictFindings): string | undefined =>
  whatGoes(rows, before.callerEntries - after.callerEntries, segments);
