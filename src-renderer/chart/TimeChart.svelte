<!-- Lines or heat maps over time, beside a legend. A click moves the cursor, and a drag selects a range. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import type uPlot from 'uplot';
  import { formatQuantity } from '../../src-main/common/quantities.ts';
  import { earlier, includes, later, type Range } from '../../src-main/common/span.ts';
  import { Scale } from '../../src-main/common/time-scale.ts';
  import { formatCount } from '../../src-main/common/words.ts';
  import type { SourceEvent } from '../../src-main/contract/catalog.ts';
  import {
    colourOf,
    figureOf,
    type PlottedLine,
    pointAt,
    pointPast,
    pointsNear,
    smoothingText,
    wordOf,
  } from '../../src-main/contract/lines.ts';
  import { shell } from '../client.ts';
  import { isMainPress } from '../parts/presses.ts';
  import { fileName } from '../state/paths.ts';
  import { formatRange, formatTime, zone } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import { drag } from '../timeline/gestures.ts';
  import { cellAt, type Heat, HEAT_MAP_HEIGHT, paintHeat } from './heat-map.ts';
  import Legend from './Legend.svelte';
  import Overlay from './Overlay.svelte';
  import { pictureOf } from './picture.ts';
  import { plot, PLOT_LEFT, PLOT_RIGHT } from './plot.ts';

  interface Props {
    title: string;
    range: Range;
    lines: readonly PlottedLine[];
    /** How many lines there are, with those that are not drawn. */
    total: number;
    unit?: string | null;
    isLog?: boolean;
    /** Drawn in place of the lines. */
    heat?: Heat;
    events?: readonly SourceEvent[];
    /** The name of the line that was last pointed at. */
    picked?: string;
    onmore?: () => void;
    onenter?: () => void;
    /** Under the legend. */
    children?: Snippet;
  }

  let {
    title,
    range,
    lines,
    total,
    unit = null,
    isLog = false,
    heat,
    events = [],
    picked = $bindable(),
    onmore,
    onenter,
    children,
  }: Props = $props();

  const [LEAST_HEIGHT, MOST_HEIGHT, ROW, REACH_PIXELS] = [112, 208, 20, 5];

  const view = getView();
  const isDark = new MediaQuery('prefers-color-scheme: dark');
  let width = $state(0);
  let surface = $state<HTMLElement>();
  let pointerY = $state<number>();
  let drawn: uPlot | undefined;

  const scale = $derived(new Scale(range, width - PLOT_LEFT - PLOT_RIGHT));
  const reach = $derived(scale.timeAt(REACH_PIXELS) - range.from);
  const cursor = $derived(view.hovered ?? view.cursor);
  const height = $derived(
    heat
      ? Math.max(1, heat.maps.length) * HEAT_MAP_HEIGHT
      : Math.max(LEAST_HEIGHT, Math.min(MOST_HEIGHT, 8 + ROW * (lines.length + 2))),
  );
  const pickedLine = $derived(lines.find(({ name }) => name === picked));
  /** The keys act on this one. */
  const line = $derived(pickedLine ?? lines.toSorted((a, b) => b.max - a.max)[0]);

  function valueOf(own: PlottedLine): string {
    const point = cursor !== undefined && includes(range, cursor) ? pointAt(own, cursor, reach) : undefined;
    return point ? figureOf(point.value, unit) : '–';
  }

  function draw(node: HTMLElement): () => void {
    const made = (drawn = plot(node, { lines, unit, isLog, scale, height }));
    return () => made.destroy();
  }

  function point(own: PlottedLine | undefined, time: bigint): void {
    picked = own?.name;
    view.hovered = undefined;
    view.goTo(time);
  }

  /** The last range's lines stay until the new ones are read, and their peaks must not pull the view back. */
  function pointAtPeak(own: PlottedLine): void {
    if (includes(range, own.maxAt)) point(own, own.maxAt);
  }

  function placeOf({ clientX, clientY }: PointerEvent): { time: bigint; y: number } {
    const { left = 0, top = 0 } = surface?.getBoundingClientRect() ?? {};
    return {
      time: later(range.from, earlier(range.to, scale.roundTimeAt(clientX - left - PLOT_LEFT))),
      y: clientY - top,
    };
  }

  /** Goes to the nearest point, so that a click close to a peak finds it. */
  function click({ time, y }: { time: bigint; y: number }): void {
    const distanceOf = (value: number): number =>
      Math.abs((drawn?.valToPos(value, 'y', true) ?? 0) / devicePixelRatio - y) || 0;
    const [nearest] = (heat ? [] : lines)
      .flatMap((own) => pointsNear(own, time, reach).map((each) => ({ own, ...each })))
      .sort((a, b) => distanceOf(a.value) - distanceOf(b.value));
    point(nearest?.own, nearest?.time ?? time);
  }

  function select(a: bigint, b: bigint): void {
    view.viewport.hold();
    if (a !== b) view.selection.range = { from: earlier(a, b), to: later(a, b) };
  }

  function onpointerdown(press: PointerEvent): void {
    const start = placeOf(press);
    if (isMainPress(press))
      drag(
        press,
        (event) => select(start.time, placeOf(event).time),
        () => click(start),
      );
  }

  function step(direction: 1 | -1, isSelecting: boolean): void {
    const start =
      view.cursor !== undefined && includes(range, view.cursor) ? view.cursor : direction > 0 ? range.from : range.to;
    const next = line && pointPast(line, start, direction)?.time;
    if (next === undefined) return;
    const { from, to } = view.selection.range ?? {};
    if (isSelecting) select((start === from ? to : start === to ? from : undefined) ?? start, next);
    point(line, next);
  }

  function onkeydown(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (!line || ctrlKey || metaKey || altKey) return;
    if (key === 'ArrowRight' || key === 'ArrowLeft') step(key === 'ArrowRight' ? 1 : -1, shiftKey);
    else if (key === 'ArrowDown' || key === 'ArrowUp')
      picked = (lines[lines.indexOf(line) + (key === 'ArrowUp' ? -1 : pickedLine ? 1 : 0)] ?? line).name;
    else if (key.toLowerCase() === 'p') pointAtPeak(line);
    else if (key === 'Enter') onenter?.();
    else return;
    event.preventDefault();
  }

  /** `details` say what was drawn. */
  export async function savePicture(details: string[]): Promise<void> {
    const canvas = surface?.querySelector('canvas');
    if (!canvas) return;
    const entries = lines.map(({ name, isDashed, mean, max, colour }) => ({
      text: `${isDashed ? '- -' : '—'} ${name}: mean ${formatQuantity(mean, unit)}, peak ${formatQuantity(max, unit)}`,
      colour: colourOf(colour),
    }));
    const more =
      total > lines.length ? [{ text: `and ${formatCount(total - lines.length)} more`, colour: '--muted' }] : [];
    const legend = heat
      ? [
          {
            text: `From faint, ${heat.format(heat.least)}, to strong, ${heat.format(heat.greatest)}`,
            colour: '--line-0',
          },
        ]
      : [...entries, ...more];
    const content = await pictureOf(canvas, scale, {
      title,
      details: [...details, `${formatRange(range)} ${zone().name}`],
      legend,
    });
    await shell('saveAs', { name: `${fileName(title)}.png`, content });
  }
</script>

<div class="beside-legend">
  <div
    class="plot"
    role="slider"
    tabindex="0"
    aria-label="Cursor on {title}"
    aria-valuenow={view.cursor === undefined
      ? 0
      : Math.max(0, Math.min(100, Math.round((100 * scale.x(view.cursor)) / scale.width)))}
    aria-valuetext={line && view.cursor !== undefined
      ? `${formatTime(view.cursor)}, ${line.name} ${valueOf(line)}`
      : 'No cursor'}
    style:height="{height}px"
    bind:this={surface}
    bind:clientWidth={width}
    {onkeydown}
    {onpointerdown}
    onpointermove={(event) => ({ time: view.hovered, y: pointerY } = placeOf(event))}
    onpointerleave={() => (view.hovered = pointerY = undefined)}
  >
    <!-- The colours are read as it is drawn. -->
    {#key isDark.current}
      {#if width > 0 && heat}
        <canvas {@attach (canvas) => paintHeat(canvas, heat, scale)}></canvas>
      {:else if width > 0 && lines.length > 0}
        <div {@attach draw}></div>
      {/if}
    {/key}
    <Overlay {scale} {events} {cursor} />
  </div>
  <div class="legend small" style:height="{height}px">
    {#if heat}
      {const cell = $derived(
        cursor === undefined || pointerY === undefined ? undefined : cellAt(heat, cursor, pointerY),
      )}
      <p class="cluster muted figure">{heat.format(heat.least)}<i class="spacer"></i>{heat.format(heat.greatest)}</p>
      {#if cell}
        <p class="cluster"><span class="clipped spacer">{cell.name} {cell.row}</span>{heat.format(cell.value)}</p>
      {:else if pickedLine}
        <p class="cluster"><span class="clipped spacer">{pickedLine.name}</span>{valueOf(pickedLine)} {wordOf(unit)}</p>
      {/if}
    {:else if lines.length > 0}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls when it is long, so the keyboard must reach it) -->
      <div class="rows" tabindex={ROW * (lines.length + 2) > MOST_HEIGHT ? 0 : undefined}>
        <Legend {lines} {unit} picked={pickedLine} {valueOf} onpeak={pointAtPeak} />
      </div>
    {/if}
    <p class="cluster">
      {#if total > lines.length && !heat}
        {const more = $derived(`and ${formatCount(total - lines.length)} more`)}
        {#if onmore}<button class="link" title="Those with lower peaks" onclick={onmore}>{more}</button>{:else}<span
            class="muted"
          >
            {more}
          </span>{/if}
      {/if}
      <span class="spacer muted clipped">{smoothingText(lines)}</span>
      {@render children?.()}
    </p>
  </div>
</div>

<style>
  .plot {
    position: relative;
    overflow: hidden;
    cursor: crosshair;
    outline-offset: -2px;
  }

  canvas {
    display: block;
  }

  .legend {
    display: flex;
    flex-direction: column;
    padding-bottom: 4px;

    @container (width < 600px) {
      padding-left: 16px;
    }

    & p {
      flex: none;
      min-height: 20px;
    }
  }

  .rows {
    overflow: hidden auto;
  }

  i {
    height: 8px;
    background: linear-gradient(to right, color-mix(in srgb, var(--line-0) 8%, transparent), var(--line-0));
  }
</style>
