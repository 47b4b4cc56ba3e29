<!-- Lines over time, with a legend that follows the cursor. Dragging across it selects a range. -->
<script lang="ts">
  import { ImageDown } from '@lucide/svelte';
  import type { Snippet } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import { earlier, later, type Range } from '../../src-main/common/span.ts';
  import { formatRange } from '../../src-main/common/time-format.ts';
  import { shell } from '../client.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { drag } from '../timeline/gestures.ts';
  import { Scale } from '../timeline/scale.ts';
  import { pictureOf, plot, PLOT_HEIGHT, PLOT_LEFT, PLOT_RIGHT, type PlottedLine, pointNear } from './plot.ts';

  interface Props {
    title: string;
    /** What its values are, such as `rate`. */
    measure: string;
    /** Undefined until they are known. */
    lines: readonly PlottedLine[] | undefined;
    range: Range;
    format: (value: number) => string;
    controls?: Snippet;
    notes?: Snippet;
  }

  const { title, measure, lines, range, format, controls, notes }: Props = $props();

  const workspace = getWorkspace();
  const { explorer, selection } = getView();
  const isDark = new MediaQuery('prefers-color-scheme: dark');
  let width = $state(0);
  let target = $state<HTMLElement>();
  let hovered = $state<bigint>();
  let dragged = $state.raw<Range>();

  const scale = $derived(new Scale(range, width - PLOT_LEFT - PLOT_RIGHT));
  const cursor = $derived(hovered ?? explorer.cursor);

  function draw(node: HTMLElement): (() => void) | undefined {
    if (width === 0 || !lines) return undefined;
    const chart = plot(node, lines, range, width, format);
    return () => chart.destroy();
  }

  const timeOf = ({ clientX }: PointerEvent): bigint =>
    later(
      range.from,
      earlier(range.to, scale.roundTimeAt(clientX - (target?.getBoundingClientRect().left ?? 0) - PLOT_LEFT)),
    );

  function onpointerdown(press: PointerEvent): void {
    if (press.button !== 0) return;
    const start = timeOf(press);
    const stretch = (event: PointerEvent): void =>
      void (dragged = { from: earlier(start, timeOf(event)), to: later(start, timeOf(event)) });
    drag(press, stretch, () => (explorer.wantedTime = start));
    const finish = (): void => {
      if (dragged && dragged.from < dragged.to) selection.range = dragged;
      dragged = undefined;
    };
    addEventListener('pointerup', finish, { once: true });
  }

  const save = (node: HTMLElement): Promise<void> =>
    workspace.attempt(async () => {
      const caption = `${title}, ${measure}, ${formatRange(range)} UTC`;
      const content = await pictureOf(node, caption, lines ?? []);
      await shell('saveAs', { name: `${title.replace(/[^\w-]+/g, '_')}.png`, content });
    });
</script>

<figure aria-label="Chart of {title}">
  <figcaption class="cluster small">
    <strong class="clipped">{title}</strong>
    {@render controls?.()}
    <span class="legend spacer">
      {#each lines ?? [] as line (line)}
        {const point = $derived(
          cursor === undefined ? undefined : pointNear(line, cursor, (range.to - range.from) / 20n),
        )}
        <span class="figure">
          <i class={{ dashed: line.isDashed }} style:color="var({line.colour})"></i>
          <span class="muted">{line.name}</span>
          <!-- A line keeps only some points, so its nearest may not be the grid's row. -->
          {#if point}{hovered === undefined && point.time !== cursor ? '≈ ' : ''}{format(point.value)}{/if}
        </span>
      {/each}
    </span>
    <button
      class="quiet"
      aria-label="Save the chart as a picture"
      title="Save as a picture"
      onclick={() => target && save(target)}
    >
      <ImageDown size={14} />
    </button>
  </figcaption>
  {@render notes?.()}
  <div
    class="plot"
    role="img"
    aria-label="Its values are in the grid below"
    style:height="{PLOT_HEIGHT}px"
    bind:clientWidth={width}
    {onpointerdown}
    onpointermove={(event) => (hovered = timeOf(event))}
    onpointerleave={() => (hovered = undefined)}
  >
    <!-- The colours are read as it is drawn. -->
    {#key isDark.current}<div bind:this={target} {@attach draw}></div>{/key}
    {#if dragged}
      <b
        class="band"
        style:left="{PLOT_LEFT + scale.x(dragged.from)}px"
        style:width="{scale.x(dragged.to) - scale.x(dragged.from)}px"
      ></b>
    {:else if cursor !== undefined && cursor >= range.from && cursor <= range.to}
      <b style:left="{PLOT_LEFT + Math.round(scale.x(cursor))}px"></b>
    {/if}
  </div>
</figure>

<style>
  figure,
  .plot {
    position: relative;
  }

  .plot {
    overflow: hidden;
  }

  figcaption {
    min-height: 36px;
    padding: 4px 8px 0 16px;

    & strong {
      font-size: 13px;
    }

    & :global(select) {
      flex: none;
      width: auto;
      height: 22px;
    }
  }

  .legend {
    display: flex;
    flex-wrap: wrap;
    justify-content: end;
    gap: 0 14px;
    white-space: nowrap;
  }

  i {
    display: inline-block;
    width: 16px;
    margin-right: 2px;
    border-top: 2px solid;
    vertical-align: middle;
  }

  .dashed {
    border-top-style: dashed;
  }

  b {
    position: absolute;
    inset-block: 4px 22px;
    width: 1px;
    background: var(--muted);
  }

  .band {
    background: color-mix(in srgb, var(--accent) 20%, transparent);
  }
</style>
