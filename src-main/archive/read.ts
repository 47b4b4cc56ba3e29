// Reading without leaving a trace. docs/safety.md gives the reason for each route.

import { chmodSync, copyFileSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { attempt, CambiumError } from '../common/errors.ts';
import { Connection, type Mode } from './connection.ts';
import { freeBytes, identityOf, isEditable, remove } from './disk.ts';
import { explaining } from './failures.ts';
import { locate } from './identify.ts';
import { hasShm, hasWal, isOpenElsewhere, revisionOf, walBytes } from './sidecars.ts';
import { Snapshot } from './snapshot.ts';

export type Question<Answer> = (snapshot: Snapshot) => Answer | Promise<Answer>;

/** Room for the `-shm` that a plain reader creates. */
const SHM_BYTES = 64 * 1024;

/** Answers a question from one snapshot, whatever other programs write meanwhile. */
export async function readArchive<Answer>(
  file: string,
  question: Question<Answer>,
  waitMilliseconds?: number,
): Promise<Answer> {
  const path = locate(file);
  const mayCreateSidecars = isEditable(path) && freeBytes(dirname(path)) >= SHM_BYTES;
  const isShared = mayCreateSidecars || (hasWal(path) && hasShm(path));
  return isShared ? readShared(path, file, question, waitMilliseconds) : readUnlocked(path, file, question);
}

/** As `readArchive`, with a snapshot of each file. */
export function readArchives<Answer>(
  files: readonly string[],
  question: (snapshots: Snapshot[]) => Answer | Promise<Answer>,
  read = readArchive<Answer>,
): Promise<Answer> {
  for (const [first, second] of Map.groupBy(files, (file) => identityOf(locate(file))).values()) {
    if (first === undefined || second === undefined) continue;
    const names = first === second ? `${first} is given twice` : `${first} and ${second} are the same file`;
    throw new CambiumError('conflict', `${names}. Name it once.`);
  }
  const openFrom = async (open: Snapshot[]): Promise<Answer> => {
    const file = files[open.length];
    return file === undefined ? question(open) : read(file, (snapshot) => openFrom([...open, snapshot]));
  };
  return openFrom([]);
}

/** Answers from the main file alone, as if the `-wal` had been lost. */
export function readWithoutWal<Answer>(file: string, question: Question<Answer>): Promise<Answer> {
  const path = locate(file);
  return ask(new Connection(path, file, 'immutable'), path, question);
}

/** Has SQLite remove the empty companion files that reading created. Call it once this process's last reader has closed. */
export function removeEmptySidecars(path: string): void {
  if ((hasWal(path) || hasShm(path)) && walBytes(path) === 0) closeLast(path, () => walBytes(path) === 0);
}

/** For work on archives that its call holds no lock on. Removes the companion files that reading them creates. */
export async function leavingNoSidecars<Value>(files: readonly string[], work: () => Promise<Value>): Promise<Value> {
  // Empty ones that were there before are someone else's. A `-wal` that has been folded in is nobody's.
  const own = files.filter((file) => !hasWal(file) || walBytes(file) > 0);
  try {
    return await work();
  } finally {
    for (const file of own) attempt(() => removeEmptySidecars(locate(file)));
  }
}

async function ask<Answer>(
  db: Connection,
  path: string,
  question: Question<Answer>,
  confirm?: Snapshot['confirm'],
): Promise<Answer> {
  try {
    db.exec('PRAGMA trusted_schema = OFF; BEGIN');
    const snapshot = new Snapshot(db, path, { confirm });
    db.shrinkCache();
    return await question(snapshot);
  } finally {
    db.close();
  }
}

/** A recorder that closes while a reader is open has to skip its last checkpoint, so the reader makes it up. */
async function readShared<Answer>(
  path: string,
  file: string,
  question: Question<Answer>,
  waitMilliseconds?: number,
): Promise<Answer> {
  // A recorder marks its sources as finished a moment before it closes.
  const hadWriter = walBytes(path) > 0 && isOpenElsewhere(path) === true;
  const recorder = { hasFinished: false };
  try {
    return await ask(new Connection(path, file, 'read', waitMilliseconds), path, async (snapshot) => {
      const wasRecording = hadWriter || !snapshot.isFinished();
      try {
        return await question(snapshot);
      } finally {
        recorder.hasFinished = wasRecording && snapshot.hasSinceFinished();
      }
    });
  } finally {
    if (recorder.hasFinished) closeLast(path, () => true);
  }
}

/** The last read-write connection to close checkpoints the archive and removes its companion files. */
function closeLast(path: string, mayCheckpoint: () => boolean): void {
  const connections: Connection[] = [];
  const open = (mode: Mode): void => {
    const db = new Connection(path, path, mode, 0);
    connections.push(db);
    db.pragma('query_only = 1');
    db.pragma('application_id');
  };
  try {
    if (isEditable(path)) open('write');
    // A read-only connection that outlives the other one prevents its checkpoint.
    if (!mayCheckpoint()) open('read');
  } catch (error) {
    // Someone else has the archive, and its companion files are now theirs to remove.
    if (!(error instanceof CambiumError)) throw error;
  } finally {
    for (const db of connections) db.close();
  }
}

/** Without a lock, a writer can change pages under the reader. Neither an answer nor an error can be trusted then. */
async function readUnlocked<Answer>(path: string, file: string, question: Question<Answer>): Promise<Answer> {
  let unconfirmed: string | undefined = revisionOf(path);
  const confirm: Snapshot['confirm'] = (time) => {
    if (unconfirmed !== undefined && revisionOf(path) !== unconfirmed) {
      throw new CambiumError('changed', `${basename(file)} changed while it was being read. Try again.`);
    }
    if (time === 'last') unconfirmed = undefined;
  };
  try {
    if (walBytes(path) === 0) return await ask(new Connection(path, file, 'immutable'), path, question, confirm);
    return await withPrivateCopy(path, (copy) => {
      confirm('last');
      return ask(new Connection(copy, file, 'read'), path, question);
    });
  } finally {
    confirm('last');
  }
}

async function withPrivateCopy<Answer>(path: string, read: (copy: string) => Promise<Answer>): Promise<Answer> {
  const folder = explaining(tmpdir(), () => mkdtempSync(join(tmpdir(), 'cambium-')));
  const copy = join(folder, 'archive');
  try {
    for (const suffix of ['', '-wal']) {
      explaining(`a temporary copy of ${basename(path)}${suffix}`, () => {
        copyFileSync(path + suffix, copy + suffix);
        chmodSync(copy + suffix, 0o600);
      });
    }
    return await read(copy);
  } finally {
    remove(folder, { recursive: true });
  }
}
