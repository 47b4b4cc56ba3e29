// What runs over a folder remember, in the user's data folder. Losing it costs only time.

import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { rename } from '../../archive/disk.ts';
import { type Lock, takeLock } from '../../archive/lock.ts';
import { home } from '../../archive/user-folders.ts';
import { attempt, isKind } from '../../common/errors.ts';
import { VERSION } from '../../common/version.ts';
import type { ArchiveSummary, LastMaintenance } from '../../contract/maintenance.ts';
import type { Job } from '../support/job.ts';

/** An archive that was found sound, and needs no sealing or compacting, for as long as it has its summary's revision. */
export interface Settled {
  summary: ArchiveSummary;
  /** It has nothing left to thin to this step before this time. */
  thinned?: { every: bigint; time: bigint };
}

const FOLDER = join(home, 'maintained');
const WAIT_MILLISECONDS = 200;

const pathOf = (folder: string, part: 'settled' | 'last'): string =>
  join(FOLDER, `${hash('sha1', `${VERSION} ${realpathSync(folder)}`)}.${part}`);

const read = (folder: string, part: 'settled' | 'last'): unknown =>
  attempt((): unknown => deserialize(readFileSync(pathOf(folder, part))));

/** By real path. */
export const settledIn = (folder: string): Map<string, Settled> =>
  (read(folder, 'settled') as Map<string, Settled> | undefined) ?? new Map<string, Settled>();

export const lastMaintenanceOf = (folder: string): LastMaintenance | null =>
  (read(folder, 'last') as LastMaintenance | undefined) ?? null;

/** A full disk is a reason to run, so it must not make a run fail. */
export function remember(folder: string, parts: { settled: Map<string, Settled>; last: LastMaintenance }): void {
  for (const part of ['settled', 'last'] as const)
    attempt(() => {
      const path = pathOf(folder, part);
      writeFileSync(`${path}.new`, serialize(parts[part]));
      rename(`${path}.new`, path);
    });
}

/** One run at a time: another's work in progress would make a folder look larger than it is. */
export async function waitForTurn(job: Job): Promise<Lock | undefined> {
  if (attempt(() => mkdirSync(FOLDER, { recursive: true, mode: 0o700 }) ?? true) === undefined) return undefined;
  for (;;) {
    try {
      return takeLock(join(FOLDER, 'run'), 'run');
    } catch (error) {
      if (!isKind(error, 'in-use')) return undefined;
    }
    job.step('Waiting for another run to end');
    await setTimeout(WAIT_MILLISECONDS);
  }
}
