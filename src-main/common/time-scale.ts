import { DAY, HOUR, MINUTE, SECOND } from './duration.ts';
import { floorDivide, type Range } from './span.ts';
import { formatClock, formatDate, formatDayOfYear, formatFraction } from './time-format.ts';
import type { TimeZone } from './time-zone.ts';

const multiples = (unit: bigint, factors: number[]): bigint[] => factors.map((factor) => unit * BigInt(factor));

/** Round lengths of time, shortest first. */
const STEPS = [
  ...Array.from({ length: 9 }, (_, power) => multiples(10n ** BigInt(power), [1, 2, 5])).flat(),
  ...multiples(SECOND, [1, 2, 5, 10, 15, 30]),
  ...multiples(MINUTE, [1, 2, 5, 10, 15, 30]),
  ...multiples(HOUR, [1, 2, 3, 6, 12]),
  ...multiples(DAY, [1, 2, 7, 14, 30, 90, 365, 1826, 7305, 36525]),
];

/** The shortest round length that is at least this long. */
export const roundStep = (length: bigint): bigint => STEPS.find((step) => step >= length) ?? length;

/** Maps times to pixels. It subtracts before it converts, since a double cannot hold nanoseconds since 1970. */
export class Scale {
  readonly range: Range;
  readonly width: number;
  readonly #perPixel: number;

  constructor(range: Range, width: number) {
    this.range = range;
    this.width = Math.max(width, 1);
    this.#perPixel = Number(range.to - range.from) / this.width;
  }

  x(time: bigint): number {
    return Number(time - this.range.from) / this.#perPixel;
  }

  timeAt(x: number): bigint {
    return this.range.from + BigInt(Math.round(x * this.#perPixel));
  }

  /** The time at `x`, made as round as a pixel allows. */
  roundTimeAt(x: number): bigint {
    const step = this.#stepOf(1);
    return floorDivide(this.timeAt(x) + step / 2n, step) * step;
  }

  ticks(zone: TimeZone): { x: number; label: string }[] {
    const rough = this.#stepOf(72);
    // Dates and fractions of a second have longer labels.
    const step = rough < SECOND || rough >= 30n * DAY ? this.#stepOf(rough < SECOND / 1000n ? 140 : 100) : rough;
    const ticks = [];
    const { from, to } = this.range;
    const offset = zone.localOf(from) - from;
    for (let local = -floorDivide(-from - offset, step) * step; local - offset < to; local += step) {
      // Once the zone's clocks have changed, a day's tick must still fall on midnight.
      const time = (step > HOUR ? zone.momentsOf(local)[0] : undefined) ?? local - offset;
      ticks.push({ x: this.x(time), label: labelOf(zone.localOf(time), step) });
    }
    return ticks;
  }

  /** The shortest round step that is at least this many pixels long. */
  #stepOf(pixels: number): bigint {
    return STEPS.find((step) => step >= pixels * this.#perPixel) ?? this.range.to - this.range.from;
  }
}

function labelOf(time: bigint, step: bigint): string {
  if (step >= 30n * DAY) return formatDate(time);
  if (step >= MINUTE) return time % DAY === 0n ? formatDayOfYear(time) : formatClock(time).slice(0, 5);
  return formatClock(time) + formatFraction(time);
}
