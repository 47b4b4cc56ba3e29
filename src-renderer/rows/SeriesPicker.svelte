<script lang="ts">
  import { ChevronDown, ChevronRight, Search } from '@lucide/svelte';
  import { SvelteSet } from 'svelte/reactivity';
  import { counted, formatCount } from '../../src-main/common/words.ts';
  import { labelText, tellingKeys } from '../../src-main/contract/labels.ts';
  import type { Series, SeriesList } from '../../src-main/contract/tables.ts';
  import { queryFor } from '../sql/queries.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import { chartsOf, KIND_NAMES, matching, metricsOf } from './series.ts';

  interface Props {
    list: SeriesList;
    chosen: ReadonlySet<string>;
    onchoose: (ids: ReadonlySet<string>) => void;
  }

  const { list, chosen, onchoose }: Props = $props();

  /** More than this many of anything are reached by searching. */
  const MOST = 200;

  const view = getView();
  const { explorer } = view;
  const expanded = new SvelteSet<string>();
  let pointed = $state.raw<Series>();

  const found = $derived(matching(list.series, explorer.search));
  const metrics = $derived(metricsOf(found));
  const kinds = $derived(Map.groupBy(metrics.slice(0, MOST), ({ kind }) => kind));
  const described = $derived(pointed ?? list.series.find(({ id }) => chosen.has(id)));

  function set(series: readonly Series[], isOn: boolean): void {
    const ids = new Set(series.map(({ id }) => id));
    onchoose(isOn ? new Set([...chosen, ...ids]) : new Set(chosen).difference(ids));
    pointed = series[0];
  }

  function openInCharts(): void {
    view.board.add(...chartsOf(list.series, chosen, explorer.track?.source.labels ?? new Map()));
    view.tab = 'charts';
  }

  function openInSql(): void {
    const { track } = explorer;
    if (!track) return;
    // Other sources may have the same series, which the grid did not show.
    explorer.open(track);
    view.sql.isLimitedToSources = true;
    view.sql.text = queryFor(track.stream, list.series, chosen);
    view.tab = 'sql';
  }
</script>

<label class="field small search">
  <Search size={14} color="var(--muted)" />
  <input
    type="search"
    placeholder="Metric, label or column name"
    aria-label="Search columns"
    bind:value={explorer.search}
    {@attach view.filterFocus.grant}
  />
</label>

<div class="list small" role="group" aria-label="Columns">
  {#each kinds as [kind, own] (kind)}
    <h2 class="muted">{KIND_NAMES[kind]}s</h2>
    {#each own as { key, name, series } (key)}
      {const count = $derived(series.filter(({ id }) => chosen.has(id)).length)}
      {const isOpen = $derived(
        series.length > 1 && expanded.has(key) !== (explorer.search !== '' && metrics.length <= 3),
      )}
      <div class="row">
        {#if series.length > 1}
          <button
            class="twisty"
            aria-label="Series of {name}"
            aria-expanded={isOpen}
            onclick={() => expanded.delete(key) || expanded.add(key)}
          >
            {#if isOpen}<ChevronDown size={14} />{:else}<ChevronRight size={14} />{/if}
          </button>
        {/if}
        <label class="choice" title={name}>
          <input
            type="checkbox"
            indeterminate={count > 0 && count < series.length}
            bind:checked={() => count === series.length, (isOn) => set(series, isOn)}
          />
          <span class={['clipped', { strong: count > 0 }]}>{name}</span>
        </label>
        {#if series.length > 1}<span class="muted">{count > 0 ? `${count} of ` : ''}{series.length}</span>{/if}
      </div>
      {#if isOpen}
        {const keys = $derived(tellingKeys(series))}
        {#each series.slice(0, MOST) as each (each.id)}
          <div class="row nested">
            <label class="choice" title={labelText(each, [...each.labels.keys()])}>
              <input type="checkbox" bind:checked={() => chosen.has(each.id), (isOn) => set([each], isOn)} />
              <span class="clipped">{labelText(each, keys) || each.name}</span>
            </label>
            <span class="muted mono clipped stored">{each.name}</span>
          </div>
        {/each}
        {#if series.length > MOST}<p class="muted">
            Search to find the other {formatCount(series.length - MOST)}.
          </p>{/if}
      {/if}
    {/each}
  {:else}
    <p class="muted">No column matches.</p>
  {/each}
  {#if metrics.length > MOST}<p class="muted">Search to find the other {formatCount(metrics.length - MOST)}.</p>{/if}
</div>

{#if described}
  <div class="about small selectable">
    <p><strong>{described.metric}</strong></p>
    {#if list.descriptions.has(described.metric)}<p class="muted">{list.descriptions.get(described.metric)}</p>{/if}
    <p class="cluster">
      <span class="muted spacer">Kind</span>{[KIND_NAMES[described.kind], described.unit].filter(Boolean).join(', ')}
    </p>
    <p class="cluster"><span class="muted spacer">Stored as</span><span class="mono clipped">{described.name}</span></p>
  </div>
{/if}

<footer class="cluster small">
  <span class="muted spacer clipped">{formatCount(chosen.size)} of {counted(list.series.length, 'column')}</span>
  <div class="cluster">
    <button class="link" onclick={() => set(found, true)}>All</button>
    <button class="link" onclick={() => onchoose(new Set())}>Clear</button>
    <button class="link" title="Chart these columns" disabled={!explorer.track?.source.encoder} onclick={openInCharts}>
      Chart
    </button>
    <button
      class="link"
      title="Open these columns in SQL"
      disabled={!explorer.track?.source.encoder}
      onclick={openInSql}
    >
      SQL
    </button>
  </div>
</footer>

<style>
  .search {
    flex: none;
    margin: 12px 12px 4px;
  }

  .list {
    flex: 1;
    overflow: auto;

    & h2,
    & p {
      padding: 10px 16px 4px;
      font-size: 11px;
    }
  }

  .row {
    position: relative;
    display: flex;
    align-items: center;
    gap: 8px;
    height: 24px;
    padding: 0 12px 0 32px;
    white-space: nowrap;

    &:hover {
      background: var(--hover);
    }
  }

  .nested {
    padding-left: 54px;
  }

  .twisty {
    position: absolute;
    left: 6px;
    display: grid;
    place-items: center;
    width: 24px;
    height: 24px;
    color: var(--muted);
  }

  .choice {
    flex: 1;
    min-width: 0;
  }

  .strong {
    font-weight: 600;
  }

  .stored {
    max-width: 35%;
    font-size: 11px;
  }

  .about,
  footer {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr);
    gap: 3px;
    padding: 10px 16px;
    border-top: var(--line);
  }

  footer {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 12px;

    & span {
      flex-basis: auto;
    }
  }

  @media (height < 700px) {
    .about {
      display: none;
    }
  }
</style>
