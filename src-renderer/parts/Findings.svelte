<script lang="ts">
  import { Info, TriangleAlert } from '@lucide/svelte';
  import type { Span } from '../../src-main/common/span.ts';
  import { counted } from '../../src-main/common/words.ts';
  import type { Finding } from '../../src-main/contract/verification.ts';
  import { formatSpan } from '../state/times.svelte.ts';

  const { findings, onzoom }: { findings: readonly Finding[]; onzoom?: (span: Span) => void } = $props();

  const MOST = 50;
  const shown = $derived(findings.toSorted((a, b) => a.level.localeCompare(b.level)).slice(0, MOST));
</script>

<ul>
  {#each shown as finding (finding)}
    {const { level, place, span, detail, advice } = $derived(finding)}
    <li>
      {#if level === 'error'}
        <TriangleAlert size={15} color="var(--removed)" aria-label="Damage" />
      {:else}
        <Info size={15} color="var(--muted)" />
      {/if}
      <div class="selectable">
        {#if place}<p><strong>{place.stream}</strong> of {place.sourceName}</p>{/if}
        {#if span && onzoom}
          <button class="link" title="Zoom to this" onclick={() => onzoom(span)}>{formatSpan(span)}</button>
        {:else if span}
          <p>{formatSpan(span)}</p>
        {/if}
        <p>{detail}</p>
        <p class="muted">{advice}</p>
      </div>
    </li>
  {/each}
</ul>
{#if findings.length > MOST}<p class="muted">And {counted(findings.length - MOST, 'more finding')}.</p>{/if}

<style>
  ul {
    display: grid;
    gap: 12px;
  }

  li {
    display: grid;
    grid-template-columns: 15px minmax(0, 1fr);
    gap: 8px;
    overflow-wrap: anywhere;

    & > :global(svg) {
      margin-top: 2px;
    }
  }

  button {
    text-align: left;
  }
</style>
