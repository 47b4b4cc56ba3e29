// What is kept between runs over a folder, in the user's data folder. Losing it costs only time.

import { hash } from 'node:crypto';
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { rename } from '../../archive/disk.ts';
import { home } from '../../archive/user-folders.ts';
import { attempt } from '../../common/errors.ts';
import { VERSION } from '../../common/version.ts';
import type { ArchiveSummary, LastMaintenance } from '../../contract/maintenance.ts';

/** What verifying an archive found, and which steps it no longer needs. */
export interface ArchiveState {
  damage: string | undefined;
  hasUnanchoredRows: boolean;
  isSealed?: true;
  isCompacted?: true;
  /** The operation that was last found to have work here, which a signature kept it from doing. */
  refusedStep?: string;
  /** It has nothing left to thin to this step before this time. */
  thinned?: { every: bigint; time: bigint };
}

/** It holds for as long as the archive has the summary's revision. */
export interface CachedArchive {
  summary: ArchiveSummary;
  state: ArchiveState;
}

interface FolderState {
  /** By real path. */
  archives: Map<string, CachedArchive>;
  lastRun: LastMaintenance;
}

export const STATE_FOLDER = join(home, 'maintained');

const pathOf = (folder: string, part: keyof FolderState): string =>
  join(STATE_FOLDER, `${hash('sha1', `${VERSION} ${realpathSync(folder)}`)}.${part}`);

export const loadState = <Part extends keyof FolderState>(folder: string, part: Part): FolderState[Part] | undefined =>
  attempt(() => deserialize(readFileSync(pathOf(folder, part))) as FolderState[Part]);

/** A full disk is a reason to run, so it must not make a run fail. */
export function saveState<Part extends keyof FolderState>(folder: string, part: Part, value: FolderState[Part]): void {
  attempt(() => {
    const path = pathOf(folder, part);
    writeFileSync(`${path}.new`, serialize(value));
    rename(`${path}.new`, path);
  });
}
