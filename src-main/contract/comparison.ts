// What changed between two runs or ranges, and how that is put into words.

import { formatDuration } from '../common/duration.ts';
import { formatQuantity } from '../common/quantities.ts';
import { earlier, later, type Range } from '../common/span.ts';
import { formatCount } from '../common/words.ts';
import { labelText } from './labels.ts';
import { lineOf, pathOf, type PlottedLine } from './lines.ts';
import type { Lacking } from './tables.ts';

export const MEASURES = ['rate', 'mean', 'p50', 'p99'] as const;
export type MeasureName = (typeof MEASURES)[number];

export interface Measure {
  metric: string;
  labels: Map<string, string>;
  measure: MeasureName;
  unit: string | null;
}

export interface Change extends Measure {
  a: number;
  b: number;
  /** How far apart `a` and `b` could be by chance, in their unit. Null where a side has too few values to tell. */
  noise: number | null;
  /** Where they were asked for: each side's values in equal slots of its time. NaN where it has none. */
  trends?: [Float64Array, Float64Array];
}

export interface OneSided extends Measure {
  value: number;
}

export interface Side extends Range {
  name: string;
  file: string;
  sources: string[];
  /** The usual time between samples. */
  interval: bigint;
  isTooShort: boolean;
}

export interface Comparison extends Lacking {
  /** The baseline, which is A, and B. */
  sides: [Side, Side];
  headline: string;
  /** Sentences on how the sides themselves differ, such as in their kernel. */
  remarks: string[];
  compared: number;
  /** The clearest first. */
  changes: Change[];
  withinNoise: Change[];
  onlyA: OneSided[];
  onlyB: OneSided[];
}

/** One measure more closely. */
export interface ChangeDetails {
  /** Charts the measure, with a line for each host. */
  expression: string;
  trends: [Float64Array, Float64Array];
  /** It, or a related metric, by some labels. */
  breakdowns: { title: string; parts: Part[] }[];
}

export interface Part {
  name: string;
  /** Null on a side that lacks it. */
  a: number | null;
  b: number | null;
  /** Of the change, where parts add up. */
  share: number | null;
}

export const MEASURE_WORDS: Record<MeasureName, string> = { rate: 'mean rate', mean: 'mean', p50: 'p50', p99: 'p99' };

export const nameOfMeasure = (measure: Measure): string => `${measure.metric} ${labelText(measure)}`.trim();

/** `−33%`, or `4.3× higher`. */
export function changeText({ a, b }: Pick<Change, 'a' | 'b'>): string {
  if (a === b) return '0%';
  if (a === 0 || b === 0) return a === 0 ? 'from 0' : 'to 0';
  const factor = Math.max(b / a, a / b);
  // "Twice as high" has no plain meaning below zero.
  if (factor < 2 || a < 0) return `${b > a ? '+' : '−'}${percent(Math.abs((b - a) / a))}`;
  return `${times(factor)} ${b > a ? 'higher' : 'lower'}`;
}

const times = (factor: number): string =>
  `${formatCount(factor < 10 ? Number(factor.toFixed(1)) : Math.round(factor))}×`;

const percent = (share: number): string =>
  share < 0.005 && share > 1e-9 ? '<1%' : `${formatCount(Math.round(100 * share))}%`;

/** Of the baseline, as the change is: `±3%`, or `±34×` beside `221× higher`. */
function noiseText({ a, noise, unit }: Change): string {
  if (noise === null) return 'unknown';
  if (a === 0) return `±${formatQuantity(noise, unit)}`;
  const share = Math.abs(noise / a);
  return `±${share < 1 ? percent(share).replace('<', '') : times(share)}`;
}

/** Measure, both values, change and noise. */
export const cellsOf = (change: Change): string[] => [
  MEASURE_WORDS[change.measure],
  ...[change.a, change.b].map((value) => formatQuantity(value, change.unit)),
  changeText(change),
  noiseText(change),
];

export const headingsOf = ({ sides }: Comparison): string[] => [
  'Metric',
  'Measure',
  ...sides.map(({ name }) => name),
  'Change',
  'Noise',
];

/** What the measures that did not change are called. */
export const unchangedText = ({ sides }: Comparison): string =>
  sides.some(({ isTooShort }) => isTooShort) ? 'not judged' : 'within the noise';

export const isOneRun = ([a, b]: readonly [Side, Side]): boolean =>
  a.file === b.file && a.sources.join() === b.sources.join();

export const lengthOf = ({ from, to }: Range): string => formatDuration(to - from);

/** For a pull request. Text from an archive cannot end a cell, or become a link or a mention. */
export function markdownOf(comparison: Comparison): string {
  const { headline, remarks, changes } = comparison;
  const plain = (text: string): string => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&!#@:]/g, '\\$&');
  const code = (text: string): string => `\`${text.replace(/\s+/g, ' ').replaceAll('`', "'").replaceAll('|', '\\|')}\``;
  const rows = [
    headingsOf(comparison).map(plain),
    ['---', '---', '--:', '--:', '--:', '--:'],
    ...changes.map((change) => [code(nameOfMeasure(change)), ...cellsOf(change).map(plain)]),
  ];
  const table = changes.length > 0 ? ['', ...rows.map((cells) => `| ${cells.join(' | ')} |`)] : [];
  return [[`**${plain(headline)}**`, ...remarks.map(plain)].join(' '), ...table, ''].join('\n');
}

/** Both sides' courses on one time axis: as they happened if they are of one recording, and else from the start of one. */
export function courseOf(
  trends: readonly Float64Array[],
  sides: readonly [Side, Side],
  base: Side,
): { lines: PlottedLine[]; range: Range } {
  const isOne = isOneRun(sides);
  const ranges = sides.map(({ from, to }) => (isOne ? { from, to } : { from: base.from, to: base.from + to - from }));
  const lines = sides.map(({ name }, place) =>
    lineOf(trends[place] ?? new Float64Array(), ranges[place] ?? base, {
      name,
      colour: place,
      isDashed: place === 1 && !isOne,
    }),
  );
  return { lines, range: ranges.reduce((x, y) => ({ from: earlier(x.from, y.from), to: later(x.to, y.to) })) };
}

/** The two sides one after the other, for a box of this size. */
export function sparklinesOf(trends: readonly Float64Array[], width: number, height: number): string[] {
  const known = trends.flatMap((own) => [...own.filter(Number.isFinite)]);
  const [least, greatest] = [Math.min(0, ...known), Math.max(0, ...known)];
  const yOf = (value: number): number => height - 2 - ((height - 4) * (value - least)) / (greatest - least || 1);
  return trends.map((own, side) =>
    pathOf(Array.from(own, (value, slot) => [(side * 0.52 + (0.48 * (slot + 0.5)) / own.length) * width, yOf(value)])),
  );
}

/** `100% of the change`, or both values. */
export function partText({ a, b, share }: Part, unit: string | null): string {
  const values = [a, b].map((value) => (value === null ? 'none' : formatQuantity(value, unit))).join(' to ');
  return share === null ? values : `${share < 0 ? '−' : ''}${percent(Math.abs(share))} of the change: ${values}`;
}
