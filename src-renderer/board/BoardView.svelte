<script lang="ts">
  import { untrack } from 'svelte';
  import { on } from 'svelte/events';
  import { Scale } from '../../src-main/common/time-scale.ts';
  import { PLOT_LEFT } from '../chart/plot.ts';
  import Ruler from '../chart/Ruler.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import NoRows from '../parts/NoRows.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { Gestures } from '../timeline/gestures.ts';
  import { pressAxisKey } from '../timeline/keys.ts';
  import ChartPanel from './ChartPanel.svelte';
  import Sidebar from './Sidebar.svelte';

  const workspace = getWorkspace();
  const view = getView();
  const { archive, board, viewport } = view;
  // Listing every metric would take a core from the first charts.
  let hasDrawn = $state(false);
  const listing = board.loadMetrics(() => hasDrawn);
  let scroller = $state<HTMLElement>();
  let width = $state(0);

  const gestures = new Gestures(
    view,
    () => new Scale(viewport.range, width),
    () => (scroller?.getBoundingClientRect().left ?? 0) + PLOT_LEFT,
  );

  // A live archive's catalog is new at every look, and its charts are read less often than that.
  const shifts = $derived([...board.sources.shifts].join(' '));
  const choice = $derived(`${viewport.choice?.from} ${viewport.choice?.to} ${shifts}`);
  const charts = new Query(
    'charts',
    () => {
      const inView = board.panels.filter(({ isInView }) => isInView);
      if (inView.length === 0 || width === 0 || choice === '') return undefined;
      return archive.request({
        ...(archive.isLive ? untrack(() => viewport.range) : viewport.range),
        shifts: untrack(() => board.sources.shifts),
        charts: inView.map(({ definition: { expression, isHeatMap }, mostLines }) => ({
          expression,
          isHeatMap,
          most: mostLines,
        })),
        slots: Math.min(width, 4000),
      });
    },
    { questionOf: (asked) => [untrack(() => choice), asked.charts, asked.slots] },
  );

  $effect(() => {
    const { value, answered } = charts;
    for (const [place, { expression, isHeatMap, most }] of answered?.charts.entries() ?? []) {
      const chart = value?.charts[place];
      for (const panel of untrack(() => board.panels)) {
        const isAsked = untrack(
          () =>
            panel.definition.expression === expression &&
            panel.definition.isHeatMap === isHeatMap &&
            panel.mostLines === most,
        );
        if (chart && answered && isAsked) panel.answer = { chart, range: { from: answered.from, to: answered.to } };
      }
    }
  });

  $effect(() => {
    if (charts.value ?? charts.failure ?? (board.overview && board.panels.length === 0)) hasDrawn = true;
  });

  const failure = $derived(listing.failure ?? charts.failure);

  function onkeydown(event: KeyboardEvent): void {
    const [target] = event.composedPath();
    const isTyping = target instanceof HTMLElement && (target.isContentEditable || target.matches('input, select'));
    if (isTyping || workspace.isModal || event.ctrlKey || event.metaKey || event.altKey) return;
    if (pressAxisKey(viewport, event.key)) event.preventDefault();
  }
</script>

<svelte:window {onkeydown} />

{#if !archive.span}
  <NoRows />
{:else}
  <div class="board">
    <Sidebar />
    <section aria-label="Charts" aria-busy={listing.isPending || charts.isPending}>
      {#if listing.isPending || charts.isPending}<ProgressLine />{/if}
      <LackingNote answers={[charts.value]} />
      {#if failure}<div class="message"><FailurePane {failure} /></div>{/if}
      <!-- The wheel listener is attached by hand because it must not be passive. -->
      <div
        class="scroller"
        bind:this={scroller}
        {@attach (node) => on(node, 'wheel', (event) => gestures.wheel(event), { passive: false })}
      >
        <div class="ruler">
          <Ruler range={viewport.range} events={board.sources.events} thinned={board.sources.thinned} bind:width />
        </div>
        {#each board.panels as panel (panel)}
          <ChartPanel {panel} />
        {:else}
          {#if board.overview}
            <p class="empty">
              {board.metrics.length > 0 ? 'Choose a metric to chart it.' : 'This archive has no numbers to chart.'}
              <button class="link" onclick={workspace.actions.showRows}>View its rows</button>
            </p>
          {/if}
        {/each}
      </div>
    </section>
  </div>
{/if}

<style>
  .board {
    display: flex;
    flex: 1;
    min-height: 0;
  }

  section {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;

    & > :global(progress) {
      z-index: 5;
    }
  }

  .scroller {
    flex: 1;
    container-type: inline-size;
    overflow: hidden scroll;
    scroll-padding-top: 48px;
  }

  .ruler {
    position: sticky;
    top: 0;
    z-index: 4;
  }

  .message {
    margin: 12px;
  }
</style>
