// A new archive is built under a temporary name beside its target, checked, synced, and only then renamed.

import { rmSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { exists, rename, syncFile, syncFolder, temporaryIn } from '../../archive/disk.ts';
import { editArchive, switchToWal } from '../../archive/edit.ts';
import { explaining } from '../../archive/failures.ts';
import { readWithoutWal } from '../../archive/read.ts';
import { hasWal, removeSidecars } from '../../archive/sidecars.ts';
import { CambiumError, isKind, refuse } from '../../common/errors.ts';
import type { Plan } from '../../contract/reports.ts';
import { check, type Job } from './job.ts';
import * as output from './output.ts';
import { asBlocked, rowsHeldBy } from './reporting.ts';

export interface Target extends output.Destination {
  /** About how large the archive will be. */
  bytes: number;
  rows: number;
}

export interface Published {
  bytes: number;
  /** What SQLite finds wrong with the new file's pages. Only an exact copy of a damaged archive has any. */
  problems: string[];
  checks: string[];
}

export function outputReadiness(target: Target): Pick<Plan, 'space' | 'blocked' | 'permanent'> {
  const available = output.spaceIn(dirname(resolve(target.output)));
  return { space: { needed: target.bytes, available }, blocked: asBlocked(obstacleTo(target)), permanent: false };
}

/** `build` writes the archive at the path that it is given. */
export async function publishArchive(
  target: Target,
  job: Job,
  build: (temporary: string) => Promise<unknown>,
  { mayBeDamaged = false } = {},
): Promise<Published> {
  refuse(obstacleTo(target));
  const temporary = temporaryIn(dirname(resolve(target.output)));
  try {
    await build(temporary);
    job.step('Checking the new archive');
    const problems = await readWithoutWal(temporary, (built) => {
      const rows = rowsHeldBy(built);
      check(rows === target.rows, `the new archive has ${rows} rows instead of ${target.rows}`);
      return built.integrity.pageProblems();
    });
    check(mayBeDamaged || problems.length === 0, `the new archive is not sound (${problems.join('; ')})`);
    switchToWal(temporary, target.output);

    const { size } = statSync(temporary);
    explaining(target.output, () => moveIntoPlace(temporary, target, job));
    const checks = [
      'The new archive has as many rows as planned',
      ...(problems.length === 0 ? ['It passes its integrity check'] : []),
    ];
    return { bytes: size, problems, checks };
  } finally {
    rmSync(temporary, { force: true });
    removeSidecars(temporary);
  }
}

function moveIntoPlace(temporary: string, target: Target, job: Job): void {
  const path = resolve(target.output);
  syncFile(temporary);
  output.lastLook(target, job);
  // Building takes time, in which someone may have taken the name.
  refuse(output.occupantObstacle(target));
  if (hasWal(path) && exists(path)) refuseIfHeld(path);
  // SQLite would replay an older archive's `-wal` into the new one.
  removeSidecars(path);
  rename(temporary, path);
  job.aftermath = 'changed';
  syncFolder(dirname(path));
}

/** Only the lock tells on every system. Taking it also folds in the `-wal`, so a failed rename loses none of its rows. */
function refuseIfHeld(path: string): void {
  try {
    editArchive(path, () => undefined);
  } catch (error) {
    // A file that cannot be edited for any other reason can still be replaced.
    if (!(error instanceof CambiumError) || isKind(error, 'in-use')) throw error;
  }
}

export function obstacleTo(target: Target): CambiumError | undefined {
  return output.fileObstacle(target) ?? output.spaceObstacle(dirname(resolve(target.output)), target.bytes);
}
