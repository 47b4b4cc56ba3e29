// Says what changed between two files, two sources or two ranges.

import { formatDuration } from '../../common/duration.ts';
import { counted, formatCount, listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { type Change, type Comparison, lengthOf, type Side } from '../../contract/comparison.ts';
import { judge, type Verdict } from '../../metrics/comparison/judge.ts';
import { BLOCKS, measureAll } from '../../metrics/comparison/measure.ts';
import type { ArchiveReader } from '../archive-reader.ts';
import { matchedLabels } from './matching.ts';
import { eachOf, type OpenSide, openSides, type Pair } from './sides.ts';

const MOST_SLOTS_PER_BLOCK = 6;
/** Lengths and intervals count as the same within this factor. */
const ALIKE = 1.1;

/** A slot with no sample would leave a hole in a chart. */
export const slotsPerBlock = ({ samples }: OpenSide, most: number): number =>
  Math.max(1, Math.min(most, Math.floor((0.95 * samples) / BLOCKS)));

export function compare(archives: Pair<ArchiveReader>, request: Request<'compare'>): Comparison {
  const open = openSides(archives, request);
  const labelsOf = matchedLabels(open, request);
  const measured = eachOf(open, (each) =>
    measureAll(each.streams, each.side, {
      groupsOf: (series) => [labelsOf(series)],
      slotsPerBlock: slotsPerBlock(each, MOST_SLOTS_PER_BLOCK),
    }),
  );
  const sides = eachOf(open, ({ side }) => side);
  const verdict = judge(...measured, !sides.some(({ isTooShort }) => isTooShort));
  const shown = (change: Change): Change => (request.trends ? change : { ...change, trends: undefined });
  const lacking = open.map(({ archive, side }) => archive.lacking(side));
  return {
    ...{
      sides,
      headline: headlineOf(sides, verdict),
      remarks: [...machineRemarks(open), ...remarksOn(sides, verdict)],
    },
    ...{ ...verdict, changes: verdict.changes.map(shown), withinNoise: verdict.withinNoise.map(shown) },
    ...{ leftOut: lacking.flatMap(({ leftOut }) => leftOut), holes: lacking.flatMap(({ holes }) => holes), uncut: [] },
  };
}

function headlineOf(sides: Pair<Side>, { compared, changes }: Verdict): string {
  const short = sides.filter(({ isTooShort }) => isTooShort).map((side) => `"${side.name}" (${lengthOf(side)})`);
  if (short.length > 0)
    return `${listed(short)} ${short.length > 1 ? 'are' : 'is'} too short to judge: a side needs ${BLOCKS} samples.`;
  if (compared === 0) return 'The two sides have no measure in common.';
  const some = changes.length > 0 ? formatCount(changes.length) : 'None';
  return `${some} of ${counted(compared, 'measure')} changed by more than ${changes.length > 1 ? 'their' : 'its'} noise.`;
}

function machineRemarks(open: Pair<OpenSide>): string[] {
  if (open[0].sources.every((source) => open[1].sources.includes(source))) return [];
  const machines = eachOf(open, ({ streams }) =>
    [...Map.groupBy(streams, ({ reader }) => reader.source)].flatMap(([{ metadata }, [stream]]) => [
      ...(stream?.reader.encoder?.machineIn?.(metadata) ?? []),
    ]),
  );
  const facts = [...new Set(machines[0].map(([title]) => title))].flatMap((title) => {
    const [a, b] = eachOf(machines, (own) =>
      listed([...new Set(own.flatMap(([key, value]) => (key === title ? value : [])))].sort()),
    );
    return b === '' ? [] : { title: title.toLowerCase(), a, b };
  });
  const same = facts.filter(({ a, b }) => a === b).map(({ title }) => title);
  return [
    ...facts.filter(({ a, b }) => a !== b).map(({ title, a, b }) => `The ${title} differs: ${a} against ${b}.`),
    ...(same.length > 0 ? [`Same ${listed(same)}.`] : []),
  ];
}

function remarksOn([a, b]: Pair<Side>, { onlyA, onlyB }: Verdict): string[] {
  const differ = (x: bigint, y: bigint): boolean => Math.max(Number(x) / Number(y), Number(y) / Number(x)) > ALIKE;
  const only = [
    { side: a, own: onlyA },
    { side: b, own: onlyB },
  ].flatMap(({ side, own }) => (own.length > 0 ? `${formatCount(own.length)} only in "${side.name}"` : []));
  return [
    differ(a.to - a.from, b.to - b.from) ? `The length differs: ${lengthOf(a)} against ${lengthOf(b)}.` : [],
    differ(a.interval, b.interval)
      ? `The sampling interval differs: ${formatDuration(a.interval)} against ${formatDuration(b.interval)}.`
      : [],
    only.length > 0 ? `Not compared: ${listed(only)}.` : [],
  ].flat();
}
