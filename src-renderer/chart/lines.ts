import { lowerBound } from '../../src-main/common/collections.ts';
import { formatQuantity, unitSymbol } from '../../src-main/common/quantities.ts';
import type { Line } from '../../src-main/contract/metrics.ts';

export interface PlottedLine extends Pick<Line, 'times' | 'values' | 'mean' | 'max' | 'maxAt'> {
  name: string;
  /** A CSS variable. */
  colour: string;
  isDashed: boolean;
}

export interface Point {
  time: bigint;
  value: number;
}

export const COLOURS = 8;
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
