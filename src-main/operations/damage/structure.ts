// Damage below the rows: to SQLite's own pages, indexes and `-wal`.

import { basename } from 'node:path';
import { strandedCommits } from '../../archive/edit.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError, clauseOf, isKind } from '../../common/errors.ts';

const UNLISTED = 'its indexes do not lead to every record';

/** Each as a clause. With any of these, only a salvage can be trusted to find every row. */
export function structuralFaults({ integrity }: Snapshot, depth: 'quick' | 'full'): string[] {
  const problems = integrity.pageProblems(depth).map((problem) => `SQLite reports: ${problem}`);
  if (problems.length > 0) return problems;
  try {
    const mistyped = integrity.mistypedTables().map((table) => `the ${table} table has a value of the wrong type`);
    return mistyped.length > 0 || integrity.isEverythingListed() ? mistyped : [UNLISTED];
  } catch (error) {
    if (isKind(error, 'damaged')) return [clauseOf(error)];
    throw error;
  }
}

/** Why reading may miss rows without an error. A job that copies must ask, since people then delete the original. */
export function hiddenRecords({ integrity, file, path }: Snapshot): CambiumError | undefined {
  if (integrity.isEverythingListed()) return strandedCommits(path, file);
  return new CambiumError('damaged', `${basename(file)} is damaged: ${UNLISTED}.`);
}
