<!-- The time axis above some charts, with their events. -->
<script lang="ts">
  import { ascending } from '../../src-main/common/collections.ts';
  import { includes, type Range, type Span, spanOf, touches } from '../../src-main/common/span.ts';
  import { Scale } from '../../src-main/common/time-scale.ts';
  import type { SourceEvent } from '../../src-main/contract/catalog.ts';
  import Swatch from '../parts/Swatch.svelte';
  import { formatClock, formatDayOfYear, formatTime } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import Ticks from '../timeline/Ticks.svelte';
  import { PLOT_LEFT, PLOT_RIGHT } from './plot.ts';

  interface Props {
    range: Range;
    events: readonly SourceEvent[];
    thinned?: readonly (Span & { label: string })[];
    /** Of the time axis. */
    width?: number;
  }

  let { range, events, thinned = [], width = $bindable(0) }: Props = $props();

  const DIAMOND_PIXELS = 12;

  const view = getView();
  const scale = $derived(new Scale(range, width));
  const cursor = $derived(view.hovered ?? view.cursor);
  const marks = $derived.by(() => {
    const placed: (SourceEvent & { x: number })[] = [];
    for (const event of events.filter(({ time }) => includes(range, time)).sort((a, b) => ascending(a.time, b.time)))
      if (scale.x(event.time) - (placed.at(-1)?.x ?? -Infinity) >= DIAMOND_PIXELS)
        placed.push({ ...event, x: scale.x(event.time) });
    return placed;
  });

  const thinnedInView = $derived(thinned.filter((span) => touches(range, span)));
  const band = $derived(spanOf(thinnedInView));

  function choose({ time, duration }: SourceEvent): void {
    view.goTo(time);
    if (duration !== null) view.selection.range = { from: time, to: time + duration };
  }
</script>

<div class="ruler beside-legend">
  <div
    class="axis"
    style:margin="0 {PLOT_RIGHT}px {band ? 18 : 0}px {PLOT_LEFT}px"
    style:height="{events.length > 0 ? 44 : 26}px"
    bind:clientWidth={width}
  >
    <span class="day">{formatDayOfYear(scale.timeAt(width / 50))}</span>
    {#each marks as mark, place (mark.x)}
      {const label = $derived(`${mark.description}, ${formatTime(mark.time)}`)}
      <button
        style:left="{mark.x - 4}px"
        style:max-width="{(marks[place + 1]?.x ?? width + 120) - mark.x - 2}px"
        title={label}
        aria-label={label}
        onclick={() => choose(mark)}
      >
        <Swatch style="event" /><span class="clipped">{mark.description}</span>
      </button>
    {/each}
    <Ticks {scale} />
    {#if band}
      <span
        class="thinned clipped muted"
        style:left="{Math.max(0, scale.x(band.first))}px"
        style:right="{Math.max(0, width - scale.x(band.last))}px"
      >
        {thinnedInView[0]?.label}
      </span>
    {/if}
  </div>
  <span class="cursor muted figure">
    {cursor !== undefined && includes(range, cursor) ? `Cursor at ${formatClock(cursor)}` : ''}
  </span>
</div>

<style>
  .ruler {
    flex: none;
    align-items: end;
    border-bottom: var(--line);
    background: var(--background);
    font-size: 11px;
    line-height: 18px;
  }

  .axis {
    position: relative;
  }

  .day {
    position: absolute;
    inset: auto calc(100% + 8px) 0 auto;
    font-weight: 600;
    white-space: nowrap;
  }

  .thinned {
    position: absolute;
    top: 100%;
    border-top: 3px solid var(--sealed);
    line-height: 15px;
    text-align: center;
  }

  .cursor {
    text-align: right;
  }

  button {
    position: absolute;
    top: 2px;
    display: flex;
    align-items: center;
    gap: 5px;
    width: max-content;
    height: 24px;
    color: var(--event);
  }
</style>
