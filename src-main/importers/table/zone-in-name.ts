// A time column's name may say which zone its dates are in: `Time (CEST)`, `Date Time, GMT-07:00`.

import { getOrAdd } from '../../common/collections.ts';
import { attempt } from '../../common/errors.ts';
import { ABBREVIATIONS } from '../../common/local-times.ts';
import { TimeZone } from '../../common/time-zone.ts';

const OFFSET = /(?:UTC|GMT) ?([+-])(\d\d?)(?::?(\d\d))?/i;
const PLACE = /[A-Z][a-z]+(?:\/[A-Z][\w-]+)+/;
const LONG_NAME = /(?:[A-Z][\w.]* )+(?:Standard|Daylight|Summer) Time/;

const AMERICAN = new Map(Object.entries({ ET: 'New_York', CT: 'Chicago', MT: 'Denver', PT: 'Los_Angeles' }));
/** In small letters, these abbreviations are as likely words. */
const WORDS = /^(est|ast|ist|wet|west)$/i;

/** Finding them formats every zone's name, which is too slow to repeat for each file of a folder. */
const offsetsByName = new Map<string, string[]>();

/** `zone` is undefined where the words do not mean one zone alone. */
export function zoneInName(name: string): { words: string; zone: TimeZone | undefined } | undefined {
  const [offset, sign = '', hours = '', minutes = '00'] = OFFSET.exec(name) ?? [];
  if (offset) return { words: offset, zone: onlyZone([`${sign}${hours.padStart(2, '0')}:${minutes}`]) };
  const [place] = PLACE.exec(name) ?? [];
  const placed = place && onlyZone([place]);
  if (placed) return { words: place, zone: placed };
  const [long] = LONG_NAME.exec(name) ?? [];
  if (long) return { words: long, zone: onlyZone(getOrAdd(offsetsByName, long, () => offsetsCalled(long))) };
  const [, region = ''] = /[([]([ECMP]T)[)\]]/.exec(name) ?? [];
  if (region) return { words: region, zone: onlyZone([`America/${AMERICAN.get(region)}`]) };
  const meaningOf = (word: string): number[] | undefined =>
    ABBREVIATIONS.get(WORDS.test(word) ? word : word.toUpperCase());
  const short = name.split(/[^A-Za-z]+/).find(meaningOf);
  return short ? { words: short, zone: onlyZone(meaningOf(short)?.map(offsetOf) ?? []) } : undefined;
}

function onlyZone(names: readonly string[]): TimeZone | undefined {
  const [only, other] = new Set(names);
  return only !== undefined && other === undefined ? attempt(() => new TimeZone(only)) : undefined;
}

const offsetOf = (hours: number): string =>
  `${hours < 0 ? '-' : '+'}${new Date(Math.abs(hours) * 3_600_000).toISOString().slice(11, 16)}`;

/** Of the zones that go by this name in winter or in summer. */
function offsetsCalled(name: string): string[] {
  const year = new Date().getFullYear();
  const shown = (timeZone: string, timeZoneName: 'long' | 'longOffset', month: number): string =>
    new Intl.DateTimeFormat('en', { timeZone, timeZoneName }).format(new Date(year, month)).replace(/^\S+ /, '');
  return Intl.supportedValuesOf('timeZone').flatMap((zone) =>
    [0, 6]
      .filter((month) => shown(zone, 'long', month) === name)
      .map((month) => shown(zone, 'longOffset', month).slice(3)),
  );
}
