import { basename } from 'node:path';
import { CambiumError, type ErrorKind, messageOf } from '../common/errors.ts';

const shortened = (name: string): string => name.replace(/^(.{30}).{2,}(.{15})$/su, '$1…$2');

/** The system's words, from between its code and the call that failed. */
const withoutCode = (detail: string): string => /^E[A-Z]+: ([^,]+)/.exec(detail)?.[1] ?? detail;

/** Patterns over `CODE: message`, from SQLite or the system. The first that matches explains the error. */
const CAUSES: [RegExp, ErrorKind, (name: string, detail: string) => string][] = [
  [/^(ENOENT|ENOTDIR):/, 'not-found', (name) => `${name} does not exist.`],
  [
    /^(EACCES|EPERM|SQLITE_PERM|SQLITE_CANTOPEN)/,
    'no-access',
    (name) => `Access to ${name} was denied. Check its permissions, and its folder's.`,
  ],
  [/^ENAMETOOLONG:/, 'usage', (name) => `The name ${shortened(name)} is too long for this disk. Choose a shorter one.`],
  [/^(EROFS|SQLITE_READONLY)/, 'read-only', (name) => `${name} cannot be written where it is. Work on a copy.`],
  [
    /^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_SHMSIZE):/,
    'disk-full',
    (name) => `The disk that holds ${name} is full. Free some space, or use another disk.`,
  ],
  [/^EFBIG:/, 'disk-full', (name) => `${name} would be larger than this disk allows. Use another disk.`],
  [
    /^SQLITE_IOERR_WRITE:/,
    'io',
    (name) => `Writing to ${name} failed. The disk may be full, over a size limit, or faulty.`,
  ],
  [/^(EBUSY:|SQLITE_(BUSY|LOCKED))/, 'in-use', inUseMessage],
  [/^SQLITE_CONSTRAINT_FOREIGNKEY/, 'no-match', (name) => `${name} has no source with that id.`],
  [/^SQLITE_CONSTRAINT/, 'conflict', (name, detail) => `${name} refused the change: ${detail}.`],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'damaged', (name) => `${name} is damaged: some of its pages cannot be read.`],
  [/^SQLITE_(MISMATCH|ERROR)/, 'damaged', (name, detail) => `${name} is damaged: ${detail}.`],
  [/^SQLITE_(TOOBIG|NOMEM)/, 'limit', (name) => `${name} holds a value that is too large to read.`],
  [/^(E[A-Z]+:|SQLITE_)/, 'io', (name, detail) => `${name} could not be read or written: ${withoutCode(detail)}.`],
];

export function inUseMessage(name: string): string {
  return `${name} is in use: another program has it open. Close it there, or work on a copy.`;
}

export function damaged(file: string, detail: string): CambiumError {
  return new CambiumError('damaged', `${basename(file)} is damaged: ${detail}.`);
}

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : '';
}

/** Whether trying again may work. It takes SQLite's error, or one that `explain` made from it. */
export function isRetryable(error: unknown): boolean {
  const code = codeOf(error instanceof CambiumError ? error.cause : error);
  return /^SQLITE_(BUSY|LOCKED|FULL|IOERR|NOMEM|INTERRUPT|SCHEMA)/.test(code);
}

/** Puts an error from SQLite or the file system into words about `path`. Any other error is returned as it is. */
export function explain(error: unknown, path: string): unknown {
  const cause = CAUSES.find(([pattern]) => pattern.test(`${codeOf(error)}: ${messageOf(error)}`));
  if (!cause) return error;
  const [, kind, say] = cause;
  return new CambiumError(kind, say(kind === 'not-found' ? path : basename(path), messageOf(error)), { cause: error });
}

export function explaining<Value>(path: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw explain(error, path);
  }
}
