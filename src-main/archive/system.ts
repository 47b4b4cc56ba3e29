// What differs between Linux, macOS and Windows. No other module asks which one this is.

import { spawnSync } from 'node:child_process';
import { accessSync, closeSync, constants, copyFileSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { platform } from 'node:os';
import { toNamespacedPath } from 'node:path';
import { attempt } from '../common/errors.ts';
import { codeOf } from './failures.ts';

interface System {
  isMac: boolean;
  shell: 'posix' | 'powershell';
  /** Whether the shell turns `*.dendro` into names. */
  expandsWildcards: boolean;
  /** The keys that end a terminal's input. */
  endOfInput: string;
  /** Whether a file's mode says who has access to it. */
  hasFileModes: boolean;
  /** Whether a file that is open can be neither renamed, replaced nor removed. */
  pinsOpenFiles: boolean;
  /** Whether a program has the WAL database at `path` open, or null if that cannot be seen. It changes no file. */
  isHeld: (path: string) => boolean | null;
  /** Whether `isHeld` counts this process too. */
  seesItself: boolean;
  /** Whether a newer dendro holds the lock file, where SQLite's own lock on it would not say so. */
  isFlocked: (file: string) => boolean;
  /** Takes that lock, where SQLite's does not include it. It lasts until the descriptor is closed. */
  flock?: (descriptor: number) => 'held' | 'taken' | 'unavailable';
  isWritable: (path: string) => boolean;
  /** Keeps the locks that this process has on `from`. */
  copyLocked: (from: string, to: string) => void;
  sqlitePath: (path: string) => string;
}

/** The byte at which every connection to a WAL database holds a lock, for as long as it is open. */
const LOCK_BYTE = 0x40000000 + 2;

/** Node has no name for these flags of `open`, but passes them on. */
const MACOS_O_EXLOCK = 0x20;
const WINDOWS_NO_SHARING = 0x10000000;

/** Windows's limit of 260, less room for a companion file's ending. */
const LONGEST_PLAIN_PATH = 240;

/** The code of the error, or '' if the file opens and can be used. */
function tryOpening(path: string, flags: number, use?: (descriptor: number) => unknown): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, flags);
    use?.(descriptor);
    return '';
  } catch (error) {
    return codeOf(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** It succeeds only where nobody has the file, and is over at once. SQLite tries again if it meets that moment. */
function isRefusedAlone(path: string, flags: number, refusal: string): boolean | null {
  const code = tryOpening(path, constants.O_RDONLY | flags);
  return code === refusal || (code === '' || code === 'ENOENT' ? false : null);
}

/** Other processes' locks on a file, except those of other containers. */
function listedLocks(path: string): { kind?: string; start: number; end: number }[] | undefined {
  const ino = String(statSync(path, { bigint: true, throwIfNoEntry: false })?.ino);
  return attempt(() => readFileSync('/proc/locks', 'latin1'))
    ?.matchAll(/^\d+: (\w+) .* (-?\d+) \w+:\w+:(\d+) (\d+) (\d+|EOF)$/gm)
    .filter(([, , pid, inode]) => inode === ino && Number(pid) !== process.pid)
    .map(([, kind, , , start, end]) => ({ kind, start: Number(start), end: Number(end) }))
    .toArray();
}

const posix = {
  shell: 'posix',
  expandsWildcards: true,
  endOfInput: 'Ctrl-D',
  hasFileModes: true,
  pinsOpenFiles: false,
  isWritable: (path) => attempt(() => (accessSync(path, constants.W_OK), true)) ?? false,
  copyLocked(from, to) {
    const { status, stderr, error } = spawnSync('cp', [from, to], { encoding: 'utf8' });
    if (status !== 0) throw error ?? Object.assign(new Error(stderr.trim()), { code: 'EIO' });
  },
  sqlitePath: (path) => path,
} satisfies Partial<System>;

const linux: System = {
  ...posix,
  isMac: false,
  isHeld: (path) => listedLocks(path)?.some(({ start, end }) => start <= LOCK_BYTE && end >= LOCK_BYTE) ?? null,
  seesItself: false,
  isFlocked: (file) => listedLocks(file)?.some(({ kind }) => kind === 'FLOCK') ?? false,
  flock(descriptor) {
    // Node has no call for it. The lock belongs to the descriptor, and so outlives the program.
    const { status } = spawnSync('flock', ['-xn', '3'], { stdio: ['ignore', 'ignore', 'ignore', descriptor] });
    return status === 0 ? 'held' : status === 1 ? 'taken' : 'unavailable';
  },
};

/** Here a `flock` and SQLite's locks exclude each other. */
const macOS: System = {
  ...posix,
  isMac: true,
  // An open that is refused makes no descriptor, and one that succeeds found no lock, so neither drops any.
  isHeld: (path) => isRefusedAlone(path, MACOS_O_EXLOCK | constants.O_NONBLOCK, 'EAGAIN'),
  seesItself: true,
  isFlocked: () => false,
};

/** Here a lock belongs to its handle, so closing another drops none. */
const windows: System = {
  isMac: false,
  shell: 'powershell',
  expandsWildcards: false,
  endOfInput: 'Ctrl-Z, then Enter,',
  hasFileModes: false,
  pinsOpenFiles: true,
  // The `-wal`, since a preview or an immutable reader opens the archive alone.
  isHeld: (path) => isRefusedAlone(`${path}-wal`, WINDOWS_NO_SHARING, 'EBUSY'),
  seesItself: true,
  // Its lock forbids reading too, which SQLite would report as a fault of the disk.
  isFlocked: (file) => tryOpening(file, constants.O_RDONLY, (open) => readSync(open, Buffer.alloc(1))) === 'EBUSY',
  // `access` ignores access control lists and a share's permissions. Opening obeys them, and works on a folder too.
  isWritable: (path) => ['', 'EBUSY'].includes(tryOpening(path, constants.O_WRONLY)),
  copyLocked: (from, to) => copyFileSync(from, to),
  // Node does this for its own calls.
  sqlitePath: (path) => (path.length > LONGEST_PLAIN_PATH ? toNamespacedPath(path) : path),
};

export const system = platform() === 'win32' ? windows : platform() === 'darwin' ? macOS : linux;
