import { lowerBound, sum } from '../common/collections.ts';
import { formatDuration, MINUTE } from '../common/duration.ts';
import { formatQuantity, PER_SECOND, unitSymbol } from '../common/quantities.ts';
import type { Range } from '../common/span.ts';
import { COLOURS, type NamedLine } from './labels.ts';

export interface PlottedLine extends Omit<NamedLine, 'sourceId' | 'labels' | 'count' | 'min'> {
  /** The time that each point stands for, where the points are not samples. */
  smoothing?: bigint;
}

/** A smoothed line's greatest point is lower than its samples' peak. */
export const peakHeading = (lines: readonly PlottedLine[]): string => (lines[0]?.smoothing ? 'Top' : 'Peak');

export function smoothingText([first]: readonly PlottedLine[]): string {
  const length = first?.smoothing;
  if (!length) return '';
  return `Smoothed over ${length < MINUTE ? formatQuantity(Number(length), 'ns', 2) : formatDuration(length)}`;
}

export interface Point {
  time: bigint;
  value: number;
}

export const colourOf = (line: number): string => `--line-${line % COLOURS}`;

const distance = (a: bigint, b: bigint): bigint => (a > b ? a - b : b - a);

function pointsOf({ times, values }: PlottedLine, start: number, end: number): Point[] {
  const first = Math.max(0, start);
  return Array.from(times.subarray(first, end), (time, place) => ({
    time,
    value: values[first + place] ?? NaN,
  })).filter(({ value }) => !Number.isNaN(value));
}

/** The nearest point. In a gap, or past either end, there is none unless one is within `reach`. */
export function pointAt(line: PlottedLine, time: bigint, reach: bigint): Point | undefined {
  const next = lowerBound(line.times, time);
  const around = pointsOf(line, next - 1, next + 1).sort((a, b) =>
    Number(distance(a.time, time) - distance(b.time, time)),
  );
  return around.find((point) => around.length === 2 || distance(point.time, time) <= reach);
}

/** The first point after the time, or with a `step` of -1, the last before it. */
export function pointPast(line: PlottedLine, time: bigint, step: 1 | -1): Point | undefined {
  const next = lowerBound(line.times, step > 0 ? time + 1n : time);
  return step > 0 ? pointsOf(line, next, next + 2)[0] : pointsOf(line, next - 2, next).at(-1);
}

/** The points within `reach` of a time, or else the one that it has there. */
export function pointsNear(line: PlottedLine, time: bigint, reach: bigint): Point[] {
  const near = pointsOf(line, lowerBound(line.times, time - reach), lowerBound(line.times, time + reach));
  return near.length > 0 ? near : [pointAt(line, time, reach) ?? []].flat();
}

/** A unit that is a word, such as cores, is said once in the legend instead of after each value. */
export const wordOf = (unit: string | null): string => /^(?!time$)[a-z]{4,}$/i.exec(unitSymbol(unit))?.[0] ?? '';

export const figureOf = (value: number, unit: string | null, digits?: number): string =>
  formatQuantity(value, unit, digits).replace(wordOf(unit), '').trim();

/** As many as it takes for an axis's labels to be true. */
export const digitsFor = (ticks: readonly number[], unit: string | null): number =>
  [3, 4, 5, 6, 7, 8].find((digits) =>
    ticks.every((tick) => formatQuantity(tick, unit, digits) === formatQuantity(tick, unit, 9)),
  ) ?? 9;

/** An SVG path that breaks wherever a coordinate is not a number. A point between two breaks is a dot. */
export function pathOf(points: Iterable<readonly [x: number, y: number]>): string {
  let [path, isOpen] = ['', false];
  for (const [x, y] of points) {
    const place = `${Number(x.toFixed(1))} ${Number(y.toFixed(1))}`;
    if (Number.isFinite(x + y)) path += isOpen ? `L${place}` : `M${place}h0`;
    isOpen = Number.isFinite(x + y);
  }
  return path;
}

/** Otherwise the noise of a steady rate would look like an incident. */
export const startsAtZero = (unit: string | null): boolean =>
  unit?.endsWith(PER_SECOND) === true || unitSymbol(unit) === 'time';

/** Values in equal slots of a range, each drawn at the middle of its slot. */
export function lineOf(
  values: Float64Array,
  { from, to }: Range,
  look: Pick<PlottedLine, 'name' | 'colour' | 'isDashed'>,
): PlottedLine {
  const times = BigInt64Array.from(
    values,
    (_, slot) => from + ((to - from) * BigInt(2 * slot + 1)) / BigInt(2 * values.length),
  );
  return { ...look, times, values, smoothing: (to - from) / BigInt(values.length || 1), ...peakOf(times, values) };
}

export function peakOf(times: BigInt64Array, values: Float64Array): Pick<PlottedLine, 'max' | 'maxAt' | 'mean'> {
  const known = [...values.filter(Number.isFinite)];
  const max = known.reduce((a, b) => Math.max(a, b), known[0] ?? NaN);
  return { max, maxAt: times[values.indexOf(max)] ?? 0n, mean: sum(known, Number) / known.length };
}
