<script lang="ts">
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import NoRows from '../parts/NoRows.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';

  import StreamChoice from '../parts/StreamChoice.svelte';
  import { getView } from '../state/workspace.svelte.ts';

  import { metricsOf, wholeMetrics } from './series.ts';
  import SeriesPicker from './SeriesPicker.svelte';
  import StreamGrid from './StreamGrid.svelte';
  import { StreamSeries } from './streams.svelte.ts';

  const { archive, explorer } = getView();
  const own = new StreamSeries(archive, explorer);

  const key = $derived(explorer.track?.key ?? '');
  const all = $derived(own.list?.series ?? []);
  /** Plain rows open with every column. A recording of metrics opens on its first. */
  const isPlain = $derived(all.every(({ kind }) => kind === 'number' || kind === 'other'));
  const chosen = $derived.by(() => {
    const choice = explorer.chosen.get(key);
    if (choice) return all.filter(({ id, metric }) => choice.ids.has(id) || choice.metrics.has(metric));
    return isPlain ? all : (metricsOf(all)[0]?.series ?? []);
  });
  const chosenIds = $derived(new Set(chosen.map(({ id }) => id)));

  const choose = (ids: ReadonlySet<string>): void =>
    void explorer.chosen.set(key, { ids, metrics: wholeMetrics(all, ids) });
</script>

{#if !own.place}
  <NoRows />
{:else}
  <div class="rows">
    <section class="side" aria-label="Stream and columns">
      <div class="streams"><StreamChoice /></div>
      {#if own.list}
        {#key key}<SeriesPicker list={own.list} chosen={chosenIds} onchoose={choose} />{/key}
      {/if}
    </section>
    <section class="content" aria-label="Rows">
      {#if own.failure}
        <div class="message"><FailurePane failure={own.failure} /></div>
      {:else if !own.list}
        <ProgressLine />
      {:else}
        <LackingNote answers={[own.list]} />
        {#key own.place}<StreamGrid place={own.place} series={chosen} />{/key}
      {/if}
    </section>
  </div>
{/if}

<style>
  .rows {
    display: flex;
    flex: 1;
    min-height: 0;
  }

  .side,
  .content {
    position: relative;
    display: flex;
    flex-direction: column;
    min-width: 0;
  }

  .side {
    flex: 0 0 min(312px, 28%);
    border-right: var(--line);
  }

  .content {
    flex: 1;
  }

  .streams {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 12px;
    border-bottom: var(--line);
  }

  .message {
    margin: 16px;
  }
</style>
