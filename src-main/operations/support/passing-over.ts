// A job on a folder passes over those that it cannot change, names them, and does the rest.

import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { obstacleToEditing } from '../../archive/edit.ts';
import type { Editor } from '../../archive/editor.ts';
import { listedArchive } from '../../archive/folder.ts';
import { CambiumError, type ErrorKind, fromFailure, hintedMessage, isKind, refuse } from '../../common/errors.ts';
import { extractHints } from '../../common/hints.ts';
import { counted, listed } from '../../common/words.ts';
import { type ArchiveSummary, LIVE } from '../../contract/maintenance.ts';
import type { Maintained, Note } from '../../contract/reports.ts';
import { summaryOf } from '../../queries/summary.ts';
import type { Job } from './job.ts';
import { warning } from './reporting.ts';

export interface PassedOver {
  summary: ArchiveSummary;
  cause: CambiumError;
}

/** With these, an archive is as it was, and the fault is not the job's. */
const REASONS = new Set<ErrorKind>([
  'in-use',
  'changed',
  'damaged',
  'read-only',
  'no-access',
  'not-found',
  'not-an-archive',
  'unsupported',
  'unconfirmed',
]);

export const isReasonToPassOver = (error: unknown): error is CambiumError =>
  error instanceof CambiumError && REASONS.has(error.kind);

export function reasonOf(sentences: readonly string[]): Pick<Maintained, 'reason' | 'hints'> {
  const [reason, hints] = extractHints(sentences.join(' '));
  return { reason: reason === '' ? null : reason, ...hints };
}

/** Where what cannot be touched is too large by itself, the rest is brought under the size, rather than wiped out in vain. */
export const sizeLeftBy = (fixedBytes: number, maxBytes: number): number =>
  fixedBytes < maxBytes ? maxBytes - fixedBytes : maxBytes;

/**
 * Gives `work` the files that can be changed. It fails only if none can. Damage that only the job's own survey finds has
 * `surveyOne` called on each file, to learn whose it is.
 */
export async function passingOver<Value>(
  { files, passOver }: { files: string[]; passOver?: boolean },
  job: Job,
  surveyOne: (file: string) => Promise<unknown>,
  work: (files: string[], passedOver: PassedOver[]) => Promise<Value>,
): Promise<Value> {
  if (!passOver) return work(files, []);
  const passedOver = new Map<string, PassedOver>();
  const summaries: ArchiveSummary[] = [];
  for (const file of files) summaries.push(await summaryOf(file, job));

  const passOverFailing = async (test: (summary: ArchiveSummary) => unknown): Promise<string[]> => {
    for (const summary of summaries.filter(({ file }) => !passedOver.has(file))) {
      try {
        await test(summary);
      } catch (cause) {
        if (!isReasonToPassOver(cause)) throw cause;
        passedOver.set(summary.file, { summary, cause });
      }
    }
    const usable = files.filter((file) => !passedOver.has(file));
    if (usable.length === 0) refuse(passedOver.values().next().value?.cause);
    return usable;
  };

  const usable = await passOverFailing(refuseUnusable);
  try {
    return await work(usable, [...passedOver.values()]);
  } catch (error) {
    const isOfSurvey = isKind(error, 'damaged') || isKind(error, 'unsupported');
    if (!isOfSurvey || job.aftermath !== 'untouched') throw error;
    const rest = await passOverFailing(({ file }) => surveyOne(file));
    if (rest.length === usable.length) throw error;
    return work(rest, [...passedOver.values()]);
  }
}

function refuseUnusable({ file, problem, isFinished }: ArchiveSummary): void {
  if (problem) throw fromFailure(problem);
  refuse(obstacleToEditing(file));
  // Where the system does not show who has a file open, trying the lock would tell, but a plan must not.
  if (!isFinished && listedArchive(file).inUse)
    throw new CambiumError('unconfirmed', 'It may still be being recorded. If it is not, name it by itself.');
}

export function skipped({ summary: { file, bytes, isFinished }, cause }: PassedOver): Maintained {
  const reason = cause.kind === 'in-use' && !isFinished ? LIVE : hintedMessage(cause);
  return { file, outcome: 'skipped', ...reasonOf([reason]), bytesBefore: bytes, bytesAfter: bytes };
}

/** Those whose commit failed after another's had succeeded. */
export const unsaved = <Archive extends { editor: Editor }>(
  held: readonly Archive[],
  saved: readonly Archive[],
): Maintained[] =>
  held.slice(saved.length).map(({ editor }) => {
    const bytes = statSync(editor.path).size;
    return {
      file: editor.file,
      outcome: 'failed',
      reason: 'It could not be saved.',
      bytesBefore: bytes,
      bytesAfter: bytes,
    };
  });

export function passedOverNotes(passedOver: readonly PassedOver[]): Note[] {
  if (passedOver.length === 0) return [];
  const names = listed(passedOver.map(({ summary }) => basename(summary.file)));
  return [
    warning(
      'passed-over',
      `The job passes over ${counted(passedOver.length, 'archive')}.`,
      `It cannot change ${names}.`,
    ),
  ];
}
