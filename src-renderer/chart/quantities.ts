// A chart's values in words. These are rounded, and the grid has the exact ones.

const figures = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 4 });
const SCALES: Record<string, string[] | undefined> = {
  nanoseconds: ['ns', 'µs', 'ms', 's'],
  bytes: ['B', 'kB', 'MB', 'GB', 'TB', 'PB'],
};
const PLAIN = ['', 'k', 'M', 'G', 'T', 'P', 'E'];

export function formatQuantity(value: number, unit: string | null, isRate: boolean): string {
  const names = (unit !== null && Object.hasOwn(SCALES, unit) ? SCALES[unit] : undefined) ?? PLAIN;
  const power = Math.max(0, Math.min(names.length - 1, Math.floor(Math.log10(Math.abs(value)) / 3)));
  return `${figures.format(value / 1000 ** power)} ${names[power] ?? ''}`.trimEnd() + (isRate ? '/s' : '');
}
