<!-- A named row above the lanes. Its children place themselves along the time axis. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { name, height, children }: { name: string; height: number; children: Snippet } = $props();
</script>

<div class="strip small" role="group" aria-label={name}>
  <span class="muted name">{name}</span>
  <div class="axis" style:height="{height}px">{@render children()}</div>
</div>

<style>
  .strip {
    display: grid;
    flex: none;
    grid-template-columns: var(--columns);
    align-items: center;
    padding-right: var(--gutter);
    border-bottom: var(--line);
  }

  .name {
    padding-left: 36px;
  }

  .axis {
    position: relative;
  }
</style>
