// Draws lines with uPlot. It works in doubles, so it gets times as offsets from the range's start.

import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Scale } from '../../src-main/common/time-scale.ts';
import { colourOf, digitsFor, figureOf, type PlottedLine, startsAtZero } from '../../src-main/contract/lines.ts';

/** The room on either side of the time axis. */
export const [PLOT_LEFT, PLOT_RIGHT] = [76, 12];
export const AXIS_FONT = '11px "Inter Variable"';

/** Has uPlot leave a line's whole gap blank, although other lines have points in it. */
const WHOLE_GAP: uPlot.JoinNullMode.Expand = 2;

export interface Plotted {
  lines: readonly PlottedLine[];
  unit: string | null;
  isLog: boolean;
  scale: Scale;
  height: number;
}

export function plot(target: HTMLElement, { lines, unit, isLog, scale, height }: Plotted): uPlot {
  const style = getComputedStyle(target);
  const token = (name: string): string => style.getPropertyValue(name);
  const { from, to } = scale.range;

  const tables = lines.map(({ times, values }): uPlot.AlignedData => [
    Array.from(times, (time) => Number(time - from)),
    Array.from(values, (value) => (Number.isNaN(value) || (isLog && value <= 0) ? null : value)),
  ]);
  const axis = {
    stroke: token('--muted'),
    font: AXIS_FONT,
    ticks: { show: false },
    grid: { stroke: token('--divider'), width: 1 },
  };
  const powers = (splits: number[]): (number | null)[] =>
    splits.map((split) => (split.toExponential(0).startsWith('1') ? split : null));
  const options: uPlot.Options = {
    width: PLOT_LEFT + scale.width + PLOT_RIGHT,
    height,
    padding: [8, PLOT_RIGHT, 8, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: [0, Number(to - from)] },
      y: isLog
        ? { distr: 3, range: (_, least, greatest) => uPlot.rangeLog(least || 1, greatest || 1, 10, true) }
        : {
            range: (_, least, greatest) =>
              uPlot.rangeNum(startsAtZero(unit) ? Math.min(0, least) : least, greatest, 0.1, true),
          },
    },
    axes: [
      { show: false },
      {
        ...axis,
        size: PLOT_LEFT,
        space: 28,
        ...(isLog && {
          filter: (_, splits) => thinned(powers(splits), height),
          grid: { ...axis.grid, filter: (_, splits) => powers(splits) },
        }),
        values: (_, splits: (number | null)[]) => labelsOf(splits, unit),
      },
    ],
    series: [
      {},
      ...lines.map(({ colour, isDashed, values }) => ({
        stroke: token(colourOf(colour)),
        width: 1.25,
        dash: isDashed ? [4, 3] : [],
        points: { show: true, size: 3, fill: token(colourOf(colour)), filter: values.length < 30 ? null : lonePoints },
      })),
    ],
  };
  const nullModes = tables.map(() => [WHOLE_GAP, WHOLE_GAP]);
  return new uPlot(options, tables.length > 0 ? uPlot.join(tables, nullModes) : [[]], target);
}

/** A point between two gaps has no line to show it. */
function lonePoints({ data }: uPlot, series: number): number[] {
  const own = Array.from(data[series] ?? [], (value, place) => ({ value, place })).filter(
    ({ value }) => value !== undefined,
  );
  const isEmpty = (index: number): boolean => (own[index]?.value ?? null) === null;
  return own.flatMap(({ place }, index) => (!isEmpty(index) && isEmpty(index - 1) && isEmpty(index + 1) ? place : []));
}

function thinned(splits: (number | null)[], height: number): (number | null)[] {
  const kept = splits.filter((split) => split !== null);
  const every = Math.ceil((kept.length * 18) / height);
  return splits.map((split) => (split !== null && kept.indexOf(split) % every === 0 ? split : null));
}

function labelsOf(splits: (number | null)[], unit: string | null): (string | null)[] {
  const digits = digitsFor(
    splits.filter((split) => split !== null),
    unit,
  );
  return splits.map((split) => (split === null ? null : figureOf(split, unit, digits)));
}
