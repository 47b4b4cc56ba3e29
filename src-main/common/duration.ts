import { CambiumError } from './errors.ts';

export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;
export const DAY = 24n * HOUR;

/** Largest first. `typed` is how a command line spells the unit, and `written` how prose does. */
const UNITS = [
  { size: DAY, typed: 'd', written: 'd', others: ['day', 'days'] },
  { size: HOUR, typed: 'h', written: 'h', others: ['hr', 'hrs', 'hour', 'hours'] },
  { size: MINUTE, typed: 'm', written: 'min', others: ['mins', 'minute', 'minutes'] },
  { size: SECOND, typed: 's', written: 's', others: ['sec', 'secs', 'second', 'seconds'] },
  { size: MILLISECOND, typed: 'ms', written: 'ms', others: [] },
  { size: 1000n, typed: 'us', written: 'µs', others: [] },
  { size: 1n, typed: 'ns', written: 'ns', others: [] },
];

const SIZES = new Map([
  ...UNITS.flatMap(({ size, typed, written, others }) =>
    [typed, written, ...others].map((name) => [name, size] as const),
  ),
  ...['w', 'week', 'weeks'].map((name) => [name, 7n * DAY] as const),
]);

const TERM = /\s*(\d+)(?:\.(\d+))?\s*([a-zµ]+)/giy;

/** Reads `90s`, `1h30m` or `1.5 days` as nanoseconds. */
export function parseDuration(text: string): bigint {
  const refuse = (reason: string): CambiumError => new CambiumError('usage', `"${text}" is not a duration. ${reason}`);
  const terms = [...text.matchAll(TERM)];
  if (terms.length === 0 || terms.map(([term]) => term).join('') !== text.trimEnd()) {
    throw refuse('Write a number and a unit, like 90s, 7d or 1h30m.');
  }
  return terms.reduce((total, [, whole = '', fraction = '', unit = '']) => {
    // Taking months for minutes would make retention delete nearly everything.
    if (unit === 'M') throw refuse('"M" could mean minutes or months: write m for minutes, or count days.');
    const size = SIZES.get(unit.toLowerCase());
    if (size === undefined) throw refuse(`"${unit}" is not one of ns, us, ms, s, m, h, d and w.`);
    return total + (BigInt(whole + fraction) * size) / 10n ** BigInt(fraction.length);
  }, 0n);
}

/** A duration as the library takes it: nanoseconds, or text. */
export const toNanoseconds = (duration: bigint | string): bigint =>
  typeof duration === 'bigint' ? duration : parseDuration(duration);

/** A duration that time is divided by. */
export function toStep(duration: bigint | string, name: 'step' | 'bucket' = 'step'): bigint {
  const length = toNanoseconds(duration);
  if (length <= 0n) throw new CambiumError('usage', `A ${name} must be longer than 0.`);
  return length;
}

function split(duration: bigint): { count: bigint; typed: string; written: string }[] {
  let rest = duration;
  return UNITS.map(({ size, typed, written }) => {
    const count = rest / size;
    rest %= size;
    return { count, typed, written };
  });
}

/** For reading: the two largest units, such as `1 min 42 s`. */
export function formatDuration(duration: bigint): string {
  // Jitter would otherwise make 49 s read as 48 s 999 ms.
  const parts = split(duration < 10n * SECOND ? duration : ((duration + SECOND / 2n) / SECOND) * SECOND);
  const largest = parts.findIndex(({ count }) => count > 0n);
  if (largest < 0) return '0 s';
  const shown = parts.slice(largest, largest + 2).filter(({ count }) => count > 0n);
  return shown.map(({ count, written }) => `${count} ${written}`).join(' ');
}

/** Exact, as `parseDuration` reads it. */
export function typedDuration(duration: bigint): string {
  const parts = split(duration).filter(({ count }) => count > 0n);
  return parts.map(({ count, typed }) => `${count}${typed}`).join('') || '0s';
}
