<script lang="ts">
  import { counted, formatSize } from '../../src-main/common/words.ts';
  import StreamName from '../parts/StreamName.svelte';
  import Section from './Section.svelte';

  const { sizes }: { sizes: readonly { name: string; bytes: number }[] } = $props();

  const SHOWN = 6;
  const largest = $derived(sizes.toSorted((a, b) => b.bytes - a.bytes).slice(0, SHOWN));
</script>

{#if sizes.length > 1}
  <Section title="Size by stream">
    {#each largest as size (size)}
      <div class="row">
        <StreamName name={size.name} />
        <i style:width="{(100 * size.bytes) / Math.max(largest[0]?.bytes ?? 0, 1)}%"></i>
        <span class="size">{formatSize(size.bytes)}</span>
      </div>
    {/each}
    {#if sizes.length > SHOWN}<p class="muted">and {counted(sizes.length - SHOWN, 'smaller stream')}</p>{/if}
  </Section>
{/if}

<style>
  .row {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 56px 54px;
    align-items: center;
    gap: 8px;
  }

  i {
    min-width: 2px;
    height: 6px;
    border-radius: 2px;
    background: var(--sealed);
  }

  .size {
    text-align: right;
    white-space: nowrap;
  }
</style>
