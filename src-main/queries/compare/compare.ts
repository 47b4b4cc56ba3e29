// Says what changed between two files, two sources or two ranges.

import type { Request } from '../../contract/calls.ts';
import type { Change, Comparison } from '../../contract/comparison.ts';
import { judge } from '../../metrics/comparison/judge.ts';
import { BLOCKS, measureAll, withOneMeasureEach, withOneUnitEach } from '../../metrics/comparison/measure.ts';
import type { ArchiveReader } from '../archive-reader.ts';
import { matchingOf } from './matching.ts';
import { headlineOf, remarksOn } from './remarks.ts';
import { eachOf, type OpenSide, openSides, type Pair } from './sides.ts';

const MOST_SLOTS_PER_BLOCK = 6;

/** A slot with no sample would leave a hole in a chart. */
export const slotsPerBlock = ({ samples }: OpenSide, most: number): number =>
  Math.max(1, Math.min(most, Math.floor((0.95 * samples) / BLOCKS)));

export function compare(archives: Pair<ArchiveReader>, request: Request<'compare'>): Comparison {
  const open = openSides(archives, request);
  const matching = matchingOf(open, request);
  const measured = eachOf(open, (each) =>
    measureAll(each.streams, each.side, {
      groupsOf: (series) => [matching.labelsOf(series)],
      slotsPerBlock: slotsPerBlock(each, MOST_SLOTS_PER_BLOCK),
    }),
  );
  const sides = eachOf(open, ({ side }) => side);
  const verdict = judge(
    ...withOneMeasureEach(...withOneUnitEach(...measured)),
    !sides.some(({ isTooShort }) => isTooShort),
  );
  const shown = (change: Change): Change => (request.trends ? change : { ...change, trends: undefined });
  const lacking = open.map(({ archive, side }) => archive.lacking(side));
  return {
    sides,
    headline: headlineOf(sides, verdict),
    remarks: remarksOn(open, matching, verdict),
    ...verdict,
    changes: verdict.changes.map(shown),
    withinNoise: verdict.withinNoise.map(shown),
    leftOut: lacking.flatMap(({ leftOut }) => leftOut),
    holes: lacking.flatMap(({ holes }) => holes),
    uncut: [],
  };
}
