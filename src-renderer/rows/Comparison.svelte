<!-- Chooses a second source to lay over the first. -->
<script lang="ts">
  import Segmented from '../parts/Segmented.svelte';
  import { getView } from '../state/workspace.svelte.ts';

  const { explorer } = getView();
  const choices = $derived([
    { value: 'clock', label: 'Clock' },
    { value: 'start', label: 'Start' },
    { value: 'event', label: 'Event', disabled: !explorer.events },
  ] as const);
</script>

{#if explorer.namesakes.length > 0}
  <p class="cluster">
    <b style:background="var(--line-0)">A</b><span class="clipped">{explorer.track?.source.name}</span>
  </p>
  <label class="cluster">
    <b style:background="var(--line-1)" aria-hidden="true">B</b>
    <select
      class="field"
      aria-label="Compare with"
      bind:value={() => explorer.other?.sourceId, (id) => (explorer.otherSourceId = id)}
    >
      <option value={undefined}>No second source</option>
      {#each explorer.namesakes as { sourceId, source } (sourceId)}<option value={sourceId}>
          {source.name}
        </option>{/each}
    </select>
  </label>
  {#if explorer.other}
    <div class="cluster small">
      <span class="muted spacer">Line up by</span>
      <Segmented label="Line up by" {choices} bind:value={explorer.alignment} />
    </div>
  {/if}
{/if}

<style>
  b {
    flex: none;
    width: 18px;
    border-radius: 4px;
    color: var(--background);
    font-size: 11px;
    line-height: 18px;
    text-align: center;
  }
</style>
