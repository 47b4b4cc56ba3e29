<script lang="ts">
  import { ascending } from '../../src-main/common/collections.ts';
  import { includes } from '../../src-main/common/span.ts';
  import type { Scale } from '../../src-main/common/time-scale.ts';
  import type { SourceEvent } from '../../src-main/contract/catalog.ts';
  import Swatch from '../parts/Swatch.svelte';
  import { formatTime } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import Strip from './Strip.svelte';

  const { scale }: { scale: Scale } = $props();

  const DIAMOND_PIXELS = 10;
  const LETTER_PIXELS = 6.5;
  const LABEL_PIXELS = 40;

  const view = getView();
  const events = $derived(
    view.archive.timeline.sources
      .flatMap(({ id, events }) => events.map((event) => ({ sourceId: id, event })))
      .sort((a, b) => ascending(a.event.time, b.event.time)),
  );

  // Events too close to tell apart share a diamond until the view is zoomed in.
  const placed = $derived.by(() => {
    const shown: ((typeof events)[number] & { x: number })[] = [];
    for (const each of events.filter(({ event }) => includes(scale.range, event.time))) {
      const x = scale.x(each.event.time);
      if (x - (shown.at(-1)?.x ?? -Infinity) >= DIAMOND_PIXELS) shown.push({ ...each, x });
    }
    // A label goes on the right of its diamond, or on the left if that side is free and has more room.
    let isLeftFree = true;
    return shown.map((each, index) => {
      const right = (shown[index + 1]?.x ?? scale.width + 120) - each.x - 4;
      const left = isLeftFree ? each.x - (shown[index - 1]?.x ?? 0) - 4 : 0;
      const isFlipped = right < DIAMOND_PIXELS + LETTER_PIXELS * each.event.description.length && left > right;
      isLeftFree = isFlipped;
      return { ...each, isFlipped, room: isFlipped ? left : right };
    });
  });

  function inspect(sourceId: number, event: SourceEvent): void {
    view.dismissResult();
    view.selection.focus = { kind: 'event', sourceId, event };
  }
</script>

{#if events.length > 0}
  <Strip name="Events" height={26}>
    {#each placed as { sourceId, event, x, isFlipped, room } (x)}
      {const label = $derived(`${event.description}, ${formatTime(event.time)}`)}
      <button
        class={{ flipped: isFlipped }}
        style:left="{x + (isFlipped ? 4 : -4)}px"
        style:max-width="{room}px"
        title={label}
        aria-label={label}
        onclick={() => inspect(sourceId, event)}
      >
        <Swatch style="event" />
        {#if room > LABEL_PIXELS}<span class="clipped">{event.description}</span>{/if}
      </button>
    {/each}
  </Strip>
{/if}

<style>
  button {
    position: absolute;
    display: flex;
    align-items: center;
    gap: 6px;
    height: 100%;
    width: max-content;
    font-size: 11px;

    &:hover {
      color: var(--event);
    }
  }

  .flipped {
    flex-direction: row-reverse;
    translate: -100%;
  }
</style>
