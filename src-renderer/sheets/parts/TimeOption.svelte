<script lang="ts">
  import { formatDuration } from '../../../src-main/common/duration.ts';
  import type { Range } from '../../../src-main/common/span.ts';
  import { formatRange, zone } from '../../state/times.svelte.ts';

  let { range, usesRange = $bindable() }: { range: Range | undefined; usesRange: boolean } = $props();
</script>

<div class="option">
  <h3>Time</h3>
  {#if range}
    <select class="field" aria-label="Time" bind:value={usesRange}>
      <option value={true}>The selected {formatDuration(range.to - range.from)}</option>
      <option value={false}>All time</option>
    </select>
    {#if usesRange}<p class="small muted">{formatRange(range)} {zone().name}</p>{/if}
  {:else}
    <p>All time</p>
    <p class="small muted">To choose a range, select it on the timeline first.</p>
  {/if}
</div>
