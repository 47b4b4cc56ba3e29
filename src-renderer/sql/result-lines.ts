// A query's result as lines over time.

import { ascending } from '../../src-main/common/collections.ts';
import type { Range } from '../../src-main/common/span.ts';
import { parseTime } from '../../src-main/common/time-parse.ts';
import type { Cell, SqlResult } from '../../src-main/contract/tables.ts';
import { colourOf, MOST_LINES, type PlottedLine } from '../chart/plot.ts';

export const isNumeric = (type: string): boolean =>
  /^(U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE|FLOAT|DECIMAL\(.*\))$/.test(type);
export const isTime = (type: string): boolean => /^TIMESTAMP(_[A-Z]+)?$/.test(type);

const numberOf = (cell: Cell = null): number =>
  cell === null ? NaN : Number(typeof cell === 'object' ? cell.json : cell);

function timeOf(cell: Cell = null): bigint | undefined {
  try {
    return typeof cell === 'string' ? parseTime(cell, { rows: undefined }) : undefined;
  } catch {
    // DuckDB also has times such as infinity.
    return undefined;
  }
}

/** A line for each numeric column, and for each combination of the text columns. */
export function linesOf({ columns, rows }: SqlResult): { lines: PlottedLine[]; range: Range } {
  const places = (isWanted: (type: string) => boolean): number[] =>
    columns.flatMap(({ type }, place) => (isWanted(type) ? place : []));
  const [[time = 0], numbers, texts] = [places(isTime), places(isNumeric), places((type) => type === 'VARCHAR')];
  const timed = rows
    .flatMap((cells) => {
      const at = timeOf(cells[time]);
      return at === undefined ? [] : { at, cells };
    })
    .sort((a, b) => ascending(a.at, b.at));
  const groups = Map.groupBy(timed, ({ cells }) => texts.map((place) => cells[place] as string | null).join(' '));
  const lines = [...groups]
    .flatMap(([group, own]) => numbers.map((place) => ({ group, own, place })))
    .slice(0, MOST_LINES)
    .map(({ group, own, place }, index) => ({
      name: [columns[place]?.name, groups.size > 1 ? group : ''].join(' ').trim(),
      times: BigInt64Array.from(own, ({ at }) => at),
      values: Float64Array.from(own, ({ cells }) => numberOf(cells[place])),
      colour: colourOf(index),
      isDashed: false,
      shift: 0n,
    }));
  return { lines, range: { from: timed[0]?.at ?? 0n, to: (timed.at(-1)?.at ?? 0n) + 1n } };
}
