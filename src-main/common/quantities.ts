// Values in words, scaled to their unit. These are rounded.

export const PER_SECOND = '/second';

const PREFIXES = ['n', 'µ', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const ONE = PREFIXES.indexOf('');

interface Scale {
  symbol: string;
  /** What a stored value is multiplied by, to be in that unit. */
  factor: number;
  /** The least and the greatest power of a thousand that it takes a prefix for. */
  powers: [number, number];
}

const scale = (symbol: string, factor: number, least: number, greatest = 6): Scale => ({
  symbol,
  factor,
  powers: [least, greatest],
});
const [seconds, bytes] = [(factor: number) => scale('s', factor, -3, 0), (factor: number) => scale('B', factor, 0)];

const SCALES = new Map<string, Scale>([
  ...Object.entries({
    nanoseconds: 1e-9,
    microseconds: 1e-6,
    milliseconds: 1e-3,
    seconds: 1,
    ns: 1e-9,
    us: 1e-6,
    µs: 1e-6,
    ms: 1e-3,
    s: 1,
  }).map(([unit, factor]) => [unit, seconds(factor)] as const),
  ...Object.entries({ bytes: 1, B: 1, kB: 1e3, MB: 1e6, GB: 1e9 }).map(
    ([unit, factor]) => [unit, bytes(factor)] as const,
  ),
  ...Object.entries({
    [`nanoseconds${PER_SECOND}`]: scale('cores', 1e-9, 0, 0),
    [`milliJoules${PER_SECOND}`]: scale('W', 1e-3, -1),
    bits: scale('b', 1, 0),
    Hz: scale('Hz', 1, 0),
    W: scale('W', 1, -1),
    milliwatts: scale('W', 1e-3, -1),
    milliJoules: scale('J', 1e-3, -1),
    percentage: scale('%', 1, 0, 0),
    ratio: scale('%', 100, 0, 0),
    Celsius: scale('°C', 1, 0, 0),
  }),
]);

/** A count of things, such as packets, needs no symbol. Any other unit is shown as it is. */
function scaleOf(unit: string | null): Scale {
  const known = SCALES.get(unit ?? '');
  if (known) return known;
  if (unit?.endsWith(PER_SECOND)) {
    const own = scaleOf(unit.slice(0, -PER_SECOND.length));
    return { ...own, symbol: `${own.symbol}/s` };
  }
  const isCount = !unit || (/^[a-z]{4,}s$/.test(unit) && unit !== 'cores');
  return isCount ? scale('', 1, 0) : scale(unit, 1, 0, 0);
}

/** `317 µs`, `1.55 M/s`, `42.6 MB/s`. */
export function formatQuantity(value: number, unit: string | null, digits = 3): string {
  const { symbol, factor, powers } = scaleOf(unit);
  const scaled = Number((value * factor).toPrecision(digits));
  if (scaled === 0 || !Number.isFinite(scaled)) return String(scaled);
  const power = Math.max(powers[0], Math.min(powers[1], Math.floor(Math.log10(Math.abs(scaled)) / 3)));
  // In a unit that takes no prefix, 1024 must not become 1020.
  const shown = (value * factor) / 1000 ** power;
  const figure =
    Math.abs(shown) >= 10 ** digits && Math.abs(shown) < 1e15 ? Math.round(shown) : Number(shown.toPrecision(digits));
  return `${figure} ${PREFIXES[ONE + power] ?? ''}${symbol}`.trimEnd();
}

/** What a list of metrics says of a unit: `B/s`, `cores` or `time`. */
export function unitSymbol(unit: string | null): string {
  const { symbol } = scaleOf(unit);
  return symbol === 's' ? 'time' : symbol;
}
