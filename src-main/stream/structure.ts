// Damage below the rows: to SQLite's own pages, indexes and `-wal`.

import { LRUCache } from 'lru-cache';
import { damaged } from '../archive/failures.ts';
import { inspectWal, isOpenElsewhere } from '../archive/sidecars.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { walFault } from '../archive/wal-faults.ts';
import { CambiumError, clauseOf, isKind } from '../common/errors.ts';
import type { Hole } from '../contract/catalog.ts';
import { wholeHole } from '../contract/holes.ts';

const UNLISTED = 'its indexes do not lead to every record';

/** Each as a clause. With any of these, only a salvage can be trusted to find every row. */
export function structuralFaults({ integrity }: Snapshot, depth: 'quick' | 'full'): string[] {
  const problems = integrity.pageProblems(depth);
  if (problems.length > 0) return problems;
  try {
    const mistyped = integrity.mistypedTables().map((table) => `the ${table} table has a value of the wrong type`);
    return mistyped.length > 0 || integrity.isEverythingListed() ? mistyped : [UNLISTED];
  } catch (error) {
    if (isKind(error, 'damaged')) return [clauseOf(error)];
    throw error;
  }
}

/**
 * Why reading may miss rows without an error. A job that copies must ask, since people then delete the original. A
 * `forgiving` caller has already reported the pages that cannot be read.
 */
export function hiddenRecords(snapshot: Snapshot, forgiving = false): CambiumError | undefined {
  const { integrity, file } = snapshot;
  if (!integrity.isEverythingListed(forgiving)) return damaged(file, UNLISTED);
  const ids = new Set(snapshot.sources().map(({ id }) => id));
  return integrity.streamKeys().every(({ sourceId }) => ids.has(sourceId))
    ? walFault(snapshot)
    : damaged(file, 'some rows have no source');
}

export const TORN = 'The last write in the -wal is cut off or damaged';

const recentHoles = new LRUCache<string, Hole[]>({ max: 8 });

/** What a reader may be missing without meeting it, from any stream and time. */
export function unplacedHoles(snapshot: Snapshot): Hole[] {
  // Counting every record would cost more than a question does, each time that the recorder writes.
  if (isOpenElsewhere(snapshot.path)) return [];
  const forgiving = snapshot instanceof TolerantSnapshot && snapshot.holes.some(({ stream }) => stream !== null);
  const key = `${snapshot.revision} ${forgiving}`;
  const known = recentHoles.get(key);
  if (known) return known;
  const hidden = hiddenRecords(snapshot, forgiving);
  const detail = hidden ? clauseOf(hidden) : inspectWal(snapshot.path)?.ending === 'torn' ? TORN : undefined;
  const holes = detail === undefined ? [] : [wholeHole(detail)];
  recentHoles.set(key, holes);
  return holes;
}

/** As `unplacedHoles`, for a follower. A write that was never finished is no loss to one. */
export const lostCommits = (snapshot: Snapshot): string[] =>
  unplacedHoles(snapshot).flatMap(({ detail }) => (detail === TORN ? [] : detail));
