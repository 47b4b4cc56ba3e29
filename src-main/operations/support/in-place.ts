// What every change in place shares: it is planned on a reader, and runs only on the very archive that was planned.

import { basename, dirname } from 'node:path';
import { freeBytes } from '../../archive/disk.ts';
import { editArchive, holdExclusively, obstacleToEditing } from '../../archive/edit.ts';
import type { Editor } from '../../archive/editor.ts';
import { walBytes } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { walFault } from '../../archive/wal-faults.ts';
import { CambiumError, fromFailure, refuse } from '../../common/errors.ts';
import { counted } from '../../common/words.ts';
import type { Plan } from '../../contract/operations.ts';
import type { Note } from '../../contract/reports.ts';
import { hiddenRecords } from '../../stream/structure.ts';
import type { Job } from './job.ts';
import { spaceObstacle } from './output.ts';
import { asBlocked, warning } from './reporting.ts';

/** An archive as a plan saw it. Unlike its snapshot, this outlasts the read. */
export type Basis = Pick<Snapshot, 'file' | 'path' | 'revision'>;

/** Any change folds in the `-wal`, so this refuses one that would cost rows. */
export function basisOf(snapshot: Snapshot): Basis {
  refuse(walFault(snapshot));
  return { file: snapshot.file, path: snapshot.path, revision: snapshot.revision };
}

/** As `basisOf`, for a job that moves or deletes rows. It would lose those that damage keeps it from finding. */
export function soundBasisOf(snapshot: Snapshot): Basis {
  refuse(hiddenRecords(snapshot));
  return basisOf(snapshot);
}

/** Ask before opening many archives: each one that is open makes it slower to see who else has another. */
export const obstacleAmong = (files: readonly string[]): CambiumError | undefined =>
  files.map(obstacleToEditing).find((found) => found !== undefined);

export const spaceAt = (archives: readonly Basis[], needed: number): Plan['space'] => ({
  needed,
  available: Math.min(...archives.map(({ path }) => freeBytes(dirname(path)))),
});

export const readiness = (archives: readonly Basis[], needed: number): Pick<Plan, 'space' | 'blocked'> => ({
  space: spaceAt(archives, needed),
  blocked: asBlocked(obstacleAmong(archives.map(({ file }) => file))),
});

/** For a job that cannot do with less space than it plans for. One that frees space is always worth a try. */
export function spaceObstacleAt(archives: readonly Basis[], needed: number): CambiumError | undefined {
  return archives.map(({ path }) => spaceObstacle(dirname(path), needed)).find((found) => found !== undefined);
}

/** For a run that has nothing to write: it is refused whenever one that has would be. */
export function refuseIfBlocked(archives: readonly Basis[]): void {
  const { blocked } = readiness(archives, 0);
  if (blocked) throw fromFailure(blocked);
}

export function changeInPlace<Value>(basis: Basis, job: Job, change: (editor: Editor) => Value): Value {
  return editArchive(basis.file, (editor) => {
    requireAsPlanned(editor, basis, job);
    return change(editor);
  });
}

function requireAsPlanned(editor: Editor, { file, path, revision }: Basis, job: Job): void {
  // Closing the editor does this, whatever becomes of the change.
  if (walBytes(path) > 0 && job.aftermath === 'untouched') job.aftermath = 'wal-folded';
  if (editor.revision !== revision)
    throw new CambiumError('changed', `${basename(file)} changed while the job was being planned. Try again.`);
}

type Held<Archive> = Archive & { editor: Editor };

/** Takes every archive before changing any, so that one which has come into use leaves them all as they were. */
export function holdingAll<Archive extends Basis, Value>(
  archives: readonly Archive[],
  job: Job,
  change: (held: Held<Archive>[]) => Value,
): Value {
  const held: Held<Archive>[] = [];
  try {
    for (const archive of archives) {
      const editor = holdExclusively(archive.file);
      held.push({ ...archive, editor });
      requireAsPlanned(editor, archive, job);
    }
    return change(held);
  } finally {
    for (const { editor } of held) editor.close();
  }
}

/** Commits and shrinks. Several files cannot commit as one, so once the first has, a failure is part of the receipt. */
export function saveAll<Archive extends { editor: Editor }>(
  held: readonly Archive[],
  job: Job,
): { saved: Archive[]; notes: Note[] } {
  const saved: Archive[] = [];
  const notes: Note[] = [];
  job.step('Saving');
  try {
    for (const archive of held) {
      commit(archive.editor, job);
      saved.push(archive);
    }
  } catch (error) {
    if (saved.length === 0 || !(error instanceof CambiumError)) throw error;
    const title = `${counted(held.length - saved.length, 'archive')} could not be changed.`;
    notes.push(warning('archives-unchanged', title, error.message));
  }
  return { saved, notes: [...notes, ...saved.flatMap(({ editor }) => giveSpaceBack(editor, job))] };
}

export function commit(editor: Editor, job: Job): void {
  editor.commit();
  job.aftermath = 'changed';
}

/** The change is already committed, so a failure or a cancel here is a note, not an error. */
function giveSpaceBack(editor: Editor, job: Job): Note[] {
  try {
    editor.shrink((fraction) => job.step('Returning space to the disk', fraction));
    return [];
  } catch (error) {
    if (!(error instanceof CambiumError)) throw error;
    const detail = `${error.message} New rows will reuse the free space.`;
    return [warning('not-shrunk', `${basename(editor.file)} was not fully shrunk.`, detail)];
  }
}
