<script lang="ts">
  import { formatCount } from '../../src-main/common/words.ts';
  import type { OpenFolder } from './folder.svelte.ts';

  const { folder }: { folder: OpenFolder } = $props();
  const { search } = $derived(folder);

  let typed = $state('');

  function find(): void {
    const recordings = folder.filtered.filter(({ summary }) => !summary?.isCold);
    search.start(
      typed.trim(),
      recordings.map(({ file }) => file),
    );
  }

  function onkeydown({ key }: KeyboardEvent): void {
    if (key === 'Escape') typed = '';
    if (key === 'Enter' || key === 'Escape') find();
  }
</script>

<label class="cluster spacer">
  <strong>Find</strong>
  <span class="field spacer">
    <input
      class="mono"
      spellcheck="false"
      placeholder="An expression, such as histogram_quantile(0.99, scheduler_runqueue_latency) > 5e6"
      aria-invalid={Boolean(search.failure)}
      bind:value={typed}
      oninput={() => typed.trim() === '' && find()}
      {onkeydown}
    />
  </span>
</label>
{#if search.expression !== '' && !search.failure}
  <span role="status" aria-busy={search.isRunning}>
    {formatCount(search.matching)} of {formatCount(search.found.size)} match{search.isRunning
      ? ' so far'
      : ''}{search.unread > 0 ? `, and ${formatCount(search.unread)} could not be read` : ''}
  </span>
  <label class="choice"><input type="checkbox" bind:checked={search.hidesOthers} /> Hide the others</label>
{/if}

<style>
  .cluster {
    min-width: 360px;
    margin-left: 12px;
  }

  span,
  .choice {
    white-space: nowrap;
  }
</style>
