<!-- Typed times: a range, or one time where there is no `to`. -->
<script lang="ts">
  let { from = $bindable(), to = $bindable() }: { from: string; to?: string } = $props();
</script>

<div class="option">
  <h3>Time (UTC)</h3>
  <div class="cluster">
    <span class="field spacer">
      <input class="mono" aria-label={to === undefined ? 'At' : 'From'} bind:value={from} />
    </span>
    {#if to !== undefined}
      <span class="muted">to</span>
      <span class="field spacer"><input class="mono" aria-label="To" bind:value={to} /></span>
    {/if}
  </div>
</div>
