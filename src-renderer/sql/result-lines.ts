// A query's result as lines over time.

import { cellText } from '../../src-main/common/cell-text.ts';
import { ascending } from '../../src-main/common/collections.ts';
import type { Range } from '../../src-main/common/span.ts';
import { parseTime } from '../../src-main/common/time-parse.ts';
import { COLOURS } from '../../src-main/contract/labels.ts';
import { peakOf, type PlottedLine } from '../../src-main/contract/lines.ts';
import type { Cell, SqlResult } from '../../src-main/contract/tables.ts';

export const isNumeric = (type: string): boolean =>
  /^(U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE|FLOAT|DECIMAL\(.*\))$/.test(type);
export const isTime = (type: string): boolean => /^TIMESTAMP(_[A-Z]+| WITH TIME ZONE)?$/.test(type);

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
export function linesOf({ columns, rows }: SqlResult): { lines: PlottedLine[]; total: number; range: Range } {
  const places = (isWanted: (type: string) => boolean): number[] =>
    columns.flatMap(({ type }, place) => (isWanted(type) ? place : []));
  const [[time = 0], numbers, texts] = [
    places(isTime),
    places(isNumeric),
    places((type) => /^(VARCHAR|MAP.*)$/.test(type)),
  ];
  const timed = rows
    .flatMap((cells) => {
      const at = timeOf(cells[time]);
      return at === undefined ? [] : { at, cells };
    })
    .sort((a, b) => ascending(a.at, b.at));
  const groups = Map.groupBy(timed, ({ cells }) => texts.map((place) => cellText(cells[place] ?? '')).join(' '));
  const all = [...groups].flatMap(([group, own]) => numbers.map((place) => ({ group, own, place })));
  const lines = all.slice(0, COLOURS).map(({ group, own, place }, index) => {
    const [times, values] = [
      BigInt64Array.from(own, ({ at }) => at),
      Float64Array.from(own, ({ cells }) => numberOf(cells[place])),
    ];
    return {
      ...{ times, values, ...peakOf(times, values) },
      name: [columns[place]?.name, groups.size > 1 ? group : ''].join(' ').trim(),
      colour: index,
      isDashed: false,
    };
  });
  return { lines, total: all.length, range: { from: timed[0]?.at ?? 0n, to: (timed.at(-1)?.at ?? 0n) + 1n } };
}
