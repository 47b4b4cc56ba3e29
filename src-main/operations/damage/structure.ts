// Damage below the rows: to SQLite's own pages, indexes and `-wal`.

import { basename } from 'node:path';
import type { Snapshot } from '../../archive/snapshot.ts';
import { walFault } from '../../archive/wal-faults.ts';
import { CambiumError, clauseOf, isKind } from '../../common/errors.ts';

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
  const damaged = (detail: string): CambiumError =>
    new CambiumError('damaged', `${basename(file)} is damaged: ${detail}.`);
  if (!integrity.isEverythingListed(forgiving)) return damaged(UNLISTED);
  const ids = new Set(snapshot.sources().map(({ id }) => id));
  return integrity.streamKeys().every(({ sourceId }) => ids.has(sourceId))
    ? walFault(snapshot)
    : damaged('some rows have no source');
}
