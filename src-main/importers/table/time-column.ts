// Finds which column is time, and its unit. Where that is in doubt, it asks.

import { basename } from 'node:path';
import { splitNumber } from 'lossless-json';
import { DAY, MINUTE } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { now } from '../../common/time-parse.ts';
import {
  isNumeral,
  parseDate,
  plausibleUnitOf,
  TIME_UNITS,
  type TimeUnit,
  TimeValues,
} from '../../common/time-values.ts';
import type { TimeZone } from '../../common/time-zone.ts';
import { listed } from '../../common/words.ts';
import { badInput, type Choices } from '../importing.ts';
import type { RowFile } from './row-file.ts';
import { isDate, isLocalDate, isTimeOfDay, timeInName, withDecimalPoint } from './times.ts';
import { zoneInName } from './zone-in-name.ts';

/** Those of Cambium's own exports, which are nanoseconds. */
const OWN_NAMES = ['_ts', 'ts_ns'];
const MADE_UP_NAME = /^column\d+$/;
/** `elapsed` looks like a time of day too. */
const CLOCK_NAME =
  /^(((local|utc|gmt|wall|system|sample|log|event)[ _]?)?time([ _]?(of[ _]day|utc|gmt|local))?|clock|(uhr)?zeit|heure|h?ora|tijd|column\d+) ?(\(.*\)|\[.*\])?$/i;
export const MIDNIGHT = '[ tT]0?0:00(:00(\\.0+)?)?$';
const COLUMNS_LISTED = 12;
const ROWS_A_DAY = 3;
/** A spreadsheet shows a long number with this many digits, and saves what it shows. */
const SHOWN_DIGITS = 6;

export interface TimeColumn {
  name: string;
  /** The column with the time of day, where `name` has only the date. */
  clock: string | undefined;
  /** Undefined for dates. */
  unit: TimeUnit | undefined;
  /** That of dates which have no offset, if it is not UTC. */
  zone?: TimeZone;
}

/** The column of that name, in whatever letter case. */
export function findColumn(columns: readonly string[], wanted: string): string | undefined {
  const alike = columns.filter((name) => name.toLowerCase() === wanted.trim().toLowerCase());
  return columns.includes(wanted) ? wanted : alike.length === 1 ? alike[0] : undefined;
}

export function columnNamed({ columns, path }: Pick<RowFile, 'columns' | 'path'>, wanted: string): string {
  const found = findColumn(columns, wanted);
  if (found !== undefined) return found;
  const cause = `${basename(path)} has no column "${wanted}"`;
  throw new CambiumError('no-match', `${cause}. It has ${listed(columns, COLUMNS_LISTED)}.`);
}

export function timeColumnOf(file: RowFile, choices: Pick<Choices, 'time' | 'timeUnit'>, zone?: TimeZone): TimeColumn {
  const wanted = choices.time ?? file.stated?.time;
  const name = wanted === undefined ? onlyCandidate(file) : columnNamed(file, wanted);
  const values = valuesOf(file, name);
  const stated =
    choices.timeUnit ?? file.durations?.get(name) ?? (name === file.stated?.time ? file.stated.unit : undefined);
  if (values.length > 1 && values.every(isRounded))
    throw badInput(
      file.path,
      `has times such as ${values[0]} in ${name}, which a spreadsheet has rounded to ${SHOWN_DIGITS} digits. Import the original file, or save it with that column formatted as a whole number`,
    );
  if (!most(values, isNumeral) || (stated === undefined && values.every(isDate))) {
    const clock = clockBeside(file, name);
    const own =
      zone ?? (values.some(isLocalDate) ? statedZone(file, clock === undefined ? [name] : [name, clock]) : undefined);
    return { name, clock, unit: choices.timeUnit, zone: own };
  }

  const unit = stated ?? (OWN_NAMES.includes(name) ? 'ns' : likelyUnit(values));
  if (unit !== undefined) return { name, clock: undefined, unit };
  const cause = `The unit of ${name} in ${basename(file.path)} cannot be told from a value such as ${values[0]}`;
  const days = /^[34]\d{4}([.,]|$)/.test(values[0] ?? '')
    ? " If these are a spreadsheet's day numbers, format them as dates there."
    : '';
  throw new CambiumError(
    'usage',
    `${cause}. Say whether it counts s, ms, us or ns since 1970${hint({ field: 'timeUnit' })}.${days}`,
  );
}

function statedZone({ path, units }: RowFile, names: readonly string[]): TimeZone | undefined {
  const stated = zoneInName(names.map((name) => `${name} (${units?.get(name) ?? ''})`).join(' '));
  if (!stated || stated.zone) return stated?.zone;
  const cause = `${basename(path)} says that its times are in ${stated.words}, which is not one known zone`;
  throw new CambiumError('usage', `${cause}. Name the zone${hint({ field: 'tz' })}.`);
}

const isRounded = (value: string): boolean =>
  /^[\d.]+E\+\d\d$/.test(value) && isNumeral(value) && splitNumber(value).digits.length <= SHOWN_DIGITS;

function clockBeside(file: RowFile, date: string): string | undefined {
  const dates = valuesOf(file, date);
  if (dates.some((value) => value.replace(new RegExp(MIDNIGHT), '').includes(':'))) return undefined;
  const timed = file.columns.filter((name) => most(valuesOf(file, name), isTimeOfDay));
  const named = timed.filter((name) =>
    CLOCK_NAME.test(name.replace(zoneInName(name)?.words ?? '', '').replace(/[ _]+$/, '')),
  );
  // With about a row for each day, `Moving time` is a length. Many rows a day need their times from somewhere.
  const hasMany = ROWS_A_DAY * new Set(dates).size <= dates.length;
  const clocks =
    named.length > 0 || !hasMany ? named : timed.filter((name) => timeInName(name) && risesEachDay(file, date, name));
  if (clocks.length <= 1) return clocks[0];
  const cause = `${basename(file.path)} has dates in ${date}, and times of day in ${listed(clocks)}`;
  throw new CambiumError('usage', `${cause}. Join one to the date first.`);
}

function risesEachDay({ columns, sample }: RowFile, date: string, clock: string): boolean {
  const [day, time] = [columns.indexOf(date), columns.indexOf(clock)];
  const timeOf = (row: RowFile['sample'][number] | undefined): bigint =>
    parseDate(`2000-01-01 ${row?.[time]}`, (local) => local) ?? 0n;
  return sample.every((row, at) => row[day] !== sample[at - 1]?.[day] || timeOf(sample[at - 1]) <= timeOf(row));
}

export const hasNoTime = (file: RowFile): boolean =>
  !file.columns.some((name) => timeInName(name) !== undefined || isClearlyTime(name, valuesOf(file, name)));

/** Whether the first column has no name, and rises as the seconds since a start do. */
function startsWithStopwatch(file: RowFile): boolean {
  const values = valuesOf(file, file.columns[0] ?? '');
  return (
    MADE_UP_NAME.test(file.columns[0] ?? '') &&
    values.length > 1 &&
    values.every((value, index) => /^\d{1,6}\.\d{4,}$/.test(value) && Number(value) >= Number(values[index - 1] ?? 0))
  );
}

function onlyCandidate(file: RowFile): string {
  const { nested = [] } = file;
  const isRivalled = startsWithStopwatch(file);
  const columns = file.columns.filter(
    (name) =>
      !file.durations?.has(name) && !(isRivalled && MADE_UP_NAME.test(name) && most(valuesOf(file, name), isNumeral)),
  );
  const own = OWN_NAMES.find((name) => columns.includes(name));
  if (own !== undefined) return own;
  const clear = columns.filter((name) => isClearlyTime(name, valuesOf(file, name)));
  const candidates =
    [
      clear.filter((name) => !nested.includes(name)),
      clear,
      // Its unit is then asked for, or each of its values is reported.
      columns.filter((name) => /^(t|ts|time|timestamp)$/i.test(name) && !likelyUnit(valuesOf(file, name))),
    ].find(({ length }) => length > 0) ?? [];
  const varying = candidates.filter((name) => new Set(valuesOf(file, name)).size > 1);
  const named = candidates.filter((name) => /^[_@]?time(stamp)?$/i.test(name));
  // An export may repeat the start and end of its range on every row.
  const [only, other] = named.length === 1 && varying.every((name) => named.includes(name)) ? named : candidates;
  if (only !== undefined && other === undefined) return only;
  const cause =
    only === undefined
      ? `No column of ${basename(file.path)} is clearly a time. It has ${listed(file.columns, COLUMNS_LISTED)}`
      : `Several columns of ${basename(file.path)} could be its time: ${listed(candidates, COLUMNS_LISTED)}`;
  throw new CambiumError('usage', `${cause}. Choose the time column${hint({ field: 'time' })}.`);
}

/** Two seconds in nanoseconds is also a date in seconds, so a number needs its name and its course to agree. */
function isClearlyTime(name: string, values: readonly string[]): boolean {
  const [said, unit] = [timeInName(name), likelyUnit(values)];
  const isMadeUp = MADE_UP_NAME.test(name);
  if (most(values, isDate)) return said !== undefined || isMadeUp || !most(values, isNumeral);
  if (unit === undefined || said === 'moment') return unit !== undefined;
  if (said === undefined && !isMadeUp) return false;
  const reader = new TimeValues(unit);
  const times = values.flatMap((value) =>
    isNumeral(value) && plausibleUnitOf(value) === unit ? reader.read(value) : [],
  );
  const steps = times.slice(1).map((time, index) => time - (times[index] ?? time));
  const isInOrder = steps.every((step) => step >= 0n) || steps.every((step) => step <= 0n);
  const isClose = steps.every((step) => step < DAY && step > -DAY);
  const isPast = times.every((time) => time < now() + 365n * DAY);
  if (/^[_@]?(t|time)$/i.test(name)) return isPast || isClose || isInOrder;
  // Lengths in nanoseconds that differ a little are seconds that leap to and fro.
  if (isMadeUp && unit === 's' && !isInOrder && 4 * steps.filter((step) => step < -5n * MINUTE).length > steps.length)
    return false;
  return isPast && (isClose || (!isMadeUp && (isInOrder || unit !== 's')));
}

function valuesOf({ columns, sample }: RowFile, name: string): string[] {
  const index = columns.indexOf(name);
  return sample.map((row) => withDecimalPoint(row[index]?.trim() ?? '')).filter(Boolean);
}

/** A few bad rows must not hide the column. */
const most = (values: readonly string[], test: (value: string) => boolean): boolean =>
  values.length > 0 && values.filter(test).length * 2 >= values.length;

const likelyUnit = (values: readonly string[]): TimeUnit | undefined =>
  TIME_UNITS.find((unit) => most(values, (value) => isNumeral(value) && plausibleUnitOf(value) === unit));
