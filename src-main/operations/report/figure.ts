// Draws a chart as SVG, which needs no script. The page's script adds the values under the pointer.

import { scaleLinear, scaleLog } from 'd3-scale';
import { formatQuantity } from '../../common/quantities.ts';
import { type Range, touches } from '../../common/span.ts';
import { Scale } from '../../common/time-scale.ts';
import type { TimeZone } from '../../common/time-zone.ts';
import { formatCount } from '../../common/words.ts';
import type { SourceEvent } from '../../contract/catalog.ts';
import { COLOURS, type NamedHeatMap } from '../../contract/labels.ts';
import {
  digitsFor,
  pathOf,
  peakHeading,
  type PlottedLine,
  pointAt,
  smoothingText,
  startsAtZero,
} from '../../contract/lines.ts';
import { html, type Markup } from './html.ts';

export interface Drawing {
  lines: readonly PlottedLine[];
  range: Range;
  unit: string | null;
  zone: TimeZone;
  total?: number;
  isLog?: boolean;
  /** Drawn in place of the lines. */
  heatMaps?: readonly NamedHeatMap[];
  events?: readonly SourceEvent[];
}

const [WIDTH, HEIGHT, SHADES] = [640, 100, 8];

export function drawingOf(drawing: Drawing): Markup {
  const { lines, range, unit, zone, total = 0, heatMaps = [], events = [] } = drawing;
  const scale = new Scale(range, WIDTH);
  const xOf = (time: bigint): number => Number(Math.max(0, Math.min(WIDTH, scale.x(time))).toFixed(1));
  const bands = events
    .map(({ time, duration }) => ({ first: time, last: time + (duration ?? 0n) }))
    .filter((span) => touches(range, span))
    .map(({ first, last }) => `M${xOf(first)} 0v${HEIGHT}${last > first ? `H${xOf(last)}V0z` : ''}`);
  const plotOf = ([shapes, labels]: [Markup[], Markup[]]): Markup =>
    html`<div class="plot">
      <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" aria-hidden="true">
        ${shapes}
        <path class="event" d="${[...new Set(bands)].join('')}" />
      </svg>
      ${labels}
    </div>`;
  const ticks = scale.ticks(zone).filter(({ x }) => x < WIDTH - 40);
  const rows = lines.map(
    ({ name, colour, mean, max }) =>
      html`<tr>
        <th>${heatMaps.length === 0 && html`<i class="c${colour % COLOURS}"></i>`}${name}</th>
        <td class="hovered">–</td>
        <td>${formatQuantity(mean, unit)}</td>
        <td>${formatQuantity(max, unit)}</td>
      </tr>`,
  );
  const remarks = [
    total > lines.length ? `and ${formatCount(total - lines.length)} more` : '',
    heatMaps.length > 0 ? 'A stronger colour is a greater value.' : smoothingText(lines),
  ].filter(Boolean);
  return html`<div class="chart" data-points="${JSON.stringify(hoverPoints(drawing, scale))}">
    <div class="plots">
      ${heatMaps.length > 0 ? heatMaps.map((map) => plotOf(heatShapes(map, drawing))) : plotOf(lineShapes(drawing, scale))}
      <div class="times">
        ${ticks.map(({ x, label }) => html`<span style="left:${((100 * x) / WIDTH).toFixed(1)}%">${label}</span>`)}
      </div>
      <b hidden></b>
    </div>
    <table>
      <tr>
        <th class="time"></th>
        <th>Cursor</th>
        <th>Mean</th>
        <th>${peakHeading(lines)}</th>
      </tr>
      ${rows}
      ${remarks.map(
        (remark) =>
          html`<tr>
            <th colspan="4" class="muted">${remark}</th>
          </tr>`,
      )}
    </table>
  </div>`;
}

const labelAt = (y: number, text: string): Markup => html`<span style="top:${y.toFixed(1)}%">${text}</span>`;

function lineShapes({ lines, unit, isLog = false }: Drawing, scale: Scale): [Markup[], Markup[]] {
  const values = lines.flatMap((line) => [
    ...line.values.filter((value) => (isLog ? value > 0 : Number.isFinite(value))),
  ]);
  const [least, greatest] = [Math.min(...values, startsAtZero(unit) && !isLog ? 0 : Infinity), Math.max(...values)];
  if (values.length === 0) return [[], []];
  const y = (isLog ? scaleLog() : scaleLinear())
    .domain([least, greatest > least ? greatest : least + (Math.abs(least) || 1)])
    .range([HEIGHT, 0])
    .nice(3)
    .unknown(NaN);
  const powers = y.ticks().filter((tick) => tick.toExponential(0).startsWith('1'));
  const ticks = isLog ? powers.filter((_, place) => place % Math.ceil(powers.length / 5) === 0) : y.ticks(3);
  const digits = digitsFor(ticks, unit);
  const paths = lines.map(({ times, values: own, colour, isDashed }) => {
    const points = Array.from(
      times,
      (time, place) => [scale.x(time), isLog && !((own[place] ?? 0) > 0) ? NaN : y(own[place] ?? NaN)] as const,
    );
    const path = pathOf(points);
    const dots = path.match(/M[^ML]+(?=M|$)/g)?.join('');
    return html`<path
        class="c${colour % COLOURS} ${isDashed && 'dashed'}"
        d="${path}"
      />${dots !== undefined && html`<path class="c${colour % COLOURS} dots" d="${dots}" />`}`;
  });
  const grid = html`<path class="grid" d="${ticks.map((tick) => `M0 ${y(tick).toFixed(1)}h${WIDTH}`).join('')}" />`;
  return [[grid, ...paths], ticks.map((tick) => labelAt(y(tick), formatQuantity(tick, unit, digits)))];
}

function heatShapes(
  { name, rows, slots, cells }: NamedHeatMap,
  { heatMaps = [], isLog }: Drawing,
): [Markup[], Markup[]] {
  const greatest = heatMaps.reduce(
    (most, map) => map.cells.reduce((own, value) => (value > own ? value : own), most),
    0,
  );
  const shadeOf = (value: number): number =>
    Math.ceil(SHADES * (isLog ? Math.log1p(value) / Math.log1p(greatest) : value / greatest));
  // Neighbours of one shade are one stroke, which keeps the page small.
  const strokes = Array.from({ length: SHADES + 1 }, () => '');
  for (let [start, cell] = [0, 1]; cell <= cells.length; cell++) {
    const shade = shadeOf(cells[start] ?? NaN);
    if (cell % slots !== 0 && shadeOf(cells[cell] ?? NaN) === shade) continue;
    if (shade > 0)
      strokes[shade] =
        `${strokes[shade]}M${start % slots} ${rows.length - Math.floor(start / slots) - 0.5}h${cell - start}`;
    start = cell;
  }
  const paths = strokes.map((d, shade) => d !== '' && html`<path d="${d}" opacity="${shade / SHADES}" />`);
  const every = Math.ceil(rows.length / 6);
  const labels = rows.flatMap((row, place) =>
    place % every === 0 ? labelAt(HEIGHT * (1 - (place + 0.5) / rows.length), row) : [],
  );
  return [
    [html`<g class="heat" transform="scale(${WIDTH / slots} ${HEIGHT / rows.length})">${paths}</g>`],
    [...labels, html`<em>${name}</em>`],
  ];
}

/** For each pixel that has points, the time of the highest: its place as a percentage, its words, and each line's value. */
function hoverPoints({ lines, unit, zone, range }: Drawing, scale: Scale): (string | number)[][] {
  const highest = new Map<number, { time: bigint; value: number }>();
  for (const { times, values, max } of lines) {
    for (const [place, time] of times.entries()) {
      const [x, value] = [Math.round(scale.x(time)), (values[place] ?? NaN) / (Math.abs(max) || 1)];
      if (!((highest.get(x)?.value ?? NaN) >= value)) highest.set(x, { time, value });
    }
  }
  return Array.from(highest, ([x, { time }]) => [
    Number(((100 * x) / WIDTH).toFixed(2)),
    zone.fieldTime(time).slice(5, 19),
    ...lines.map((line) => {
      const point = pointAt(line, time, (range.to - range.from) / BigInt(WIDTH));
      return point ? formatQuantity(point.value, unit) : '–';
    }),
  ]);
}
