// Times as other programs write them in their data: a date, or a count since 1970 in a unit that is rarely stated.

import { splitNumber } from 'lossless-json';
import { hint } from './hints.ts';
import { LocalTimes } from './local-times.ts';
import { ALL_TIME, includes } from './span.ts';
import { parseCalendarTime } from './time-parse.ts';
import type { TimeZone } from './time-zone.ts';

export const TIME_UNITS = ['s', 'ms', 'us', 'ns'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

export const POWERS: Record<TimeUnit, number> = { s: 9, ms: 6, us: 3, ns: 0 };
const NUMERAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const INTEGER = /^-?\d{1,20}$/;

/** 2005 to 2100. A number falls in these years in at most one unit. */
const PLAUSIBLE = { from: 1_104_537_600n * 10n ** 9n, to: 4_102_444_800n * 10n ** 9n };

/** After a time of day. AM and PM are too short to pass for one. */
const ABBREVIATION = /(?<=:\d\d(?:[.,]\d+)?(?: ?[AP]M)?) \(?(?!UTC|GMT)([A-Z]{3,5})\)?(?= \d{4}$|$)/;

/** Reads one column's values, in order. The first number settles the unit for all of them, unless that is given. */
export class TimeValues {
  unit: TimeUnit | undefined;
  readonly #local: LocalTimes;

  constructor(unit?: TimeUnit, zone?: TimeZone, before?: bigint) {
    this.unit = unit;
    this.#local = new LocalTimes(zone, before);
  }

  get lateStart(): bigint | undefined {
    return this.#local.lateStart;
  }

  /** Throws the reason if the value is no time. */
  read(value: string): bigint {
    const text = value.trim();
    const time = NUMERAL.test(text)
      ? scaled(text, (this.unit ??= unitOf(text)))
      : parseDate(text, (local, abbreviation) => this.#local.place(local, abbreviation));
    if (time === undefined) throw new Error('is neither a date like 2026-04-17T16:50:00Z nor a number');
    if (!includes(ALL_TIME, time)) throw new Error('is outside the years 1677 to 2262, which an archive holds');
    return time;
  }
}

/** `fromLocal` places one that has no offset. */
export function parseDate(text: string, fromLocal: LocalTimes['place']): bigint | undefined {
  const plain = parseCalendarTime(text, undefined, fromLocal);
  if (plain !== undefined) return plain;
  const [, abbreviation] = ABBREVIATION.exec(text) ?? [];
  const rest = abbreviation === undefined ? text : text.replace(ABBREVIATION, '');
  return parseCalendarTime(respelled(rest), undefined, (local) => fromLocal(local, abbreviation));
}

/** Go's, Apache's, RFC 2822's, Excel's and others' ways with a date, in one that `parseCalendarTime` reads. */
function respelled(date: string): string {
  return date
    .replace(/^\/Date\((-?\d{1,15})\)\/$/, (_all, milliseconds: string) => new Date(Number(milliseconds)).toISOString())
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, '')
    .replace(/^([a-z]{3}) +(\d\d?) (\d\d:.+) (\d{4})$/i, '$2 $1 $4 $3')
    .replace(/^(\d\d?-[a-z]{3}-)([0-6]\d)\b/i, (_all, start: string, year: string) => `${start}20${year}`)
    .replace(/^(\d\d)\/([a-z]{3})\/(\d{4}):/i, '$1 $2 $3 ')
    .replace(/^([a-z]{3})[a-z]*\.? (\d\d?),? (\d{4})/i, '$2 $1 $3')
    .replace(/^(\d\d?)-([a-z]{3})-(\d{4})/i, '$1 $2 $3')
    .replace(/^(\d{4})\.(\d\d?)\.(\d\d?)/, '$1-$2-$3')
    .replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/i, '$1-$2-$3T$4:$5:$6')
    .replace(/^(\d{4})(\d\d)(\d\d)(?=[T ]\d\d?:)/i, '$1-$2-$3')
    .replace(/ (?:@|at) (?=\d)/, ' ')
    .replace(/(?<=\d[T ]\d\d?)\.(\d\d)\.(\d\d)\b/, ':$1:$2')
    .replace(/(?<=\d):(\d)(?!\d)/g, ':0$1')
    .replace(/(:\d\d:\d\d):(\d{3})\b/, '$1.$2')
    .replace(/([.,]\d{9})\d+/, '$1')
    .replace(/\b(0?[1-9]|1[0-2])(:[\d:.,]+)\s*([ap])m\b/i, (_all, hour: string, rest: string, half: string) => {
      return `${(Number(hour) % 12) + (/p/i.test(half) ? 12 : 0)}${rest}`;
    })
    .replace(/([+-]\d{4}) [a-z]{2,5}( m=[+-][\d.]+)?$/i, '$1')
    .replace(/ (?:GMT|UTC)([+-])(\d\d?)(?!\d)/, (_all, sign: string, hours: string) => sign + hours.padStart(2, '0'))
    .replace(/ (?:GMT|UTC)(?=[+-])/, '')
    .replace(/ GMT$/, 'Z');
}

export const isNumeral = (text: string): boolean => NUMERAL.test(text);
export const isPlausible = (time: bigint): boolean => includes(PLAUSIBLE, time);

export const plausibleUnitOf = (numeral: string): TimeUnit | undefined =>
  TIME_UNITS.find((candidate) => isPlausible(scaled(numeral, candidate)));

function unitOf(numeral: string): TimeUnit {
  const unit = plausibleUnitOf(numeral);
  if (unit === undefined && !Number.isInteger(Number(numeral)))
    throw new Error(`needs its unit${hint({ field: 'timeUnit' })}`);
  return unit ?? 'ns';
}

/** Exact, down to the nanosecond. */
function scaled(numeral: string, unit: TimeUnit): bigint {
  if (INTEGER.test(numeral)) return BigInt(numeral) * 10n ** BigInt(POWERS[unit]);
  const { sign, digits, exponent } = splitNumber(numeral);
  const TOO_MANY_DIGITS = 20;
  const length = Math.max(0, Math.min(exponent + 1 + POWERS[unit], TOO_MANY_DIGITS));
  return BigInt(`${sign}0${digits.padEnd(length, '0').slice(0, length)}`);
}
