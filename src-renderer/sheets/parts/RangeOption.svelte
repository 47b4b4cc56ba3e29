<!-- Typed times: a range, or one time where there is no `to`. -->
<script lang="ts">
  import { type TypedTime, zone } from '../../state/times.svelte.ts';

  const { from, to }: { from: TypedTime; to?: TypedTime } = $props();
  const mistake = $derived(from.mistake ?? to?.mistake);
</script>

{#snippet field(label: string, time: TypedTime)}
  <span class="field spacer">
    <input class="mono" aria-label={label} aria-invalid={time.mistake !== undefined} bind:value={time.text} />
  </span>
{/snippet}

<div class="option">
  <h3>Time ({zone().name})</h3>
  <div class="cluster">
    {@render field(to ? 'From' : 'At', from)}
    {#if to}<span class="muted">to</span>{@render field('To', to)}{/if}
  </div>
  {#if mistake}<p class="problem small" role="alert">{mistake}</p>{/if}
</div>
