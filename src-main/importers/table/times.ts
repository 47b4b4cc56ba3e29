// Reads one column's times. It adds to `TimeValues` what only a whole file can settle: whether days or months come first.

import { isNumeral, isPlausible, plausibleUnitOf, type TimeUnit, TimeValues } from '../../common/time-values.ts';
import type { DateOrder } from '../../contract/imports.ts';

const DAY_AND_MONTH = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b,?/;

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
    if (unit === undefined) throw new Error('is a number among dates');
    const time = this.#values.read(numeral);
    if (this.#isUnitGuessed && !isPlausible(time) && plausibleUnitOf(numeral))
      throw new Error(`is not in ${unit}, as the times before it are`);
    return time;
  }

  #yearFirst(date: string): string {
    const [match, first = '', mark, second = '', year = ''] = DAY_AND_MONTH.exec(date) ?? [];
    if (match === undefined) return date;
    const [a, b] = [Number(first), Number(second)];
    // Nobody writes the month first with dots.
    if (mark === '.' || (a > 12 && a <= 31 && b <= 12)) this.order ??= 'dmy';
    else if (b > 12 && b <= 31 && a <= 12) this.order ??= 'mdy';
    if (this.order === undefined && a !== b) this.guessed ??= match;
    const century = year.length === 4 ? '' : Number(year) < PIVOT_YEAR ? '20' : '19';
    return `${century}${year}-${this.order === 'mdy' ? `${a}-${b}` : `${b}-${a}`}${date.slice(match.length)}`;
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
