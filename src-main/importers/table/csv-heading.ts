// A header may take several lines: names of groups above it, and below it units, or the name of an index.

import { type CsvRecord, trimmed } from './csv-records.ts';
import { isMarker, looksLikeNumber } from './csv-values.ts';
import { UNITS } from './units.ts';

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

/** `around` are the lines above the table's first `row`, with the header among them. */
export function headingOf(header: CsvRecord, around: readonly CsvRecord[], row: CsvRecord | undefined): Heading {
  const place = around.indexOf(header);
  const heading: Heading = { names: namesIn(header), units: [], lines: [header] };
  const above = around[place - 1];
  const grouped = above?.line === header.line - 1 && withGroups(heading.names, namesIn(above));
  if (above && grouped) [heading.names, heading.lines] = [grouped, [above, header]];
  for (const line of row ? around.slice(place + 1) : []) {
    const cells = namesIn(line);
    const units = unitsIn(cells, row ? trimmed(row) : []);
    if (units) heading.units = units;
    else if (
      isComment(line) ||
      !cells.every((cell, at) => cell === '' || (heading.names[at] === '' && !/^[\W\d]/.test(cell)))
    )
      break;
    else heading.names = heading.names.map((name, at) => name || (cells[at] ?? ''));
    heading.lines.push(line);
  }
  return heading;
}

/** Names that repeat get their group's in front, if that tells them apart. A merged cell is saved as its first. */
function withGroups(names: readonly string[], above: readonly string[]): string[] | undefined {
  const isRepeated = (name: string, place: number, all: readonly string[]): boolean =>
    name !== '' && all.indexOf(name) !== place;
  if (above.length > names.length || !names.some(isRepeated)) return undefined;
  let latest = '';
  const groups = names.map((_, place) => (latest = above[place] === '' ? latest : (above[place] ?? latest)));
  const repeated = new Set(names.filter(isRepeated));
  const needed = new Set(groups.filter((_, place) => repeated.has(names[place] ?? '')));
  const joined = names.map((name, place) =>
    name && needed.has(groups[place] ?? '') ? `${groups[place]} ${name}`.trim() : name,
  );
  return joined.some(isRepeated) ? undefined : joined;
}

/** Undefined unless most of what stands above the row's numbers is clearly a unit, and none of it is a number. */
function unitsIn(cells: readonly string[], row: readonly string[]): Heading['units'] | undefined {
  const given = cells.map((cell, place) => (looksLikeNumber(row[place] ?? '') && !isMarker(cell) ? cell : ''));
  const units = given.map((cell) => cell.replace(/^[[(]\s*(.*?)\s*[\])]$/, '$1') || undefined);
  const clear = units.filter((unit, place) => unit !== undefined && (UNITS.has(unit) || unit !== given[place]));
  const isUnits = clear.length > 0 && 2 * clear.length >= given.filter(Boolean).length;
  return isUnits && !cells.some((cell) => /^[-+.]?\d[\d.,:/ -]*$/.test(cell)) ? units : undefined;
}
