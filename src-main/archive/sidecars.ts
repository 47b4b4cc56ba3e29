// SQLite's companion files, `-wal` and `-shm`. Every path here is an archive's real path.

import { existsSync, rmSync, statSync } from 'node:fs';
import { identityOf } from './disk.ts';
import { explaining } from './failures.ts';
import { OwnUse } from './own-use.ts';
import { RawFile } from './pages/raw-file.ts';
import { readWal, type WalContents } from './pages/wal-file.ts';
import { system } from './system.ts';

/** The path of an archive that is held in memory. No file has it. */
export const IN_MEMORY = '';

export const SIDECAR_SUFFIXES = ['-wal', '-shm', '-journal'];

const walOf = (path: string): string => (path === IN_MEMORY ? IN_MEMORY : `${path}-wal`);

export const hasWal = (path: string): boolean => existsSync(walOf(path));
export const hasShm = (path: string): boolean => existsSync(`${path}-shm`);
export const walBytes = (path: string): number =>
  explaining(path, () => statSync(walOf(path), { throwIfNoEntry: false })?.size ?? 0);

/** SQLite holds no lock on the `-wal` itself, so closing this drops none. */
export const openWal = (path: string): RawFile | undefined =>
  walBytes(path) > 0 ? new RawFile(walOf(path)) : undefined;

/** Undefined where there is none, or another program is still writing it. */
export function inspectWal(path: string): WalContents | undefined {
  // The system's list of locks grows with each archive that a job has open, so it is read only if need be.
  if (walBytes(path) === 0) return undefined;
  const [revision, isOpen] = [revisionOf(path), isOpenElsewhere(path)];
  using wal = isOpen ? undefined : openWal(path);
  const contents = wal && readWal(wal);
  return isOpen === null && revisionOf(path) !== revision ? undefined : contents;
}

/** Only for a path that no longer names an archive. Beside one, only SQLite may remove them. */
export function removeSidecars(path: string): void {
  for (const suffix of SIDECAR_SUFFIXES) rmSync(path + suffix, { force: true });
}

/** Differs after any write. An empty `-wal` counts as none, since merely reading creates one. */
export function revisionOf(path: string): string {
  const stamps = [path, walOf(path)].map((file) => {
    const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
    return stats?.size ? `${stats.ino}:${stats.size}:${stats.mtimeNs}` : '';
  });
  return stamps.join('/');
}

/**
 * Whether another process has the archive open, or null if that cannot be seen. Trying SQLite's lock would tell too, but
 * would also fold a crashed archive's `-wal` into it.
 */
export function isOpenElsewhere(path: string): boolean | null {
  if (!hasWal(path)) return false;
  using use = beginUse(path);
  if (!use) return system.isHeld(path);
  return use.hasAnswer('held') || (use.hasAnswer(freeNow(path)) ? false : null);
}

/** Lets `isOpenElsewhere` tell this process from others. It must outlast the connection that it stands for. */
export function beginUse(path: string): OwnUse | undefined {
  const identity = system.seesItself ? identityOf(path) : undefined;
  if (identity === undefined) return undefined;
  return new OwnUse(identity, (isAlone) => {
    const [free, isHeld] = [freeNow(path), hasWal(path) && system.isHeld(path)];
    // This counts at any time, or a thread that died in its use would fix the answer for good.
    if (isHeld === false) return free;
    return isAlone ? (isHeld ? 'held' : 'unknown') : undefined;
  });
}

/** A write ends this answer, since a recorder may have started. */
const freeNow = (path: string): string => `free at ${revisionOf(path)}`;
