// SQLite's companion files, `-wal` and `-shm`. Every path here is an archive's real path. Only SQLite removes them.

import { existsSync, readFileSync, statSync } from 'node:fs';

export const SIDECAR_SUFFIXES = ['-wal', '-shm', '-journal'];

/** The byte at which every connection to a WAL database holds a lock, for as long as it is open. */
const LOCK_BYTE = 0x40000000 + 2;

export const hasWal = (path: string): boolean => existsSync(`${path}-wal`);
export const hasShm = (path: string): boolean => existsSync(`${path}-shm`);
export const walBytes = (path: string): number => statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0;

/** Differs after any write. An empty `-wal` counts as none, since merely reading creates one. */
export function revisionOf(path: string): string {
  const stamps = [path, `${path}-wal`].map((file) => {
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
