// Reads one column's times. It adds to `TimeValues` what only a whole file can settle: whether days or months come first.

import { isNumeral, parseDate, plausibleUnitOf, type TimeUnit, TimeValues } from '../../common/time-values.ts';
import type { TimeZone } from '../../common/time-zone.ts';
import type { DateOrder } from '../../contract/imports.ts';

const DAY_AND_MONTH = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b,?/;
const DIGITS_ONLY = /^(20[0-4]\d)(0[1-9]|1[0-2])([0-3]\d)(\d\d)?(\d\d)?(\d\d)?$/;

/** Two-digit years from this one on are last century's, as in POSIX. */
const PIVOT_YEAR = 69;

export class ColumnTimes {
  order: DateOrder | undefined;
  /** The first date that was read day first for want of an order. */
  guessed: string | undefined;
  readonly #values: TimeValues;

  constructor(unit?: TimeUnit, zone?: TimeZone, order?: DateOrder, before?: bigint) {
    this.#values = new TimeValues(unit, zone, before);
    this.order = order;
  }

  get lateStart(): bigint | undefined {
    return this.#values.lateStart;
  }

  /** Throws the reason if the value is no time. */
  read(given: string): bigint {
    const text = given.trim();
    if (this.#values.unit !== undefined && isNumeral(text)) return this.#values.read(text);
    const date = this.yearFirst(text);
    if (isNumeral(date)) throw new Error('is a number among dates');
    return this.#values.read(date);
  }

  yearFirst(date: string): string {
    const digits = DIGITS_ONLY.exec(date);
    if (digits) {
      const [, year, month, day, hour = '0', minute = '00', second = '00'] = digits;
      return `${year}-${month}-${day} ${hour}:${minute}:${second}`;
    }
    const [match, first = '', mark, second = '', year = ''] = DAY_AND_MONTH.exec(date) ?? [];
    if (match === undefined) return date;
    const [a, b] = [Number(first), Number(second)];
    const mayStartWithYear =
      mark !== '.' && match.length >= 8 && first.length === 2 && year.length === 2 && b <= 12 && Number(year) <= 31;
    // Nobody writes the month first with dots.
    if (mark === '.' || (a > 12 && a <= 31 && b <= 12 && !mayStartWithYear)) this.order ??= 'dmy';
    else if (b > 12 && b <= 31 && a <= 12) this.order ??= 'mdy';
    if (this.order === undefined && (a !== b || mayStartWithYear)) this.guessed ??= match;
    const [ownYear, rest] =
      this.order === 'ymd' ? [first, `${b}-${year}`] : [year, this.order === 'mdy' ? `${a}-${b}` : `${b}-${a}`];
    const century = ownYear.length === 4 ? '' : Number(ownYear) < PIVOT_YEAR ? '20' : '19';
    return `${century}${ownYear}-${rest}${date.slice(match.length)}`;
  }
}

export const isDate = (text: string): boolean =>
  /\d/.test(text) && parseDate(new ColumnTimes().yearFirst(text.trim()), (local) => local) !== undefined;

/** Whether it is a date that does not say its own zone. */
export function isLocalDate(text: string): boolean {
  const date = new ColumnTimes().yearFirst(text.trim());
  const shifted = parseDate(date, (local, abbreviation) => (abbreviation === undefined ? local + 1n : local));
  return shifted !== parseDate(date, (local) => local);
}

export const isTimeOfDay = (text: string): boolean =>
  /^\d\d?:\d\d?(:\d\d?([.,:]\d+)?)?\s*([ap]m)?\s*(z|[a-z]{3,5}|[+-]\d\d:?\d\d)?$/i.test(text);

/** A date, or a number that would be a recent one. */
export function looksLikeTime(text: string): boolean {
  const numeral = withDecimalPoint(text);
  return isDate(text) || (isNumeral(numeral) && plausibleUnitOf(numeral) !== undefined);
}

/** A decimal comma in a count since 1970 cannot be a mark for thousands. */
export const withDecimalPoint = (text: string): string => text.replace(/^(\d{10,}|\d(?=.*E\+)),/, '$1.');

const wordsOf = (name: string): string[] =>
  name
    .split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/)
    .filter(Boolean)
    .map((word) => word.toLowerCase());

const MOMENT_WORDS =
  /^(ts|at|when|epoch|unix|utc|date|datum|fecha|created|(time|zeit)?st(amp|empel)|(date|unix|epoch)time)$/;
const TIME_WORDS = /^(t|stamp|zeit|(start|end|event|log|local|wall|sample|uhr)?(time|zeit))s?$/;
const LENGTH_WORDS =
  /^(run|running|elapsed|duration|cpu|user|sys|system|real|response|service|wait|idle|busy|up|total|exec|execution|enabled|latency|delta|avg|mean|min|max|sum)$/;

/** What a column's name says it holds: a moment, a time that may be a moment or a length, or neither. */
export function timeInName(name: string): 'moment' | 'time' | undefined {
  const words = wordsOf(name);
  if (words.some((word) => MOMENT_WORDS.test(word) || word.includes('timestamp'))) return 'moment';
  return words.some((word) => TIME_WORDS.test(word)) && !words.some((word) => LENGTH_WORDS.test(word))
    ? 'time'
    : undefined;
}
