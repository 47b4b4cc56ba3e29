// SQLite's companion files, `-wal` and `-shm`. Every path here is an archive's real path.

import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { explaining } from './failures.ts';
import { RawFile } from './pages/raw-file.ts';
import { readWal, type WalContents } from './pages/wal-file.ts';

/** The path of an archive that is held in memory. No file has it. */
export const IN_MEMORY = '';

export const SIDECAR_SUFFIXES = ['-wal', '-shm', '-journal'];

/** The byte at which every connection to a WAL database holds a lock, for as long as it is open. */
const LOCK_BYTE = 0x40000000 + 2;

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
  using wal = walBytes(path) === 0 || isOpenElsewhere(path) ? undefined : openWal(path);
  return wal && readWal(wal);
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
 * Whether another process has the archive open, or null if that cannot be seen. Trying the lock would tell on every
 * system, but would also fold a crashed archive's `-wal` into it. Linux lists its locks, except other containers'.
 */
export function isOpenElsewhere(path: string): boolean | null {
  if (!hasWal(path)) return false;
  if (!existsSync('/proc/locks')) return null;
  const { ino } = statSync(path, { bigint: true });
  const locks = readFileSync('/proc/locks', 'latin1').matchAll(/ (-?\d+) \w+:\w+:(\d+) (\d+) (\d+)$/gm);
  return locks.some(
    ([, pid, inode, start, end]) =>
      inode === String(ino) && Number(pid) !== process.pid && Number(start) <= LOCK_BYTE && Number(end) >= LOCK_BYTE,
  );
}
