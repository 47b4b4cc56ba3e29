<!-- What lies over every chart: the events, the selected range and the cursor. -->
<script lang="ts">
  import { type Range, touches } from '../../src-main/common/span.ts';
  import type { Scale } from '../../src-main/common/time-scale.ts';
  import type { SourceEvent } from '../../src-main/contract/catalog.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import { PLOT_LEFT } from './plot.ts';

  const { scale, events, cursor }: { scale: Scale; events: readonly SourceEvent[]; cursor: bigint | undefined } =
    $props();

  const { selection } = getView();
  const xOf = (time: bigint): number => Math.round(Math.max(-2, Math.min(scale.width + 2, scale.x(time))));
  // Events that fall on the same pixels are drawn once.
  const spans = $derived(
    new Map(
      events
        .map(({ time, duration }) => ({ from: time, to: time + (duration ?? 0n) }))
        .filter(({ from, to }) => touches(scale.range, { first: from, last: to }))
        .map((span) => [`${xOf(span.from)} ${xOf(span.to)}`, span]),
    ),
  );
</script>

{#snippet band(kind: string, { from, to }: Range)}
  <b class={kind} style:left="{xOf(from)}px" style:width="{xOf(to) - xOf(from)}px"></b>
{/snippet}

<div style:left="{PLOT_LEFT}px" style:width="{scale.width}px">
  {#each spans as [key, span] (key)}{@render band('event', span)}{/each}
  {#if selection.range}{@render band('selected', selection.range)}{/if}
  {#if cursor !== undefined}{@render band('cursor', { from: cursor, to: cursor })}{/if}
</div>

<style>
  div {
    position: absolute;
    inset-block: 0;
    overflow: hidden;
    pointer-events: none;
  }

  b {
    position: absolute;
    inset-block: 0;
  }

  .event {
    border-left: 1px dashed var(--event);
    background: color-mix(in srgb, var(--event) 10%, transparent);
  }

  .selected {
    background: color-mix(in srgb, var(--accent) 12%, transparent);
  }

  .cursor {
    border-left: 1px solid var(--muted);
  }
</style>
