import type { Editor } from '../../archive/editor.ts';
import { readArchives } from '../../archive/read.ts';
import { sum } from '../../common/collections.ts';
import { CambiumError } from '../../common/errors.ts';
import { formatTime } from '../../common/time-format.ts';
import { counted, formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { EvictPlan, EvictReceipt, Note } from '../../contract/reports.ts';
import * as inPlace from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { totalBytes, type Untimed, warning } from '../support/reporting.ts';
import { applyCut } from './apply.ts';
import { removesAnything } from './cut.ts';
import { type ArchiveCut, type EvictFindings, summarise, survey } from './survey.ts';

type EvictRequest = Request<'evict'>;
type Held = ArchiveCut & { editor: Editor };

const NOTHING_TO_DELETE = 'Nothing is old enough to delete';
const keptFrom = (cutoff: bigint): string => `Everything since ${formatTime(cutoff)} UTC is kept.`;

/** Deleting rewrites the pages that list the freed ones, and shrinking moves pages in steps. Both go through the `-wal`. */
const workingSpace = (removedBytes: number): number =>
  Math.ceil(removedBytes / 200) + Math.min(removedBytes, 24 * 2 ** 20);

export async function planEvict(request: EvictRequest, job: Job): Promise<EvictPlan> {
  const { archives, cutoff } = await readArchives(request.files, (snapshots) => survey(snapshots, request, job));
  const found = summarise(request, archives, cutoff);
  const what = whatGoes(found);
  return {
    ...found,
    headline: what ? `${what} will be deleted for good` : NOTHING_TO_DELETE,
    summary: `${keptFrom(cutoff)}${what ? ' This cannot be undone.' : ''}`,
    ...inPlace.readiness(archives, workingSpace(totalBytes(found.streams))),
    permanent: what !== undefined,
    token: tokenOf(archives),
  };
}

export async function evict(request: EvictRequest, job: Job): Promise<Untimed<EvictReceipt>> {
  const { archives, cutoff } = await readArchives(request.files, (snapshots) => survey(snapshots, request, job));
  inPlace.refuseIfStale(tokenOf(archives), request.expect);
  const found = summarise(request, archives, cutoff);
  if (!whatGoes(found)) {
    inPlace.refuseIfBlocked(archives);
    return {
      ...found,
      headline: NOTHING_TO_DELETE,
      summary: `${keptFrom(cutoff)} Nothing was changed.`,
      outcome: 'done',
      checks: [],
    };
  }

  return holdingAll(archives, job, (held) => {
    const advance = meter(job, found.rows);
    for (const { editor, cuts } of held) {
      for (const cut of cuts.filter(removesAnything)) applyCut(editor, cut, advance);
    }
    job.step('Saving');
    const { saved, failure } = commitInTurn(held, job);

    const done = summarise(request, saved, cutoff);
    done.notes.push(...failure, ...saved.flatMap(({ editor }) => inPlace.giveSpaceBack(editor, job)));
    done.after.bytes = sum(saved, ({ editor }) => editor.size().bytes);
    const sizes = `The size went from ${formatSize(done.before.bytes)} to ${formatSize(done.after.bytes)}.`;
    return {
      ...done,
      headline: `Deleted ${whatGoes(done) ?? 'nothing'}`,
      summary: `${keptFrom(cutoff)} ${sizes}`,
      outcome: failure.length > 0 ? 'incomplete' : 'done',
      checks: ['The remaining rows match the preview', 'No row that is not yet sealed was touched'],
    };
  });
}

/** It covers what goes rather than the cutoff, since one such as `now-7d` moves between a preview and its run. */
function tokenOf(archives: readonly ArchiveCut[]): string {
  const effect = archives
    .flatMap(({ cuts }) => cuts)
    .map(({ streams, callerFloors }) => [
      streams.map(({ removed }) => removed.map(({ seq }) => seq)),
      callerFloors.map(({ name, entries }) => [name, entries]),
    ]);
  return inPlace.tokenOf(archives, effect);
}

/** Takes every archive before changing any, so that one in use leaves them all as they were. */
function holdingAll<Value>(
  archives: readonly ArchiveCut[],
  job: Job,
  change: (held: Held[]) => Value,
  held: Held[] = [],
): Value {
  const next = archives[held.length];
  if (!next) return change(held);
  return inPlace.changeInPlace(next, job, (editor) =>
    holdingAll(archives, job, change, [...held, { ...next, editor }]),
  );
}

/** Several files cannot commit as one. Once the first has, a failure is part of the receipt. */
function commitInTurn(held: readonly Held[], job: Job): { saved: Held[]; failure: Note[] } {
  const saved: Held[] = [];
  try {
    for (const archive of held) {
      inPlace.commit(archive.editor, job);
      saved.push(archive);
    }
    return { saved, failure: [] };
  } catch (error) {
    if (saved.length === 0 || !(error instanceof CambiumError)) throw error;
    const title = `${counted(held.length - saved.length, 'archive')} could not be changed.`;
    return { saved, failure: [warning('archives-unchanged', title, error.message)] };
  }
}

/** `120 rows and 3 caller store entries`, or undefined if nothing goes. */
function whatGoes({ rows, segments, before, after }: EvictFindings): string | undefined {
  const entries = before.callerEntries - after.callerEntries;
  const parts = [
    ...(segments > 0 ? [counted(rows, 'row')] : []),
    ...(entries > 0 ? [counted(entries, 'caller store entry', 'caller store entries')] : []),
  ];
  return parts.length > 0 ? parts.join(' and ') : undefined;
}
