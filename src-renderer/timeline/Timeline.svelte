<script lang="ts">
  import { ListFilter } from '@lucide/svelte';
  import { untrack } from 'svelte';
  import { on } from 'svelte/events';
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { includes } from '../../src-main/common/span.ts';
  import { Scale } from '../../src-main/common/time-scale.ts';
  import { isMainPress } from '../parts/presses.ts';
  import { Query } from '../state/query.svelte.ts';
  import { gainOf } from '../inspector/receipt-facts.ts';
  import { formatClock, formatDay } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import Consumers from './Consumers.svelte';
  import Events from './Events.svelte';
  import { drag, Gestures } from './gestures.ts';
  import Lanes from './Lanes.svelte';
  import SignedNotes from './SignedNotes.svelte';
  import Ticks from './Ticks.svelte';

  const view = getView();
  const { archive, selection, viewport } = view;

  // It waits, so that the lanes are drawn from the catalog first.
  const gaps = new Query('innerGaps', () => archive.request({}), { pauseMilliseconds: 400, pausesFirst: true });
  $effect(() => {
    if (gaps.value && gaps.value.length + untrack(() => archive.innerGaps.length) > 0) archive.innerGaps = gaps.value;
  });

  let filter = $state('');
  let axis = $state<HTMLElement>();
  let width = $state(0);
  const scale = $derived(new Scale(viewport.range, width));
  const gestures = new Gestures(
    view,
    () => scale,
    () => axis?.getBoundingClientRect().left ?? 0,
  );

  const band = $derived.by(() => {
    const { range } = selection;
    if (!range || scale.x(range.to) < 0 || scale.x(range.from) > width) return undefined;
    const left = Math.max(-1, Math.round(scale.x(range.from)));
    return { range, left, width: Math.max(2, Math.min(width + 1, Math.round(scale.x(range.to))) - left) };
  });
  const longestName = $derived(archive.tracks.reduce((longest, { stream }) => Math.max(longest, stream.length), 0));
  const newest = $derived(archive.isLive ? archive.span?.last : undefined);

  function pressRuler(start: PointerEvent): void {
    if (!isMainPress(start)) return;
    const anchor = gestures.timeOf(start);
    const stretch = (event: PointerEvent): void => {
      selection.select([]);
      gestures.stretch(anchor, event);
    };
    drag(start, stretch, () => (selection.range = undefined));
  }

  function pressHandle(start: PointerEvent, anchor: bigint): void {
    if (isMainPress(start)) drag(start, (event) => gestures.stretch(anchor, event));
  }
</script>

<!-- The wheel listener is attached by hand because it must not be passive. -->
<section
  class="timeline"
  aria-label="Timeline"
  style:--longest-name="{56 + 6.5 * longestName}px"
  {@attach (node) => on(node, 'wheel', (event) => gestures.wheel(event), { passive: false })}
>
  <div class="heading">
    <label class="field filter small">
      <ListFilter size={14} color="var(--muted)" />
      <input
        type="search"
        placeholder="Filter streams"
        aria-label="Filter streams"
        bind:value={filter}
        {@attach view.filterFocus.grant}
      />
    </label>
    <div
      class="ruler"
      role="presentation"
      data-testid="ruler"
      bind:this={axis}
      bind:clientWidth={width}
      onpointerdown={pressRuler}
    >
      {#if archive.span}
        <span class="day">{formatDay(scale.timeAt(width / 50))}</span>
        <Ticks {scale} />
      {/if}
    </div>
    <span class="total">{view.recovery ? gainOf(view.recovery).heading : 'Rows'}</span>
    <span class="total">{view.recovery ? 'Lost' : 'Size'}</span>
  </div>

  <Events {scale} />
  <SignedNotes {scale} />
  <Consumers {scale} />
  <Lanes {scale} {gestures} {filter} />

  <div class="overlay" style:width="{width}px" aria-hidden="true">
    {#if newest !== undefined && scale.x(newest) >= 0 && scale.x(newest) <= width}
      <div class="now" style:left="{Math.round(scale.x(newest)) + 1}px">
        <span class="flag">Now {formatClock(newest)}</span>
      </div>
    {/if}
    {#if view.cursor !== undefined && includes(viewport.range, view.cursor)}
      <div class="cursor" style:left="{Math.round(scale.x(view.cursor))}px"></div>
    {/if}
    {#if band}
      <div class="band" style:left="{band.left}px" style:width="{band.width}px">
        <div class="flag">
          <i role="presentation" onpointerdown={(event) => pressHandle(event, band.range.to)}></i>
          <span class="clipped">{band.width > 64 ? formatDuration(band.range.to - band.range.from) : ''}</span>
          <i role="presentation" onpointerdown={(event) => pressHandle(event, band.range.from)}></i>
        </div>
      </div>
    {/if}
  </div>
</section>

<style>
  .timeline {
    --names: clamp(236px, var(--longest-name), 30cqw);
    --figure: 76px;
    --gutter: 12px;
    --columns: var(--names) minmax(0, 1fr) var(--figure) var(--figure);
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;

    @container (width < 800px) {
      --names: clamp(176px, var(--longest-name), 34cqw);
      --figure: 68px;
    }
  }

  .heading {
    display: grid;
    flex: none;
    grid-template-columns: var(--columns);
    height: 50px;
    padding-right: var(--gutter);
    border-bottom: var(--line);
  }

  .filter {
    align-self: center;
    margin: 0 16px 0 12px;
    border-color: var(--button-border);
  }

  .ruler {
    position: relative;
    overflow: hidden;
    cursor: text;
  }

  .day {
    position: absolute;
    top: 10px;
    left: 5px;
    font-size: 11px;
    font-weight: 600;
  }

  .total {
    align-self: end;
    padding: 0 4px 3px 0;
    color: var(--muted);
    font-size: 11px;
    text-align: right;
  }

  .overlay {
    position: absolute;
    inset: 10px auto 0 var(--names);
    pointer-events: none;
  }

  .cursor {
    border-left: 1px solid var(--muted);
  }

  .band,
  .cursor,
  .now {
    position: absolute;
    inset-block: 0;
  }

  .flag {
    position: absolute;
    display: flex;
    align-items: center;
    justify-content: space-between;
    height: 18px;
    border-radius: 4px;
    font-size: 11px;
    font-weight: 600;
    white-space: nowrap;
  }

  .band {
    border-inline: 1px solid var(--accent);
    background: color-mix(in srgb, var(--accent) 7%, transparent);

    & .flag {
      left: 50%;
      width: max(100% + 2px, 20px);
      background: var(--accent);
      color: var(--on-accent);
      translate: -50%;
    }

    & i {
      flex: none;
      width: 10px;
      height: 100%;
      background: repeating-linear-gradient(to right, currentColor 0 1px, transparent 1px 3px) center / 4px 8px
        no-repeat;
      cursor: ew-resize;
      pointer-events: auto;
    }
  }

  .now {
    border-left: 1px solid var(--live);

    & .flag {
      padding: 0 7px;
      background: var(--live);
      color: var(--background);
      translate: -50%;
    }
  }
</style>
