// Finds which column is time, and its unit. Where that is in doubt, it asks.

import { basename } from 'node:path';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { isNumeral, plausibleUnitOf, TIME_UNITS, type TimeUnit } from '../../common/time-values.ts';
import { listed } from '../../common/words.ts';
import type { Choices } from '../importing.ts';
import type { RowFile } from './row-file.ts';
import { isDate } from './times.ts';

/** Those of Cambium's own exports, which are nanoseconds. */
const OWN_NAMES = ['_ts', 'ts_ns'];
const TIME_NAME = /^(t|when|.*[a-z]_?at)$|(^|[^a-z])(ts|epoch|unix)([^a-z]|$)|time|date|zeit/i;
/** `elapsed` looks like a time of day too. */
const CLOCK_NAME = /^(time([ _]?(of[ _]day|\(?utc\)?))?|clock|(uhr)?zeit|heure|h?ora|tijd|column\d+)$/i;
export const MIDNIGHT = /[ t]0?0:00(:00(\.0+)?)?$/i;
const CLOCK_ONLY = /^\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m|z|utc|[+-]\d\d:?\d\d)?$/i;
const COLUMNS_LISTED = 12;

export interface TimeColumn {
  name: string;
  /** The column with the time of day, where `name` has only the date. */
  clock: string | undefined;
  /** Undefined for dates. */
  unit: TimeUnit | undefined;
  isUnitGuessed: boolean;
}

/** The column of that name, in whatever letter case. */
export function columnNamed({ columns, path }: RowFile, wanted: string): string {
  const alike = columns.filter((name) => name.toLowerCase() === wanted.trim().toLowerCase());
  const [found] = columns.includes(wanted) ? [wanted] : alike.length === 1 ? alike : [];
  if (found !== undefined) return found;
  throw new CambiumError(
    'no-match',
    `${basename(path)} has no column "${wanted}". It has ${listed(columns, COLUMNS_LISTED)}.`,
  );
}

export function timeColumnOf(file: RowFile, choices: Choices): TimeColumn {
  const wanted = choices.time ?? file.stated?.time;
  const name = wanted === undefined ? onlyCandidate(file) : columnNamed(file, wanted);
  const values = valuesOf(file, name);
  if (
    !most(values, isNumeral) ||
    (choices.timeUnit === undefined && file.stated?.unit === undefined && values.every(isDate))
  ) {
    const isClock = (other: string): boolean =>
      CLOCK_NAME.test(other) && most(valuesOf(file, other), (value) => CLOCK_ONLY.test(value));
    const clocks = values.some((value) => value.replace(MIDNIGHT, '').includes(':'))
      ? []
      : file.columns.filter(isClock);
    if (clocks.length > 1)
      throw new CambiumError(
        'usage',
        `${basename(file.path)} has dates in ${name}, and times of day in ${listed(clocks)}. Join one to the date first.`,
      );
    return { name, clock: clocks[0], unit: choices.timeUnit, isUnitGuessed: false };
  }

  const stated =
    choices.timeUnit ??
    (name === file.stated?.time ? file.stated.unit : undefined) ??
    (OWN_NAMES.includes(name) ? 'ns' : undefined);
  const unit = stated ?? likelyUnit(values);
  if (unit !== undefined) return { name, clock: undefined, unit, isUnitGuessed: stated === undefined };
  const cause = `The unit of ${name} in ${basename(file.path)} cannot be told from a value such as ${values[0]}`;
  const days = /^[34]\d{4}([.,]|$)/.test(values[0] ?? '')
    ? " If these are a spreadsheet's day numbers, format them as dates there."
    : '';
  throw new CambiumError(
    'usage',
    `${cause}. Say whether it counts s, ms, us or ns since 1970${hint({ field: 'timeUnit' })}.${days}`,
  );
}

function onlyCandidate(file: RowFile): string {
  const own = OWN_NAMES.find((name) => file.columns.includes(name));
  if (own !== undefined) return own;
  const isNumericTime = (name: string): boolean => TIME_NAME.test(name) && most(valuesOf(file, name), isNumeral);
  const likely = file.columns.filter((name) => {
    const values = valuesOf(file, name);
    return most(values, isDate) || (isNumericTime(name) && likelyUnit(values) !== undefined);
  });
  const candidates = likely.length > 0 ? likely : file.columns.filter((name) => /^(t|ts|time|timestamp)$/i.test(name));
  const [only] = candidates;
  if (only !== undefined && candidates.length === 1) return only;
  const cause =
    only === undefined
      ? `No column of ${basename(file.path)} is clearly a time. It has ${listed(file.columns, COLUMNS_LISTED)}`
      : `Several columns of ${basename(file.path)} could be its time: ${listed(candidates, COLUMNS_LISTED)}`;
  throw new CambiumError('usage', `${cause}. Choose the time column${hint({ field: 'time' })}.`);
}

function valuesOf({ columns, sample }: RowFile, name: string): string[] {
  const index = columns.indexOf(name);
  return sample.map((row) => row[index]?.trim() ?? '').filter(Boolean);
}

/** A few bad rows must not hide the column. */
const most = (values: readonly string[], test: (value: string) => boolean): boolean =>
  values.length > 0 && values.filter(test).length * 2 >= values.length;

const likelyUnit = (values: readonly string[]): TimeUnit | undefined =>
  TIME_UNITS.find((unit) => most(values, (value) => isNumeral(value) && plausibleUnitOf(value) === unit));
