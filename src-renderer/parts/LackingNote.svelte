<!-- What an answer could not read. -->
<script lang="ts">
  import { TriangleAlert } from '@lucide/svelte';
  import { describeLacking } from '../../src-main/contract/holes.ts';
  import type { Lacking } from '../../src-main/contract/tables.ts';

  const { answers }: { answers: readonly (Lacking | undefined)[] } = $props();
  const lines = $derived([...new Set(answers.flatMap((answer) => (answer ? describeLacking(answer) : [])))]);
</script>

{#if lines.length > 0}
  <p class="cluster small" role="status" title={lines.join('\n')}>
    <TriangleAlert size={14} color="var(--gap)" />
    <span class="selectable">{lines[0]}{lines.length > 1 ? ` And ${lines.length - 1} more.` : ''}</span>
  </p>
{/if}

<style>
  p {
    flex: none;
    padding: 6px 16px;
    border-bottom: var(--line);
    background: var(--banner);
  }
</style>
