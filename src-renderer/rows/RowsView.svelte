<script lang="ts">
  import { untrack } from 'svelte';
  import { spanOf } from '../../src-main/common/span.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import NoRows from '../parts/NoRows.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import Segmented from '../parts/Segmented.svelte';
  import StreamChoice from '../parts/StreamChoice.svelte';
  import { getView } from '../state/workspace.svelte.ts';
  import Comparison from './Comparison.svelte';
  import MetricChart from './MetricChart.svelte';
  import { counterparts, metricsOf, wholeMetrics } from './series.ts';
  import SeriesPicker from './SeriesPicker.svelte';
  import StreamGrid from './StreamGrid.svelte';
  import { StreamSeries } from './streams.svelte.ts';

  const MOST_CHARTS = 6;

  const { archive, explorer, selection } = getView();
  const own = new StreamSeries(archive, () => explorer.track);
  const others = new StreamSeries(archive, () => explorer.other);
  let side = $state<'A' | 'B'>('A');

  const key = $derived(explorer.track?.key ?? '');
  const all = $derived(own.list?.series ?? []);
  /** Plain rows open on the grid, with every column. A recording of metrics opens on its first. */
  const isPlain = $derived(all.every(({ kind }) => kind === 'number' || kind === 'other'));
  const chosen = $derived.by(() => {
    const choice = explorer.chosen.get(key);
    if (choice) return all.filter(({ id, metric }) => choice.ids.has(id) || choice.metrics.has(metric));
    return isPlain ? all : (metricsOf(all)[0]?.series ?? []);
  });
  const chosenIds = $derived(new Set(chosen.map(({ id }) => id)));
  const matched = $derived(others.list && counterparts(chosen, all, others.list.series));
  const chartable = $derived(
    explorer.track?.source.encoder ? metricsOf(chosen).filter(({ kind }) => kind !== 'other') : [],
  );
  const showsCharts = $derived(chartable.length > 0 && (explorer.showsCharts ?? !isPlain));

  const whole = $derived.by(() => {
    const { shift } = explorer;
    // A live archive's end moves too often to draw again each time.
    archive.request({});
    const first = own.place && untrack(() => explorer.track?.info);
    const second = others.place && untrack(() => explorer.other?.info);
    const span = spanOf([first ?? [], second ? { first: second.first + shift, last: second.last + shift } : []].flat());
    return { from: span?.first ?? 0n, to: (span?.last ?? 0n) + 1n };
  });
  const range = $derived(selection.range ?? whole);

  const choose = (ids: ReadonlySet<string>): void =>
    void explorer.chosen.set(key, { ids, metrics: wholeMetrics(all, ids) });

  $effect(() => {
    const wanted = all.filter(({ metric }) => metric === explorer.wantedMetric);
    if (wanted.length === 0) return;
    choose(new Set(wanted.map(({ id }) => id)));
    explorer.wantedMetric = undefined;
  });
</script>

{#snippet controls()}
  {#if chartable.length > 0}
    <label class="choice">
      <input type="checkbox" bind:checked={() => showsCharts, (isOn) => (explorer.showsCharts = isOn)} /> Charts
    </label>
  {/if}
  {#if matched}
    <Segmented
      label="Source"
      choices={[
        { value: 'A', label: 'Source A' },
        { value: 'B', label: 'Source B' },
      ]}
      bind:value={side}
    />
  {/if}
{/snippet}

{#if !own.place}
  <NoRows />
{:else}
  <div class="rows">
    <section class="side" aria-label="Stream and columns">
      <div class="streams"><StreamChoice /><Comparison /></div>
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
        {#if !showsCharts}<LackingNote answers={[own.list]} />{/if}
        {#if showsCharts}
          <div class="charts">
            {#each chartable.slice(0, MOST_CHARTS) as metric (`${key} ${metric.key}`)}
              {const other = $derived(
                others.place &&
                  matched && { place: others.place, series: matched.filter((each) => each.metric === metric.name) },
              )}
              <MetricChart {metric} place={own.place} {other} {range} />
            {/each}
            {#if chartable.length > MOST_CHARTS}<p class="muted small more">
                Only the first {MOST_CHARTS} chosen metrics are charted.
              </p>{/if}
          </div>
        {/if}
        {#if side === 'B' && others.place && matched}
          {#key others.place}<StreamGrid
              place={others.place}
              series={matched}
              shift={explorer.shift}
              {controls}
            />{/key}
        {:else}
          {#key own.place}<StreamGrid place={own.place} series={chosen} shift={0n} {controls} />{/key}
        {/if}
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

  .charts {
    flex: none;
    max-height: 50%;
    overflow: hidden auto;
    border-bottom: var(--line);
  }

  .message,
  .more {
    margin: 16px;
  }
</style>
