<script lang="ts">
  import { Info, TriangleAlert } from '@lucide/svelte';
  import type { Note } from '../../src-main/contract/reports.ts';

  const { notes }: { notes: readonly Note[] } = $props();
</script>

{#if notes.length > 0}
  <ul>
    {#each notes as note (note)}
      <li>
        {#if note.level === 'warning'}
          <TriangleAlert size={15} color="var(--gap)" aria-label="Warning" />
        {:else}
          <Info size={15} color="var(--muted)" />
        {/if}
        <p class="selectable"><strong>{note.title}</strong> {note.detail}</p>
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    display: grid;
    gap: 10px;
  }

  li {
    display: flex;
    gap: 8px;

    & > :global(svg) {
      margin-top: 1px;
    }
  }
</style>
