// What every change in place shares: it is planned on a reader, and runs only on the very archive that was planned.

import { createHash } from 'node:crypto';
import { basename, dirname } from 'node:path';
import { freeBytes } from '../../archive/disk.ts';
import { editArchives, obstacleToEditing } from '../../archive/edit.ts';
import type { Editor } from '../../archive/editor.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError, type Failure } from '../../common/errors.ts';
import type { Note, Plan } from '../../contract/reports.ts';
import type { Job } from './job.ts';
import { asBlocked, warning } from './reporting.ts';

/** An archive as a plan saw it. */
export type Planned = Pick<Snapshot, 'file' | 'path' | 'revision'>;

/** `effect` is whatever else must not differ between a preview and its run. */
export function tokenOf(archives: readonly Planned[], effect = ''): string {
  const basis = JSON.stringify([archives.map(({ revision }) => revision), effect]);
  return createHash('sha256').update(basis).digest('hex').slice(0, 16);
}

export function readiness(
  archives: readonly Planned[],
  needed: number,
): { space: Plan['space']; blocked: Failure | null } {
  const available = Math.min(...archives.map(({ path }) => freeBytes(dirname(path))));
  const obstacle = archives.map(({ file }) => obstacleToEditing(file)).find((found) => found !== undefined);
  return { space: { needed, available }, blocked: asBlocked(obstacle) };
}

/** For a run that has nothing to write: it is refused whenever one that has would be. */
export function refuseIfBlocked(archives: readonly Planned[]): void {
  const { blocked } = readiness(archives, 0);
  if (blocked) throw new CambiumError(blocked.kind, blocked.message);
}

export function changeInPlace<Value>(
  archives: readonly Planned[],
  { token, expect = token }: { token: string; expect: string | undefined },
  change: (editors: Editor[]) => Value,
): Value {
  const files = archives.map(({ file }) => file);
  return editArchives(files, (editors) => {
    const moved = editors.find(({ revision }, index) => revision !== archives[index]?.revision);
    if (!moved && expect === token) return change(editors);
    const name = basename(moved?.file ?? files[0] ?? '');
    throw new CambiumError('changed', `${name} has changed since the job was planned. Preview it again.`);
  });
}

/** A failed check comes before the commit, so the archive stays as it was. */
export function check(holds: boolean, what: string): void {
  if (!holds) throw new CambiumError('internal', `Cambium stopped because a check failed: ${what}.`);
}

/** The change is already committed, so a failure or a cancel here is a note, not an error. */
export function giveSpaceBack(editor: Editor, job: Job): Note[] {
  try {
    editor.shrink((fraction) => {
      job.step('Returning space to the disk', fraction);
    });
    return [];
  } catch (error) {
    if (!(error instanceof CambiumError)) throw error;
    return [
      warning(`${basename(editor.file)} was not fully shrunk.`, `${error.message} New rows will reuse the free space.`),
    ];
  }
}
