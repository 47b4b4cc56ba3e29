// A new archive is built under a temporary name beside its target, checked, synced, and only then renamed.

import { renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { switchToWal } from '../../archive/edit.ts';
import { explaining, inUseMessage } from '../../archive/failures.ts';
import { readWithoutWal } from '../../archive/read.ts';
import { isOpenElsewhere, SIDECAR_SUFFIXES, walBytes } from '../../archive/sidecars.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError, type Failure } from '../../common/errors.ts';
import type { Plan } from '../../contract/reports.ts';
import { rowsIn } from '../../contract/totals.ts';
import { check } from './in-place.ts';
import type { Job } from './job.ts';
import * as output from './output.ts';
import { asBlocked } from './reporting.ts';

export interface Target {
  output: string;
  force?: boolean;
  inputs: readonly Pick<Snapshot, 'path'>[];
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

export function outputReadiness(target: Target): { space: Plan['space']; blocked: Failure | null } {
  const available = output.spaceIn(dirname(resolve(target.output)));
  return { space: { needed: target.bytes, available }, blocked: asBlocked(obstacleTo(target)) };
}

/** `build` writes the archive at the path that it is given. */
export async function publishArchive(
  target: Target,
  job: Job,
  build: (temporary: string) => Promise<unknown>,
  { mayBeDamaged = false } = {},
): Promise<Published> {
  const obstacle = obstacleTo(target);
  if (obstacle) throw obstacle;

  const path = resolve(target.output);
  const temporary = output.temporaryIn(dirname(path));
  try {
    await build(temporary);
    job.step('Checking the new archive');
    const problems = await readWithoutWal(temporary, (built) => {
      const rows = rowsIn(built.sources().flatMap(({ id }) => built.streams(id)));
      check(rows === target.rows, `the new archive has ${rows} rows instead of ${target.rows}`);
      return built.structuralProblems();
    });
    check(mayBeDamaged || problems.length === 0, `the new archive is not sound (${problems.join('; ')})`);
    switchToWal(temporary, target.output);

    return explaining(target.output, () => {
      output.syncFile(temporary);
      job.step('Saving');
      // Building takes time, in which someone may have taken the name.
      const latecomer = occupantObstacle(target);
      if (latecomer) throw latecomer;
      // SQLite would replay an older archive's `-wal` into the new one.
      removeSidecars(path);
      renameSync(temporary, path);
      output.syncFolder(dirname(path));
      const checks = [
        'The new archive holds every row',
        ...(problems.length === 0 ? ['It passes its integrity check'] : []),
      ];
      return { bytes: statSync(path).size, problems, checks };
    });
  } finally {
    rmSync(temporary, { force: true });
    removeSidecars(temporary);
  }
}

function obstacleTo(target: Target): CambiumError | undefined {
  const folder = dirname(resolve(target.output));
  const inputs = target.inputs.map(({ path }) => path);
  return (
    output.folderObstacle(folder) ??
    output.inputObstacle(target.output, inputs) ??
    occupantObstacle(target) ??
    output.spaceObstacle(folder, target.bytes)
  );
}

function occupantObstacle({ output: path, force }: Target): CambiumError | undefined {
  if (output.isFolder(path) || /[\\/]$/.test(path))
    return new CambiumError('usage', `${path} is a folder. Name a file.`);
  if (!output.exists(path)) {
    return force || walBytes(path) === 0
      ? undefined
      : output.outputExists(`${path}-wal holds rows of an earlier archive`);
  }
  if (!force) return output.outputExists(`${path} already exists`);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() === false) return new CambiumError('usage', `${path} is a pipe or a device. Name a file.`);
  return stats && isOpenElsewhere(path) ? new CambiumError('in-use', inUseMessage(basename(path))) : undefined;
}

function removeSidecars(path: string): void {
  for (const suffix of SIDECAR_SUFFIXES) rmSync(path + suffix, { force: true });
}
