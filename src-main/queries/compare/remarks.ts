// Puts a comparison into sentences: its result, and whatever makes its sides less than alike.

import { formatDuration } from '../../common/duration.ts';
import { earlier, later } from '../../common/span.ts';
import { counted, formatCount, listed } from '../../common/words.ts';
import { isOneRun, lengthOf, type Side } from '../../contract/comparison.ts';
import type { Verdict } from '../../metrics/comparison/judge.ts';
import { BLOCKS } from '../../metrics/comparison/measure.ts';
import type { Matching } from './matching.ts';
import { eachOf, type OpenSide, type Pair } from './sides.ts';

/** Lengths and intervals count as the same within this factor. */
const ALIKE = 1.1;
const MOST_NAMED = 4;

const differ = (x: bigint, y: bigint): boolean => Math.max(Number(x) / Number(y), Number(y) / Number(x)) > ALIKE;

const someOf = (names: string[], noun: string): string =>
  names.length > MOST_NAMED ? counted(names.length, noun) : listed(names);

export function headlineOf(sides: Pair<Side>, { compared, changes }: Verdict): string {
  const short = sides.filter(({ isTooShort }) => isTooShort).map((side) => `"${side.name}" (${lengthOf(side)})`);
  const interval = sides.find(({ isTooShort }) => isTooShort)?.interval;
  const apart = interval ? `, and these are ${formatDuration(interval)} apart` : '';
  if (short.length > 0)
    return `${listed(short)} ${short.length > 1 ? 'are' : 'is'} too short to judge: a side needs ${BLOCKS} samples${apart}.`;
  if (compared === 0) return 'The two sides have no measure in common.';
  const some = changes.length > 0 ? formatCount(changes.length) : 'None';
  return `${some} of ${counted(compared, 'measure')} changed by more than ${changes.length > 1 ? 'their' : 'its'} noise.`;
}

export function remarksOn(open: Pair<OpenSide>, { pooled, unknown }: Matching, { onlyA, onlyB }: Verdict): string[] {
  const sides = eachOf(open, ({ side }) => side);
  const only = eachOf([onlyA, onlyB], ({ length }, place) =>
    length > 0 ? `${formatCount(length)} only in "${sides[place].name}"` : [],
  ).flat();
  return [
    isOneRun(sides) ? onRanges(open) : [...onMachines(open), ...onLengths(sides)],
    ...eachOf(pooled, (hosts, place) =>
      hosts.length > 0 ? `In "${sides[place].name}", ${someOf(hosts, 'host')} are added up.` : [],
    ),
    unknown.map((key) => `No series has the label "${key}".`),
    only.length > 0 ? `Not compared: ${listed(only)}.` : [],
  ].flat();
}

function onRanges([{ side: a, sources }, { side: b }]: Pair<OpenSide>): string[] {
  const shared = { from: later(a.from, b.from), to: earlier(a.to, b.to) };
  if (shared.from < shared.to) return [`The sides share ${lengthOf(shared)} of the same rows.`];
  const events = sources.flatMap((source) => source.events).filter(({ time }) => time > a.from && time < a.to);
  const names = [...new Set(events.map(({ description }) => `"${description}"`))];
  return [
    a.to === b.from ? `${lengthOf(b)} against the ${lengthOf(a)} before.` : onLengths([a, b]),
    names.length > 0 ? `The baseline spans ${someOf(names, 'event')}, so it may not be steady.` : [],
  ].flat();
}

const onLengths = ([a, b]: Pair<Side>): string[] =>
  [
    differ(a.to - a.from, b.to - b.from) ? `The length differs: ${lengthOf(a)} against ${lengthOf(b)}.` : [],
    differ(a.interval, b.interval)
      ? `The sampling interval differs: ${formatDuration(a.interval)} against ${formatDuration(b.interval)}.`
      : [],
  ].flat();

function onMachines(open: Pair<OpenSide>): string[] {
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
