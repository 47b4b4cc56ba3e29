// A new archive is built under a temporary name beside its target, checked, synced, and only then given its name.

import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { remove, temporaryIn } from '../../archive/disk.ts';
import { switchToWal } from '../../archive/edit.ts';
import { readWithoutWal } from '../../archive/read.ts';
import { removeSidecars } from '../../archive/sidecars.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import type { NewArchivePlan } from '../../contract/facts.ts';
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

export type Readiness = Pick<NewArchivePlan, 'space' | 'blocked' | 'permanent' | 'token'>;

export function outputReadiness(target: Target): Readiness {
  return {
    space: { needed: target.bytes, available: output.spaceIn(dirname(resolve(target.output))) },
    blocked: asBlocked(obstacleTo(target)),
    permanent: false,
    token: output.outputToken(target),
  };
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
    output.publishOutput(temporary, target, job);
    const checks = [
      'The new archive has as many rows as planned',
      ...(problems.length === 0 ? ['It passes its integrity check'] : []),
    ];
    return { bytes: size, problems, checks };
  } finally {
    remove(temporary);
    removeSidecars(temporary);
  }
}

export function obstacleTo(target: Target): CambiumError | undefined {
  return output.fileObstacle(target) ?? output.spaceObstacle(dirname(resolve(target.output)), target.bytes);
}
