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
        <span class="size">{formatSize(size.bytes)}</span>
        <i style:width="{(100 * size.bytes) / Math.max(largest[0]?.bytes ?? 0, 1)}%"></i>
      </div>
    {/each}
    {#if sizes.length > SHOWN}<p class="muted">and {counted(sizes.length - SHOWN, 'smaller stream')}</p>{/if}
  </Section>
{/if}

<style>
  /* The bar goes underneath, since real names need the whole line to be told apart. */
  .row {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 54px;
    gap: 1px 8px;
  }

  i {
    min-width: 2px;
    height: 4px;
    border-radius: 2px;
    background: var(--sealed);
  }

  .size {
    text-align: right;
    white-space: nowrap;
  }
</style>
