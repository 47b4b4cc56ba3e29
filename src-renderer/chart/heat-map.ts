// Paints a heat map, in which a stronger colour is a greater value.

import type { Range } from '../../src-main/common/span.ts';
import type { Scale } from '../../src-main/common/time-scale.ts';
import type { NamedHeatMap } from '../../src-main/contract/labels.ts';
import { AXIS_FONT, PLOT_LEFT, PLOT_RIGHT } from './plot.ts';

export interface Heat {
  maps: readonly NamedHeatMap[];
  /** The time that their slots divide. */
  range: Range;
  least: number;
  greatest: number;
  isLog: boolean;
  format: (value: number) => string;
}

export const HEAT_MAP_HEIGHT = 112;
const [MARGIN, LABEL_HEIGHT, FAINTEST] = [8, 16, 0.08];

export function heatOf(maps: readonly NamedHeatMap[], range: Range, isLog: boolean, format: Heat['format']): Heat {
  let [least, greatest] = [isLog ? Infinity : 0, 0];
  for (const value of maps.values().flatMap(({ cells }) => cells.values())) {
    if (value < least && (value > 0 || !isLog)) least = value;
    if (value > greatest) greatest = value;
  }
  return { maps, range, least: Math.min(least, greatest), greatest, isLog, format };
}

/** The cell at a time, and at a height from the top of all the maps. */
export function cellAt(
  { maps, range }: Heat,
  time: bigint,
  y: number,
): { name: string; row: string; value: number } | undefined {
  const map = maps[Math.floor(y / HEAT_MAP_HEIGHT)];
  if (!map) return undefined;
  const { name, rows, slots, cells } = map;
  const row = Math.floor((1 - ((y % HEAT_MAP_HEIGHT) - MARGIN) / (HEAT_MAP_HEIGHT - 2 * MARGIN)) * rows.length);
  const slot = Math.floor((Number(time - range.from) / Number(range.to - range.from)) * slots);
  const value = slot >= 0 && slot < slots ? cells[row * slots + slot] : undefined;
  return value === undefined || Number.isNaN(value) ? undefined : { name, row: rows[row] ?? '', value };
}

export function paintHeat(
  canvas: HTMLCanvasElement,
  { maps, range, least, greatest, isLog }: Heat,
  scale: Scale,
): void {
  const [width, height] = [PLOT_LEFT + scale.width + PLOT_RIGHT, HEAT_MAP_HEIGHT - 2 * MARGIN];
  [canvas.width, canvas.height] = [width * devicePixelRatio, maps.length * HEAT_MAP_HEIGHT * devicePixelRatio];
  canvas.style.width = `${width}px`;
  const [context, style] = [canvas.getContext('2d'), getComputedStyle(canvas)];
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { font: AXIS_FONT, textBaseline: 'middle' });
  const strengthOf = (value: number): number =>
    isLog ? Math.log(value / least) / Math.log(greatest / least) : (value - least) / (greatest - least);

  for (const [place, { name, rows, slots, cells }] of maps.entries()) {
    const [bottom, rowHeight] = [(place + 1) * HEAT_MAP_HEIGHT - MARGIN, height / rows.length];
    const slotWidth = (scale.x(range.to) - scale.x(range.from)) / slots;
    const xOf = (slot: number): number =>
      PLOT_LEFT + Math.round(Math.max(0, Math.min(scale.width, scale.x(range.from) + slot * slotWidth)));
    const yOf = (row: number): number => Math.round(bottom - row * rowHeight);
    context.fillStyle = style.getPropertyValue('--line-0');
    for (const [cell, value] of cells.entries()) {
      if (Number.isNaN(value) || (isLog && value <= 0)) continue;
      const [row, slot] = [Math.floor(cell / slots), cell % slots];
      context.globalAlpha = FAINTEST + (1 - FAINTEST) * (greatest > least ? strengthOf(value) : 0.5);
      context.fillRect(xOf(slot), yOf(row + 1), xOf(slot + 1) - xOf(slot), Math.max(1, yOf(row) - yOf(row + 1)));
    }
    Object.assign(context, { globalAlpha: 1, textAlign: 'right', fillStyle: style.getPropertyValue('--muted') });
    for (let row = 0; row < rows.length; row += Math.ceil(LABEL_HEIGHT / rowHeight))
      context.fillText((rows[row] ?? '').slice(-12), PLOT_LEFT - 6, bottom - (row + 0.5) * rowHeight, PLOT_LEFT - 10);
    Object.assign(context, { textAlign: 'left', fillStyle: style.getPropertyValue('--text') });
    context.fillText(name, PLOT_LEFT + 4, bottom - height + 8);
  }
}
