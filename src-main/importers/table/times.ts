// Reads one column's times. It adds to `TimeValues` what only a whole file can settle: whether days or months come first.

import { isNumeral, isPlausible, plausibleUnitOf, type TimeUnit, TimeValues } from '../../common/time-values.ts';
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
  readonly #isUnitGuessed: boolean;

  constructor(unit?: TimeUnit, isUnitGuessed = false, order?: DateOrder) {
    this.#values = new TimeValues(unit);
    this.#isUnitGuessed = isUnitGuessed;
    this.order = order;
  }

  /** Throws the reason if the value is no time. */
  read(given: string): bigint {
    const text = given.trim();
    return isNumeral(text) ? this.#number(text) : this.#values.read(this.#yearFirst(text));
  }

  #number(numeral: string): bigint {
    const { unit } = this.#values;
    if (unit === undefined) {
      const [, year, month, day, hour = '0', minute = '00', second = '00'] = DIGITS_ONLY.exec(numeral) ?? [];
      if (year === undefined) throw new Error('is a number among dates');
      return this.#values.read(`${year}-${month}-${day} ${hour}:${minute}:${second}`);
    }
    const time = this.#values.read(numeral);
    if (this.#isUnitGuessed && !isPlausible(time) && plausibleUnitOf(numeral))
      throw new Error(`is not in ${unit}, as the times before it are`);
    return time;
  }

  #yearFirst(date: string): string {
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

export function isDate(text: string): boolean {
  try {
    new ColumnTimes().read(text);
    return true;
  } catch {
    return false;
  }
}
