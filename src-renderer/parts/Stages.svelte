<script lang="ts">
  import { ChevronRight } from '@lucide/svelte';

  const STAGES = ['Preview', 'Run', 'Receipt'] as const;
  const { current }: { current: (typeof STAGES)[number] } = $props();
</script>

<div class="stages small muted" aria-hidden="true">
  {#each STAGES as stage, index (stage)}
    {#if index > 0}<ChevronRight size={12} />{/if}
    <span class={{ current: stage === current }}>{stage}</span>
  {/each}
</div>

<style>
  .stages {
    display: flex;
    flex: none;
    align-items: center;
    gap: 4px;
  }

  .current {
    color: var(--text);
    font-weight: 600;
  }
</style>
