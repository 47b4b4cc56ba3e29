// Two ways in which SQLite, without a word, makes the wrong archive out of a file and its `-wal`.

import { basename } from 'node:path';
import { CambiumError, ignoring, isCambiumError } from '../common/errors.ts';
import { counted } from '../common/words.ts';
import { Connection } from './connection.ts';
import { inspectWal, isOpenElsewhere, revisionOf, walBytes } from './sidecars.ts';
import { Snapshot } from './snapshot.ts';

/** SQLite would discard these at its first write. */
function strandedCommits(path: string, file: string): CambiumError | undefined {
  const commits = inspectWal(path)?.strandedCommits;
  if (!commits) return undefined;
  return new CambiumError(
    'damaged',
    `${basename(file)}-wal is damaged, and SQLite cannot reach ${counted(commits, 'later commit')} in it.`,
  );
}

/**
 * Nothing ties a `-wal` to its file, so one from an earlier moment, or from another archive, is applied all the same.
 * `withWal` is the outcome, and `path` the main file's.
 */
export function staleWal(withWal: Snapshot, path: string, file: string): CambiumError | undefined {
  if (walBytes(path) === 0 || isOpenElsewhere(path)) return undefined;
  // A crash during a checkpoint leaves a main file that makes no sense by itself.
  const isStale = ignoring(isCambiumError, () => {
    using db = new Connection(path, file, 'immutable');
    return isSetBack(new Snapshot(db, path), withWal);
  });
  if (!isStale) return undefined;
  return new CambiumError(
    'damaged',
    `${basename(file)}-wal is older than ${basename(file)}, or is another archive's, and hides its newest rows.`,
  );
}

function isSetBack(alone: Snapshot, withWal: Snapshot): boolean {
  const uuids = new Map(withWal.sources().map(({ id, uuid }) => [id, uuid]));
  const sources = alone.sources().filter(({ id }) => uuids.has(id));
  const ends = sources.flatMap(({ id }) => {
    const own = new Map(alone.streams(id).map(({ name, last }) => [name, last]));
    return withWal.streams(id).flatMap(({ name, last }) => (own.has(name) ? last < (own.get(name) ?? last) : []));
  });
  // A recovery that was cut short may have removed the end of a stream or two.
  const setBack = ends.filter(Boolean).length;
  return 2 * setBack > ends.length || sources.some(({ id, uuid }) => uuid !== null && uuid !== uuids.get(id));
}

const faults = new WeakMap<Snapshot, CambiumError | undefined>();

/** Either of them. */
export function walFault(snapshot: Snapshot): CambiumError | undefined {
  const { path, file } = snapshot;
  if (!faults.has(snapshot)) {
    const fault = strandedCommits(path, file) ?? staleWal(snapshot, path, file);
    // Where the system cannot tell that a recorder is running, files that change under the check do.
    const isBeingWritten = fault && isOpenElsewhere(path) === null && revisionOf(path) !== snapshot.revision;
    faults.set(snapshot, isBeingWritten ? undefined : fault);
  }
  return faults.get(snapshot);
}
