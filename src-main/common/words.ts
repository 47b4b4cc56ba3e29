import { CambiumError } from './errors.ts';

const SIZE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];

/** What every front says of live rows that Cambium has no encoder for. */
export const SAFE_BUT_UNREADABLE = 'They are safe, but cannot be shown, sealed or exported here.';

// Intl would do this and `listed`, but starting it takes a fifth of a short command's time.
export const formatCount = (count: number): string => String(count).replace(/(?<=^-?\d+)(?=(\d{3})+(\.|$))/g, ',');

/** Decimal, with three digits: `1.37 GB`. */
export function formatSize(bytes: number): string {
  if (bytes < 1000) return `${Math.round(bytes)} B`;
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(rounded) / 3), SIZE_UNITS.length - 1);
  return `${(rounded / 1000 ** power).toPrecision(3)} ${SIZE_UNITS[power] ?? ''}`;
}

/** `99.9%`. It rounds down, so that only the whole is `100%`. */
export const formatShare = (share: number): string => `${Math.floor(share * 1000) / 10}%`;

/** Reads `2GB`, `512 MiB` or a number of bytes. */
export function parseSize(text: string): number {
  const [, count, prefix = '', binary] = /^(\d+(?:\.\d+)?)\s*(?:([kmgtp])(i)?)?b?$/i.exec(text.trim()) ?? [];
  if (count === undefined) throw new CambiumError('usage', `"${text}" is not a size. Write it like 2GB or 512MiB.`);
  const power = prefix === '' ? 0 : 'kmgtp'.indexOf(prefix.toLowerCase()) + 1;
  return Math.round(Number(count) * (binary ? 1024 : 1000) ** power);
}

/** A size as the library takes it: bytes, or text. */
export const toBytes = (size: number | string): number => (typeof size === 'number' ? size : parseSize(size));

export const sentence = (clause: string): string => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

/** `1 row`, `1,204 rows`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** `a, b and c`, or `a, b and 7 more` past `most` names. */
export function listed(names: readonly string[], most = 4): string {
  const shown = names.length > most ? [...names.slice(0, most), `${formatCount(names.length - most)} more`] : names;
  return shown.length < 2 ? shown.join() : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1) ?? ''}`;
}

/** `wanted`, or the first of `numbered(2)`, `numbered(3)`… that is not taken. */
export function unusedName(
  wanted: string,
  isTaken: (name: string) => boolean,
  numbered = (n: number): string => `${wanted}#${n}`,
): string {
  let name = wanted;
  for (let n = 2; isTaken(name); n++) name = numbered(n);
  return name;
}

/** As `unusedName`, and it adds the name to `taken`. */
export function claimName(wanted: string, taken: Set<string>, numbered?: (n: number) => string): string {
  const name = unusedName(wanted, (each) => taken.has(each), numbered);
  taken.add(name);
  return name;
}

/** As `claimName`, where names that differ only by case are one. `taken` has them in lower case. */
export function claimFolded(wanted: string, taken: Set<string>, numbered?: (n: number) => string): string {
  const name = unusedName(wanted, (each) => taken.has(each.toLowerCase()), numbered);
  taken.add(name.toLowerCase());
  return name;
}
