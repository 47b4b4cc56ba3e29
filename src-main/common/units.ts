// The units that a number may carry, and how they compare in size.

import { PER_SECOND } from './quantities.ts';

/** `factor` times ten to the `power` gives the base unit. The power stays apart, so that scaling by it is exact. */
export interface Unit {
  base: string;
  factor: number;
  power: number;
}

const POWERS = { n: -9, u: -6, µ: -6, μ: -6, m: -3, '': 0, k: 3, K: 3, M: 6, G: 9, T: 12, P: 15 };
const DIGITAL = ['B', 'B/s', 'Bps', 'b', 'b/s', 'bit', 'bit/s', 'bps', 'bits/sec', 'Bytes', 'Bytes/sec'];
const PREFIXED = [...DIGITAL, 's', 'Hz', 'W', 'Wh', 'V', 'A', 'Ah', 'J', 'Pa', 'ops', 'ops/s', 'req/s'];
const COUNTED = ['ops/s', 'req/s', 'io/s', 'rd/s', 'wr/s', 'msg/s', 'p/s'];
const PLAIN = [
  ...'% °C °F K ° rpm dB dBm fps iops pps ppm bar mbar psi lux count'.split(' '),
  ...'MT/s GT/s m/s km/h mph mm cm km kg'.split(' '),
  ...COUNTED,
];
const SECONDS = { sec: 1, second: 1, min: 60, minute: 60, hour: 3600, day: 86_400, week: 604_800 };

/** Other spellings of a base unit. */
const SYNONYMS = new Map(
  Object.entries({
    B: ['Bytes', 'bytes'],
    'B/s': ['Bps', 'Bytes/sec'],
    b: ['bit'],
    'b/s': ['bit/s', 'bps', 'bits/sec'],
    '°C': ['℃', 'C', 'degC', 'Deg C'],
    '°F': ['F'],
    '%': ['percent'],
    ...{ rpm: ['RPM'], fps: ['FPS'], iops: ['IOPS', 'io/s'], V: ['Volts'], A: ['Amps'], W: ['Watts'] },
    ...{ 'ops/s': ['ops/sec'], 'req/s': ['req/sec', 'rps'] },
  }).flatMap(([base, others]) => others.map((other) => [other, base] as const)),
);

export const UNITS = new Map<string, Unit>([
  ...PREFIXED.flatMap((base) =>
    Object.entries(POWERS)
      // Nobody counts thousandths of a byte, so `mb` is some other thing.
      .filter(([, power]) => power >= 0 || !DIGITAL.includes(base))
      .map(([prefix, power]) => [prefix + base, { base, factor: 1, power }] as const),
  ),
  ...DIGITAL.flatMap((base) =>
    ['Ki', 'Mi', 'Gi', 'Ti', 'Pi'].map(
      (prefix, place) => [prefix + base, { base, factor: 1024 ** (place + 1), power: 0 }] as const,
    ),
  ),
  ...[...PLAIN, ...SYNONYMS.keys()].map((base) => [base, { base, factor: 1, power: 0 }] as const),
  // Dashboards write 1.2K ops/s.
  ...COUNTED.flatMap((base) =>
    (['K', 'M'] as const).map((prefix) => [`${prefix} ${base}`, { base, factor: 1, power: POWERS[prefix] }] as const),
  ),
  ...Object.entries(SECONDS).flatMap(([name, factor]) =>
    [name, `${name}s`].map((spelled) => [spelled, { base: 's', factor, power: 0 }] as const),
  ),
  ['h', { base: 's', factor: 3600, power: 0 }],
  ['hPa', { base: 'Pa', factor: 1, power: 2 }],
  ...Object.entries({ msec: -3, milliseconds: -3, usec: -6, microseconds: -6, nsec: -9, nanoseconds: -9 }).map(
    ([name, power]) => [name, { base: 's', factor: 1, power }] as const,
  ),
]);

function unitNamed(name: string | null): Unit | undefined {
  const isRate = name?.endsWith(PER_SECOND) === true;
  const own = UNITS.get(name?.slice(0, isRate ? -PER_SECOND.length : undefined) ?? '');
  return own && { ...own, base: (SYNONYMS.get(own.base) ?? own.base) + (isRate ? '/s' : '') };
}

/** Only where both are known, since a name that is not may be another spelling. */
export function measureOtherThings(name: string | null, other: string | null): boolean {
  const [one, another] = [unitNamed(name), unitNamed(other)];
  return one !== undefined && another !== undefined && one.base !== another.base;
}

/** What puts a value in the other unit. It is 1 unless both are known, and measure one thing. */
export function factorBetween(name: string | null, other: string | null): number {
  const [from, to] = [unitNamed(name), unitNamed(other)];
  return from && from.base === to?.base ? (from.factor / to.factor) * 10 ** (from.power - to.power) : 1;
}

/** For ranking values of several units, in which 1.8 s is more than 900 ms. */
export function inBaseUnit(value: number, name: string | null): number {
  const { factor = 1, power = 0 } = unitNamed(name) ?? {};
  return value * factor * 10 ** power;
}

/** Undefined if they measure different things. */
export function smallestUnit(names: readonly string[]): string | undefined {
  const bases = new Set(names.map((name) => unitNamed(name)?.base ?? name));
  return bases.size === 1 ? names.toSorted((a, b) => inBaseUnit(1, a) - inBaseUnit(1, b))[0] : undefined;
}

/** `power [W]` or `latency (ms)`. Round brackets hold many other things, so there the unit must be a known one. A repeated name ends in `#2`. */
export function unitInName(name: string): string | undefined {
  const [, square, round] = /.(?:\[\s*([^\d\s.\]][^\]]{0,15}?)\s*\]|\(\s*(\S+?)\s*\))(?:#\d+)?$/.exec(name) ?? [];
  return square ?? (round !== undefined && UNITS.has(round) ? round : undefined);
}
