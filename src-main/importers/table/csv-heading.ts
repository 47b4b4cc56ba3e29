// A header may take several lines: names of groups above it, and below it units, or the names of an index.

import { UNITS } from '../../common/units.ts';
import { type CsvRecord, trimmed } from './csv-records.ts';
import { isMarker, looksLikeNumber } from './csv-values.ts';

export interface Heading {
  names: string[];
  /** By place. */
  units: (string | undefined)[];
  /** Those that it was read from, in order. */
  lines: CsvRecord[];
}

export const isComment = ({ cells: [first = ''] }: CsvRecord): boolean => /^\s*(#|\/\/)/.test(first);

export const namesIn = (header: CsvRecord): string[] =>
  trimmed(header).map((name, place) => (place === 0 && isComment(header) ? name.replace(/^(#|\/\/)+\s*/, '') : name));

const hasNumber = (cells: readonly string[]): boolean => cells.some((cell) => /^[-+.]?\d[\d.,:/ -]*$/.test(cell));

/** `around` are the lines above the table's first `row`, with the header among them. */
export function headingOf(header: CsvRecord, around: readonly CsvRecord[], row: CsvRecord | undefined): Heading {
  const place = around.indexOf(header);
  const heading: Heading = { names: namesIn(header), units: [], lines: [header] };
  for (const above of around.slice(0, place).toReversed()) {
    const grouped = above.line + 1 === heading.lines[0]?.line && withGroups(heading.names, namesIn(above));
    if (!grouped) break;
    [heading.names, heading.lines] = [grouped, [above, ...heading.lines]];
  }
  const isGrouped = heading.lines.length > 1;
  for (const line of around.slice(place + 1)) {
    if (!row || isComment(line) || heading.units.length > 0) break;
    const cells = namesIn(line);
    if (namesIndex(line, header, isGrouped))
      heading.names = heading.names.map((name, at) => (cells[at] === '' ? name : (cells[at] ?? name)));
    else if (isUnits(line, row)) heading.units = cells.map((cell) => (isMarker(cell) ? undefined : unbracketed(cell)));
    else break;
    heading.lines.push(line);
  }
  return heading;
}

/**
 * Names get their group's in front. A merged cell is saved as its first. Unless both lines leave room for an index, the
 * upper may be a title, and so counts only where it tells repeated names apart.
 */
function withGroups(names: readonly string[], above: readonly string[]): string[] | undefined {
  if (above.length > names.length) return undefined;
  let latest = '';
  const groups = names.map((_, place) => (latest = above[place] === '' ? latest : (above[place] ?? latest)));
  const isLevel =
    above[0] === '' && names[0] === '' && above.length === names.length && above.filter(Boolean).length > 1;
  const repeated = repeatedIn(names);
  const needed = new Set(groups.filter((_, place) => isLevel || repeated.has(names[place] ?? '')));
  const joined = names.map((name, place) =>
    name && needed.has(groups[place] ?? '') ? `${groups[place]} ${name}`.trim() : name,
  );
  return isLevel || (repeated.size > 0 && repeatedIn(joined).size === 0) ? joined : undefined;
}

function repeatedIn(names: readonly string[]): Set<string> {
  const lastPlaces = new Map(names.map((name, place) => [name, place]));
  return new Set(names.filter((name, place) => name !== '' && lastPlaces.get(name) !== place));
}

/** Whether it names the first columns alone, which the header does not. Below groups, the header names its own level there. */
export function namesIndex(line: CsvRecord, header: CsvRecord, isGrouped = false): boolean {
  const [cells, names] = [namesIn(line), namesIn(header)];
  const count = cells.indexOf('');
  return (
    count > 0 &&
    cells.length === names.length &&
    !hasNumber(cells) &&
    cells.every((cell, place) => (place < count ? names[place] === '' || (isGrouped && place === 0) : cell === ''))
  );
}

const unbracketed = (cell: string): string => cell.replace(/^[[(]\s*(.*?)\s*[\])]$/, '$1');

/** Whether it has no number, and a clear unit above one of the row's. */
export function isUnits(line: CsvRecord, row: CsvRecord): boolean {
  const [cells, values] = [namesIn(line), trimmed(row)];
  const isClear = (cell: string, place: number): boolean =>
    looksLikeNumber(values[place] ?? '') && !isMarker(cell) && (UNITS.has(unbracketed(cell)) || /^\[.+\]$/.test(cell));
  return !hasNumber(cells) && cells.some(isClear);
}
