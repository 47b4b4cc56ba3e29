<script lang="ts">
  import type { Scale } from '../../src-main/common/time-scale.ts';
  import { zone } from '../state/times.svelte.ts';

  const { scale }: { scale: Scale } = $props();
  const LABEL_ROOM = 44;
</script>

<div class="ticks" aria-hidden="true">
  {#each scale.ticks(zone()) as { x, label } (x)}
    <span style:left="{Math.round(x)}px">{x + Math.max(LABEL_ROOM, 7 * label.length) < scale.width ? label : ''}</span>
  {/each}
</div>

<style>
  .ticks {
    position: absolute;
    inset: auto 0 0;
    height: 18px;
  }

  span {
    position: absolute;
    height: 100%;
    padding-left: 4px;
    border-left: var(--line);
    color: var(--muted);
    font-size: 11px;
    white-space: nowrap;
  }
</style>
