<script lang="ts" module>
  export interface Part {
    label: string;
    bytes: number;
    /** A CSS variable. */
    colour: string;
  }
</script>

<script lang="ts">
  import { sum } from '../../src-main/common/collections.ts';
  import { formatCount, formatSize } from '../../src-main/common/words.ts';

  /** `scale` is the size that fills the width. */
  const { parts, scale }: { parts: readonly Part[]; scale: number } = $props();
  const total = $derived(sum(parts, ({ bytes }) => bytes));
</script>

<span class="bar" aria-hidden="true">
  {#each parts.filter(({ bytes }) => bytes > 0) as { label, bytes, colour } (label)}
    <i
      title="{label}: {formatSize(bytes)}"
      style:width="{(100 * bytes) / Math.max(scale, 1)}%"
      style:background="var({colour})"
    ></i>
  {/each}
</span>
<span class="figure size" title="{formatCount(total)} bytes">{formatSize(total)}</span>

<style>
  .bar {
    display: flex;
    gap: 1px;
  }

  i {
    min-width: 1px;
    height: 10px;
    border-radius: 2px;
  }

  .size {
    text-align: right;
  }
</style>
