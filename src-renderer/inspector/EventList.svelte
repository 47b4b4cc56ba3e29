<script lang="ts">
  import { ascending } from '../../src-main/common/collections.ts';
  import { counted } from '../../src-main/common/words.ts';
  import type { SourceEvent } from '../../src-main/contract/catalog.ts';
  import Swatch from '../parts/Swatch.svelte';
  import { formatClock, formatTime } from '../state/times.svelte.ts';
  import Section from './Section.svelte';

  const { title, events }: { title: string; events: readonly SourceEvent[] } = $props();

  const SHOWN = 50;
  const first = $derived(events.toSorted((a, b) => ascending(a.time, b.time)).slice(0, SHOWN));
</script>

{#if events.length > 0}
  <Section {title}>
    {#each first as event (event)}
      <div class="cluster" title="{event.description}, {formatTime(event.time)}">
        <Swatch style="event" />
        <span class="clipped spacer">{event.description}</span>
        <span class="muted">{formatClock(event.time)}</span>
      </div>
    {/each}
    {#if events.length > SHOWN}<p class="muted">and {counted(events.length - SHOWN, 'later event')}</p>{/if}
  </Section>
{/if}
