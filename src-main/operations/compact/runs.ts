// Which neighbouring segments to merge. It decides from the catalog, and opens a segment only to see whether it fits.

import type { SegmentInfo } from '../../contract/catalog.ts';
import { totalRows } from '../support/reporting.ts';

interface Target {
  rows: number;
  bytes: number;
  /** Whether the newest run is merged whole, even where that rewrites much to gain little. */
  isFull: boolean;
}

/** Follows one run as it grows. It is given its first segment too. */
export interface Fit<Segment> {
  /** Takes the segment into the run, or says why it cannot be. `full` is for a run that has simply grown large enough. */
  offer(segment: Segment): string | undefined;
}

export const FULL = 'full';

export interface Runs<Segment> {
  /** Each has at least two. */
  merges: Segment[][];
  /** Where something other than the target ended a run. */
  stops: { segment: Segment; reason: string }[];
  /** Those left alone only so that repeated runs rewrite little. */
  spared: Segment[];
}

export function findRuns<Segment extends Pick<SegmentInfo, 'rows' | 'bytes'>>(
  segments: readonly Segment[],
  target: Target,
  newFit: () => Fit<Segment>,
): Runs<Segment> {
  const runs: Runs<Segment> = { merges: [], stops: [], spared: [] };
  for (let start = 0; start < segments.length;) {
    const run: Segment[] = [];
    const fit = newFit();
    for (let rows = 0, bytes = 0, segment = segments[start]; segment; segment = segments[start + run.length]) {
      [rows, bytes] = [rows + segment.rows, bytes + segment.bytes];
      if (rows > target.rows || bytes > target.bytes) break;
      const reason = fit.offer(segment);
      if (reason !== undefined && reason !== FULL && runs.stops.at(-1)?.segment !== segment)
        runs.stops.push({ segment, reason });
      if (reason !== undefined) break;
      run.push(segment);
    }
    start += Math.max(run.length, 1);
    const spared = start === segments.length && !target.isFull ? run.splice(0, tiersIn(run)) : [];
    if (spared.length > 0) runs.spared = spared;
    if (run.length > 1) runs.merges.push(run);
  }
  return runs;
}

/**
 * The newest run will grow. A segment that outweighs all after it waits until they catch up, as the digits of a binary
 * counter do, so a row is rewritten only once each time its segment doubles.
 */
function tiersIn(run: readonly { rows: number }[]): number {
  let rest = totalRows(run);
  for (const [index, { rows }] of run.entries()) {
    rest -= rows;
    if (rows <= rest) return index;
  }
  return run.length - 1;
}
