// Keeps old time at a coarser step: only real samples, chosen so that increases, percentiles and peaks stay as they were.

import { basename, dirname, resolve } from 'node:path';
import { type Question, readArchive } from '../../archive/read.ts';
import { ScratchFolder } from '../../archive/scratch.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { sum } from '../../common/collections.ts';
import { formatDuration } from '../../common/duration.ts';
import { refuse } from '../../common/errors.ts';
import { toJson } from '../../common/json.ts';
import { counted, formatCount, formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { ThinPlan, ThinReceipt } from '../../contract/facts.ts';
import type { Draft } from '../../contract/reports.ts';
import { outcomeOf } from '../content/notes.ts';
import { type NewSource, publishContents, unknownTableNotes } from '../content/publish.ts';
import { estimateBytes } from '../content/sizes.ts';
import { rowsOfJoined, storeJoined } from '../content/store.ts';
import { carryOut, moveOf, type Moved, planMove, whileHeld } from '../evict/cold.ts';
import { removesAnything } from '../evict/cut.ts';
import { atPlannedCutoff, passToken } from '../evict/survey.ts';
import { readRecording } from '../import/recordings.ts';
import * as inPlace from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { outputReadiness } from '../support/new-archive.ts';
import { fileObstacle, outputOf } from '../support/output.ts';
import { refuseIfStale } from '../support/plan-token.ts';
import { totalBytes } from '../support/reporting.ts';
import { summarise, type ThinFindings } from './summary.ts';
import { survey, type ThinSurvey } from './survey.ts';
import { thinSource, type Work } from './thin-source.ts';

type ThinRequest = Request<'thin'>;

const NOTHING = 'Nothing is left to thin';
const KEPT = "Increases, percentiles and gauges' peaks stay exact.";
/** About what thinned segments take, of what they replace, at the most. */
const SHARE = 0.5;

/** One of Rezolus's older files can be thinned into a new archive, but not in place. */
const readInput = <Answer>({ file, output }: ThinRequest, job: Job, question: Question<Answer>): Promise<Answer> =>
  output === undefined ? readArchive(file, question) : readRecording(file, job, question, false);

export function plan(request: ThinRequest, job: Job): Promise<Draft<ThinPlan>> {
  const { output, cold } = request;
  return readInput(request, job, async (snapshot) => {
    const surveyed = survey(snapshot, request, job);
    const found = summarise(request, surveyed);
    const bytes = Math.ceil(SHARE * totalBytes(found.streams));
    const headline =
      found.rows > 0 ? `${counted(found.rows, 'row')} will be thinned to ${formatDuration(found.every)}` : NOTHING;
    if (output !== undefined) {
      const target = {
        ...outputOf({ ...request, output }),
        inputs: [snapshot],
        rows: 0,
        bytes: snapshot.size().bytes - bytes,
      };
      return { ...found, headline, summary: `${KEPT} The original is not changed.`, ...outputReadiness(target) };
    }
    const own = inPlace.readiness([snapshot], 2 * bytes);
    const move =
      found.rows > 0 && cold !== undefined
        ? await planMove(moveOf(cold, [snapshot], { archives: [surveyed] }, job), job)
        : undefined;
    const fate =
      cold === undefined
        ? 'The other samples are deleted for good.'
        : `All the samples are first copied to ${basename(cold)}.`;
    return {
      ...found,
      headline,
      summary: found.rows > 0 ? `${KEPT} ${fate}` : 'Nothing will be changed.',
      notes: [...found.notes, ...(move?.notes ?? [])],
      space: move?.space ?? own.space,
      blocked: own.blocked ?? move?.blocked ?? null,
      permanent: move?.permanent ?? found.rows > 0,
      ...(move?.question !== undefined && { question: move.question }),
      token: tokenOf(snapshot, surveyed, request),
    };
  });
}

export async function run(given: ThinRequest, job: Job): Promise<Draft<ThinReceipt>> {
  const { output, cold } = given;
  if (output !== undefined) return thinInto({ ...given, output }, job);
  const { request, basis, found, moved } = await readArchive(given.file, async (snapshot) => {
    const surveyed = survey(snapshot, atPlannedCutoff(given), job);
    const own = inPlace.soundBasisOf(snapshot);
    const summary = summarise(given, surveyed);
    refuseIfStale(tokenOf(snapshot, surveyed, given), given.expect);
    inPlace.refuseIfBlocked([own]);
    if (summary.rows > 0 && cold === undefined) job.requireConsent();
    const move =
      summary.rows > 0 && cold !== undefined ? moveOf(cold, [snapshot], { archives: [surveyed] }, job) : undefined;

    return {
      request: { ...given, before: surveyed.cutoff },
      basis: own,
      found: summary,
      moved: move && (await carryOut(move, job)),
    };
  });
  if (found.rows === 0)
    return {
      ...found,
      headline: NOTHING,
      summary: 'Nothing was changed.',
      samples: { before: 0, after: 0 },
      move: null,
      outcome: 'done',
      checks: [],
    };
  const replace = (): Draft<ThinReceipt> => thinInPlace(request, basis, found, moved, job);
  return moved ? whileHeld(moved, replace) : replace();
}

function thinInPlace(
  request: ThinRequest,
  basis: inPlace.Basis,
  planned: ThinFindings,
  moved: Moved | undefined,
  job: Job,
): Draft<ThinReceipt> {
  return inPlace.changeInPlace(basis, job, (editor) => {
    using scratch = new ScratchFolder(dirname(basis.path));
    const surveyed = survey(editor, request, job);
    // A consumer's position is not in the archive, and may have moved since the rows were copied or agreed to.
    refuseIfStale(toJson(planned.streams), toJson(summarise(request, surveyed).streams));
    const before = editor.size().bytes;
    const work = workOn(planned, scratch, job);
    for (const cut of surveyed.cuts.filter(removesAnything)) {
      const source = thinSource(editor, cut, work);
      storeJoined(editor, source, source.record, (step) => job.step(step, 1));
    }
    const { notes } = inPlace.saveAll([{ editor }], job);
    const undoing = moved ? ` ${basename(moved.basis.file)} has all of them, under the move ${moved.id}.` : '';
    return {
      ...receiptOf(
        { ...planned, notes: [...planned.notes, ...(moved?.notes ?? []), ...notes] },
        work,
        [before, editor.size().bytes],
        undoing,
      ),
      move: moved ? { id: moved.id, files: [request.file] } : null,
    };
  });
}

function thinInto(request: ThinRequest & { output: string }, job: Job): Promise<Draft<ThinReceipt>> {
  const output = outputOf(request);
  return readInput(request, job, async (snapshot) => {
    refuse(fileObstacle({ ...output, inputs: [snapshot] }));
    using scratch = new ScratchFolder(dirname(resolve(request.output)));
    const surveyed = survey(snapshot, request, job);
    const found = summarise(request, surveyed);
    const work = workOn(found, scratch, job);
    const sources: NewSource[] = surveyed.cuts.map((cut) => thinSource(snapshot, cut, work));
    const target = { ...output, inputs: [snapshot], rows: sum(sources, rowsOfJoined), bytes: estimateBytes(sources) };
    const contents = { schema: snapshot.layout.version, sources, revisions: snapshot.documents.revisions() };
    const { bytes, notes } = await publishContents(target, contents, job);
    found.notes.push(...notes, ...unknownTableNotes([snapshot]));
    return { ...receiptOf(found, work, [snapshot.size().bytes, bytes], ' The original was not changed.'), move: null };
  });
}

const workOn = ({ every, streams }: ThinFindings, scratch: ScratchFolder, job: Job): Work => ({
  every,
  job,
  scratch: scratch.path,
  advance: meter(job, totalBytes(streams)),
  samples: { before: 0, after: 0 },
});

function receiptOf(
  found: ThinFindings,
  { samples }: Work,
  [before, after]: [number, number],
  more: string,
): Omit<Draft<ThinReceipt>, 'move'> {
  const kept = `${formatCount(samples.after)} of ${counted(samples.before, 'sample')} are kept.`;
  return {
    ...found,
    samples,
    outcome: outcomeOf(found),
    checks: ['Every thinned segment reads back, with each sample that was chosen'],
    headline: `Thinned ${counted(found.rows, 'row')} to ${formatDuration(found.every)}`,
    summary: `The size went from ${formatSize(before)} to ${formatSize(after)}. ${kept}${more}`,
  };
}

const tokenOf = (snapshot: Snapshot, surveyed: ThinSurvey, request: ThinRequest): string =>
  passToken(
    { archives: [{ ...surveyed, revision: snapshot.revision }], cutoff: surveyed.cutoff },
    request,
    surveyed.every,
  );
