<!-- Chooses the sources that are drawn, and lays them over each other. -->
<script lang="ts">
  import { covers, spanOf, touches } from '../../src-main/common/span.ts';
  import type { SourceInfo } from '../../src-main/contract/catalog.ts';
  import Segmented from '../parts/Segmented.svelte';
  import { fitted } from '../state/viewport.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import type { Alignment } from './sources.svelte.ts';

  const view = getView();
  const { sources } = view.board;
  const choices = $derived([
    { value: 'clock', label: 'Clock' },
    { value: 'start', label: 'Start' },
    { value: 'event', label: 'Event', disabled: !sources.anchors },
  ] as const);

  /** Runs may lie days apart, so a view of all that was drawn, or of nothing that now is, moves to what is drawn. */
  function redraw(change: () => void): void {
    const [{ range }, before] = [view.viewport, spanOf(sources.spans)];
    change();
    const after = spanOf(sources.spans);
    if (before && after && !view.archive.isLive && (covers(range, before) || !touches(range, after)))
      view.viewport.show(fitted(after));
  }

  const show = (chosen: SourceInfo[]): void => redraw(() => sources.show(chosen));
  const align = (alignment: Alignment): void => redraw(() => (sources.alignment = alignment));
</script>

<div class="sources" role="group" aria-label="Sources">
  {#each sources.all as source (source.id)}
    {const isShown = $derived(sources.shown.includes(source))}
    <div class="cluster">
      <label class="choice" title={source.name}>
        <input
          type="checkbox"
          disabled={isShown && sources.shown.length === 1}
          bind:checked={
            () => isShown,
            (isOn) => show(sources.all.filter((each) => (each === source ? isOn : sources.shown.includes(each))))
          }
        />
        <span class="clipped">{source.name}</span>
      </label>
      <button class="link small" aria-label="Only {source.name}" onclick={() => show([source])}>Only</button>
    </div>
  {/each}
  {#if sources.shown.length > 1}
    <p class="muted small" aria-hidden="true">Line up by</p>
    <Segmented label="Line up by" {choices} bind:value={() => sources.alignment, align} />
    {#if sources.alignment !== 'clock'}
      <p class="muted small">Times, and a selected range, are those of {sources.shown[0]?.name}.</p>
    {/if}
  {/if}
</div>

<style>
  .sources {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    padding: 0 12px 4px;
  }

  .choice {
    flex: 1;
    min-width: 0;
  }

  .cluster:not(:hover, :focus-within) button {
    opacity: 0;
  }
</style>
