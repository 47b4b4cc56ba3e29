import { ascending } from './collections.ts';
import { DAY, MILLISECOND, parseDuration, SECOND } from './duration.ts';
import { CambiumError } from './errors.ts';
import { ALL_TIME, earlier, floorDivide, later, type Span } from './span.ts';
import { isoTime, MONTHS } from './time-format.ts';
import type { TimeZone } from './time-zone.ts';

export interface TimeContext {
  /** The oldest and newest row, which `start` and `end` name. */
  rows: Span | undefined;
  /** A time on the day that a bare `16:50` falls on. Without it, a time needs its date. */
  day?: bigint;
  /** That of a time with no offset, where it is not UTC. */
  zone?: Pick<TimeZone, 'localOf' | 'momentOf' | 'momentsOf'>;
}

const RELATIVE = /^(start|end|now)(?:\s*([+-])(.+))?$/i;
const NUMERIC_DATE = /^(?<year>\d{4})[-/](?<month>\d\d?)[-/](?<day>\d\d?)(?:(?:t|\s+)(?<clock>.+))?$/i;
const WRITTEN_DATE = /^(?<day>\d\d?) (?<month>[a-z]{3})[a-z]* (?<year>\d{4}),?(?:\s+(?<clock>.+))?$/i;
const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?\s*(z|utc|([+-])([01]\d):?([0-5]\d)?)?$/i;
const DAY_OR_MONTH_FIRST = /^\d\d?[-/.]\d\d?[-/.]\d{2,4}\b/;
const COARSER_UNITS = [
  { name: 'seconds', size: SECOND },
  { name: 'milliseconds', size: MILLISECOND },
  { name: 'microseconds', size: 1000n },
];

export const now = (): bigint => BigInt(Date.now()) * MILLISECOND;

/** Reads ISO 8601 (UTC unless it has an offset), integer nanoseconds, `start+5m`, `end-1h` or `now-7d`. */
export function parseTime(typed: string, context: TimeContext): bigint {
  const text = typed.trim();
  const refuse = (reason: string): CambiumError => new CambiumError('usage', `"${typed}" is not a time. ${reason}`);

  const [, origin, sign, distance] = RELATIVE.exec(text) ?? [];
  if (origin !== undefined) {
    const offset = distance === undefined ? 0n : parseDuration(distance);
    const time = originOf(origin.toLowerCase(), context.rows) + (sign === '-' ? -offset : offset);
    return later(ALL_TIME.from, earlier(time, ALL_TIME.to));
  }
  if (DAY_OR_MONTH_FIRST.test(text)) throw refuse('Day and month could be either way round: write 2026-04-17.');

  const isInteger = /^-?\d+$/.test(text);
  const time = isInteger ? BigInt(text) : placed(text, context);
  if (time === undefined) {
    throw refuse('Write it like 2026-04-17T16:50:00, start+5m, end-1h, now-7d, or as integer nanoseconds.');
  }
  if (time < ALL_TIME.from || time > ALL_TIME.to) throw refuse('An archive holds times from 1677 to 2262.');
  const unit = context.rows && coarserUnitOf(time, context.rows);
  if (unit && isInteger)
    throw refuse(`It looks like ${unit.name}, but an integer is nanoseconds: write ${time * unit.size}.`);
  return time;
}

/** As `parseTime`, for the excluded end of a range. There a bare `end` lies just past the newest row, to include it. */
export function parseRangeEnd(typed: string, context: TimeContext): bigint {
  return parseTime(typed, context) + (typed.trim().toLowerCase() === 'end' ? 1n : 0n);
}

/** Spells a date or a bare `16:50` in UTC, for a reader that has no zone or day in view. Any other text stays as it is. */
export function withOffset(typed: string, context: TimeContext): string {
  const time = placed(typed.trim(), context);
  return time === undefined ? typed : isoTime(time);
}

/** A bare clock time falls on the day in view, or on the day before or after where that is nearer to the rows. */
function placed(text: string, { rows, day, zone }: TimeContext): bigint | undefined {
  const fromLocal = zone?.momentOf.bind(zone);
  if (day === undefined || !CLOCK.test(text)) return parseCalendarTime(text, undefined, fromLocal);
  const localOf = (time: bigint): bigint => zone?.localOf(time) ?? time;
  const isInView = (time: bigint): boolean => floorDivide(localOf(time), DAY) === floorDivide(localOf(day), DAY);
  // Rows that are days away say nothing about which day is meant.
  const distanceOf = (time: bigint): bigint =>
    rows ? earlier(DAY, later(0n, later(rows.first - time, time - rows.last))) : 0n;
  const roughly = (local: bigint): bigint => local + day - localOf(day);
  const momentOn = (date: bigint, otherwise: (local: bigint) => bigint): bigint | undefined =>
    parseCalendarTime(text, date, (local) => {
      const moments = zone?.momentsOf(local) ?? [local];
      // In the hour that repeats, the rows may have only one of the two.
      const [only, other] = moments.length > 1 ? moments.filter((time) => rows && distanceOf(time) === 0n) : moments;
      return only !== undefined && other === undefined ? only : otherwise(local);
    });
  // A time that the clocks skipped or repeated is refused only on the day that is meant.
  const [nearest] = [0n, -DAY, DAY]
    .map((shift) => localOf(day) + shift)
    .map((date) => ({ date, time: momentOn(date, roughly) ?? day }))
    .sort(
      (a, b) =>
        ascending(distanceOf(a.time), distanceOf(b.time)) || Number(isInView(b.time)) - Number(isInView(a.time)),
    );
  return nearest && momentOn(nearest.date, fromLocal ?? roughly);
}

/** The unit in which a number that is decades away from the rows would be within a year of them. */
function coarserUnitOf(time: bigint, { first, last }: Span): { name: string; size: bigint } | undefined {
  const YEAR = 365n * DAY;
  if (time > first - 20n * YEAR) return undefined;
  return COARSER_UNITS.find(({ size }) => time * size > first - YEAR && time * size < last + YEAR);
}

function originOf(name: string, rows: Span | undefined): bigint {
  if (name === 'now') return now();
  if (!rows) throw new CambiumError('no-match', `There are no rows, so "${name}" names no time.`);
  return name === 'start' ? rows.first : rows.last;
}

/** `fromLocal` places a time that has no offset. */
export function parseCalendarTime(
  text: string,
  dayInView: bigint | undefined,
  fromLocal?: (local: bigint) => bigint,
): bigint | undefined {
  const date = (NUMERIC_DATE.exec(text) ?? WRITTEN_DATE.exec(text))?.groups;
  const midnight = date ? midnightOf(date) : dayInView === undefined ? undefined : floorDivide(dayInView, DAY) * DAY;
  const clock = CLOCK.exec(date ? (date.clock ?? '0:00') : text);
  if (midnight === undefined || !clock) return undefined;

  const [, hours = '', minutes = '', seconds = '0', fraction = '', offset, sign, zoneHours = '0', zoneMinutes = '0'] =
    clock;
  const zone = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === '-' ? -1 : 1);
  // A day's nanoseconds are few enough for a double, which is much faster than a bigint.
  const sinceMidnight = ((Number(hours) * 60 + Number(minutes) - zone) * 60 + Number(seconds)) * 1e9;
  const time = midnight + BigInt(sinceMidnight + Number(fraction.padEnd(9, '0')));
  return offset === undefined && fromLocal ? fromLocal(time) : time;
}

/** An import asks for the same day millions of times in a row. */
let latestDay: { year?: string; month?: string; day?: string; midnight?: bigint } = {};

function midnightOf({ year, month = '', day }: Record<string, string | undefined>): bigint | undefined {
  if (day === latestDay.day && month === latestDay.month && year === latestDay.year) return latestDay.midnight;
  const named = MONTHS.findIndex((name) => name.toLowerCase() === month.toLowerCase());
  const monthIndex = named >= 0 ? named : Number(month) - 1;
  const date = new Date(0);
  date.setUTCFullYear(Number(year), monthIndex, Number(day));
  // Date would turn 31 February into 3 March.
  const midnight = date.getUTCMonth() === monthIndex ? BigInt(date.getTime()) * MILLISECOND : undefined;
  latestDay = { year, month, day, midnight };
  return midnight;
}
