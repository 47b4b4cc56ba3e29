// Draws lines with uPlot. It works in doubles, so it gets times as offsets from the range's start.

import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Range } from '../../src-main/common/span.ts';
import type { Line } from '../../src-main/contract/tables.ts';
import { Scale } from '../timeline/scale.ts';

export interface PlottedLine extends Line {
  /** A CSS variable. */
  colour: string;
  isDashed: boolean;
  /** Added to its times. */
  shift: bigint;
}

export const [PLOT_LEFT, PLOT_RIGHT, PLOT_HEIGHT] = [84, 16, 132];
export const MOST_LINES = 8;
export const colourOf = (line: number): string => `--line-${line % MOST_LINES}`;
const FONT = '11px "Inter Variable"';

export function plot(
  target: HTMLElement,
  lines: readonly PlottedLine[],
  range: Range,
  width: number,
  format: (value: number) => string,
): uPlot {
  const style = getComputedStyle(target);
  const token = (name: string): string => style.getPropertyValue(name);
  const scale = new Scale(range, width - PLOT_LEFT - PLOT_RIGHT);
  const ticks = scale.ticks();
  const tables = lines.map(({ times, values, shift }): uPlot.AlignedData => [
    Array.from(times, (time) => Number(time + shift - range.from)),
    Array.from(values, (value) => (Number.isNaN(value) ? null : value)),
  ]);
  const axis = {
    stroke: token('--muted'),
    font: FONT,
    ticks: { show: false },
    grid: { stroke: token('--divider'), width: 1 },
  };
  const options: uPlot.Options = {
    width,
    height: PLOT_HEIGHT,
    padding: [8, PLOT_RIGHT, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, range: [0, Number(range.to - range.from)] } },
    axes: [
      {
        ...axis,
        size: 24,
        gap: 6,
        splits: ticks.map(({ x }) => Number(scale.timeAt(x) - range.from)),
        values: () => ticks.map(({ label }) => label),
      },
      { ...axis, size: PLOT_LEFT, space: 28, values: (_, splits) => splits.map(format) },
    ],
    series: [
      {},
      ...lines.map(({ colour, isDashed, values }) => ({
        stroke: token(colour),
        width: 1.25,
        dash: isDashed ? [4, 3] : [],
        points: { show: values.length < 30, size: 4 },
      })),
    ],
  };
  return new uPlot(options, tables.length > 0 ? uPlot.join(tables) : [[]], target);
}

/** The point nearest in time, if there is one within `reach`. */
export function pointNear(
  { times, values, shift }: PlottedLine,
  wanted: bigint,
  reach: bigint,
): { time: bigint; value: number } | undefined {
  let [nearest, least] = [{ time: wanted, value: NaN }, reach];
  times.forEach((own, index) => {
    const time = own + shift;
    const distance = time > wanted ? time - wanted : wanted - time;
    if (distance <= least) [nearest, least] = [{ time, value: values[index] ?? NaN }, distance];
  });
  return Number.isNaN(nearest.value) ? undefined : nearest;
}

/** A PNG of the plot under its title and legend. */
export async function pictureOf(
  target: HTMLElement,
  title: string,
  lines: readonly PlottedLine[],
): Promise<Uint8Array> {
  const [canvas, style, ratio] = [target.querySelector('canvas'), getComputedStyle(target), devicePixelRatio];
  const picture = new OffscreenCanvas(canvas?.width ?? 1, (canvas?.height ?? 0) + 52 * ratio);
  const context = picture.getContext('2d');
  if (context && canvas) {
    context.fillStyle = style.getPropertyValue('--background');
    context.fillRect(0, 0, picture.width, picture.height);
    context.drawImage(canvas, 0, 48 * ratio);
    context.scale(ratio, ratio);
    context.font = '600 13px "Inter Variable"';
    context.fillStyle = style.getPropertyValue('--text');
    context.fillText(title, 16, 22);
    context.font = FONT;
    let x = 16;
    for (const { name, colour, isDashed } of lines) {
      const entry = `${isDashed ? '- -' : '—'} ${name}`;
      context.fillStyle = style.getPropertyValue(colour);
      context.fillText(entry, x, 40);
      x += context.measureText(entry).width + 16;
    }
  }
  return new Uint8Array(await (await picture.convertToBlob()).arrayBuffer());
}
