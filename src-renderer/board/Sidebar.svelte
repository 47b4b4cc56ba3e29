<script lang="ts">
  import { Ellipsis, Plus } from '@lucide/svelte';
  import { PER_SECOND, unitSymbol } from '../../src-main/common/quantities.ts';
  import { counted, formatCount } from '../../src-main/common/words.ts';
  import type { MetricInfo } from '../../src-main/contract/metrics.ts';
  import { showMenu } from '../client.ts';
  import { menuItems } from '../state/commands.ts';
  import { preferences } from '../state/preferences.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { OVERVIEW } from './board.svelte.ts';
  import SourceChoice from './SourceChoice.svelte';

  /** More than this many metrics are reached by searching. */
  const MOST = 300;

  const workspace = getWorkspace();
  const view = getView();
  const { board } = view;
  let current = $state(0);

  const found = $derived.by(() => {
    const words = board.search.toLowerCase().split(/\s+/).filter(Boolean);
    const having = (textOf: (metric: MetricInfo) => string): MetricInfo[] =>
      board.metrics.filter((metric) => words.every((word) => textOf(metric).toLowerCase().includes(word)));
    return [
      ...new Set([...having(({ name }) => name), ...having(({ name, description }) => `${name} ${description ?? ''}`)]),
    ];
  });

  const unitOf = ({ kind, unit }: MetricInfo): string =>
    unitSymbol(kind === 'counter' ? `${unit ?? ''}${PER_SECOND}` : unit);
  const about = ({ name, kind, series, description }: MetricInfo): string =>
    [name, description, `${kind}, ${counted(series, 'series', 'series')}`].filter(Boolean).join('\n');

  const showViewMenu = (): Promise<void> =>
    showMenu([
      ...menuItems(workspace, 'saveBoard', 'exportBoard', 'importBoard'),
      {
        label: 'Export Data of All Charts…',
        run: board.panels[0] && workspace.opener({ name: 'export', charts: board.asSaved().charts }),
      },
      null,
      { label: 'Discard Changes', run: board.isChanged(board.name) ? () => board.revert(board.name) : undefined },
      { label: 'Delete View', run: board.name === OVERVIEW ? undefined : () => board.delete(board.name) },
    ]);

  /** The list has one tab stop. */
  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    const { nextElementSibling: next, previousElementSibling: previous } = event.currentTarget;
    const wanted = { ArrowDown: next, ArrowUp: previous }[event.key];
    if (!(wanted instanceof HTMLButtonElement)) return;
    event.preventDefault();
    wanted.focus();
  }
</script>

<section aria-label="Views and metrics">
  <label class="field small">
    <input
      type="search"
      placeholder="Filter metrics"
      aria-label="Filter metrics"
      bind:value={board.search}
      onkeydown={({ key }) => key === 'Enter' && found[0] && board.addMetric(found[0])}
      {@attach view.filterFocus.grant}
    />
  </label>
  <div class="lists">
    {#if board.search === ''}
      <header class="cluster small">
        <h2 class="spacer">Views</h2>
        <button class="quiet" aria-label="More for this view" aria-haspopup="menu" onclick={showViewMenu}>
          <Ellipsis size={14} />
        </button>
      </header>
      {#each [OVERVIEW, ...preferences.boards.map(({ name }) => name)] as name (name)}
        <button class="entry cluster" aria-current={name === board.name} onclick={() => board.open(name)}>
          <span class="clipped spacer">{name || 'Overview'}</span>
          {#if board.isChanged(name)}<span class="muted small">changed</span>{/if}
        </button>
      {/each}
      {#if board.sources.all.length > 1}
        <header class="cluster small"><h2>Sources</h2></header>
        <SourceChoice />
      {/if}
    {/if}
    <header class="cluster small"><h2 class="spacer">Metrics</h2></header>
    <div role="group" aria-label="Metrics">
      {#each found.slice(0, MOST) as metric, place (`${metric.kind} ${metric.name}`)}
        <button
          class="entry cluster"
          title={about(metric)}
          tabindex={place === Math.min(current, found.length - 1) ? 0 : -1}
          onfocus={() => (current = place)}
          onclick={() => board.addMetric(metric)}
          {onkeydown}
        >
          <span class="clipped spacer">{metric.name}</span>
          <span class="muted small unit">{unitOf(metric)}</span>
          <Plus size={13} />
        </button>
      {:else}
        {#if board.search !== ''}<p class="muted small">No metric matches.</p>{/if}
      {/each}
      {#if found.length > MOST}<p class="muted small">
          Filter to find the other {formatCount(found.length - MOST)}.
        </p>{/if}
    </div>
  </div>
</section>

<style>
  section {
    display: flex;
    flex: 0 0 clamp(190px, 18%, 280px);
    flex-direction: column;
    min-width: 0;
    border-right: var(--line);
  }

  .field {
    flex: none;
    margin: 10px 12px 2px;
  }

  .lists {
    overflow: hidden auto;
  }

  header {
    height: 28px;
    margin-top: 4px;
    padding: 0 6px 0 12px;
  }

  p {
    padding: 4px 12px;
  }

  .entry {
    width: 100%;
    height: 26px;
    padding: 0 12px;

    &:hover {
      background: var(--hover);
    }

    &[aria-current='true'] {
      background: var(--selected);
    }

    &:hover .unit,
    &:not(:hover) :global(svg) {
      display: none;
    }
  }
</style>
