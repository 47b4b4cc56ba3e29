<!-- A folder's archives on one time axis. Only the rows near the viewport exist. -->
<script lang="ts">
  import { ChevronDown, ChevronRight } from '@lucide/svelte';
  import { SvelteSet } from 'svelte/reactivity';
  import { spanOf } from '../../src-main/common/span.ts';
  import { Scale } from '../../src-main/common/time-scale.ts';
  import { counted } from '../../src-main/common/words.ts';
  import { formatDayOfYear } from '../state/times.svelte.ts';
  import { fitted } from '../state/viewport.svelte.ts';
  import LaneCanvas from '../timeline/LaneCanvas.svelte';
  import Ticks from '../timeline/Ticks.svelte';
  import ArchiveRow from './ArchiveRow.svelte';
  import { type Entry, type Group, grouped } from './entries.ts';
  import type { OpenFolder } from './folder.svelte.ts';
  import { summaryMarks } from './marks.ts';

  const { folder, groupKey }: { folder: OpenFolder; groupKey: string | null } = $props();

  const ROW_PIXELS = 30;
  /** The rows that exist change in steps of this many, so that scrolling seldom repaints. */
  const OVERSCAN = 10;

  const collapsed = new SvelteSet<string>();
  let [width, height, scrollTop] = $state([0, 0, 0]);

  const rows = $derived<readonly (Entry | Group)[]>(
    groupKey === null
      ? folder.shown
      : grouped(folder.shown, groupKey).flatMap((group) => [
          group,
          ...(collapsed.has(group.title) ? [] : group.entries),
        ]),
  );
  const start = $derived(Math.max(0, Math.floor(scrollTop / ROW_PIXELS / OVERSCAN) - 1) * OVERSCAN);
  const near = $derived(rows.slice(start, start + Math.ceil(height / ROW_PIXELS) + 3 * OVERSCAN));
  const span = $derived(spanOf(folder.shown.flatMap(({ summary }) => summary?.span ?? [])));
  const scale = $derived(new Scale(fitted(span), width));
  const lanes = $derived(
    near.flatMap((row, index) =>
      'summary' in row && row.summary?.span
        ? { top: index * ROW_PIXELS, height: ROW_PIXELS, tracks: [], marks: summaryMarks(row.summary) }
        : [],
    ),
  );
  const isSearching = $derived(folder.search.expression !== '');
</script>

{#snippet selectAll(entries: readonly Entry[], label: string)}
  {const count = $derived(entries.filter(({ file }) => folder.selected.has(file)).length)}
  <input
    type="checkbox"
    aria-label={label}
    indeterminate={count > 0 && count < entries.length}
    bind:checked={() => count > 0 && count === entries.length, (isSelected) => folder.select(entries, isSelected)}
  />
{/snippet}

<section
  class={{ searching: isSearching }}
  style:--row="{ROW_PIXELS}px"
  bind:clientHeight={height}
  onscroll={({ currentTarget }) => (scrollTop = currentTarget.scrollTop)}
>
  <div
    role="table"
    aria-label="Archives"
    aria-rowcount={rows.length + 1}
    style:height="{(rows.length + 1) * ROW_PIXELS}px"
  >
    <div class="row heading small muted" role="row" aria-rowindex={1}>
      <span class="cluster" role="columnheader">{@render selectAll(folder.shown, 'Select all')} Archive</span>
      <span class="cluster" role="columnheader">
        <span class="spacer">State</span>
        {#if span}<strong class="day" aria-hidden="true">{formatDayOfYear(span.first)}</strong>{/if}
      </span>
      <div class="axis" role="columnheader" bind:clientWidth={width}>
        <span class="visually-hidden">Time</span>
        {#if span}<Ticks {scale} />{/if}
      </div>
      {#each [...(isSearching ? ['Peak', 'For'] : []), 'Rows', 'Size'] as heading (heading)}
        <span class="figure" role="columnheader">{heading}</span>
      {/each}
    </div>
    <div class="near" role="rowgroup" style:top="{start * ROW_PIXELS}px">
      {#each near as row, index ('file' in row ? row.file : row.title)}
        {#if 'file' in row}
          <div
            class={['row', { matching: folder.search.matches(row.file) }]}
            role="row"
            aria-rowindex={start + index + 2}
          >
            <ArchiveRow {folder} entry={row} {scale} />
          </div>
        {:else}
          {const isOpen = $derived(!collapsed.has(row.title))}
          <div class="row group" role="row" aria-rowindex={start + index + 2}>
            <div class="cluster" role="rowheader">
              {@render selectAll(row.entries, `Select all of ${row.title}`)}
              <button
                class="cluster"
                aria-expanded={isOpen}
                onclick={() => collapsed.delete(row.title) || collapsed.add(row.title)}
              >
                {#if isOpen}<ChevronDown size={14} />{:else}<ChevronRight size={14} />{/if}
                <strong class="clipped">{row.title}</strong>
                <span class="muted">{counted(row.entries.length, 'archive')}</span>
              </button>
            </div>
          </div>
        {/if}
      {/each}
      <div class="picture"><LaneCanvas {scale} height={near.length * ROW_PIXELS} {lanes} /></div>
    </div>
  </div>
</section>

<style>
  section {
    --names: clamp(200px, 24cqw, 420px);
    --state: 128px;
    --figures: 96px 76px;
    flex: 1;
    overflow: hidden auto;
    scroll-padding-top: var(--row);

    & :global(input) {
      flex: none;
      accent-color: var(--accent);
    }
  }

  .searching {
    --figures: 104px 84px 96px 76px;
  }

  .row {
    display: grid;
    grid-template-columns: var(--names) var(--state) minmax(0, 1fr) var(--figures);
    align-items: center;
    height: var(--row);
    padding: 0 16px;
    border-bottom: var(--line);
  }

  .heading {
    position: sticky;
    top: 0;
    background: var(--background);
    z-index: 2;
  }

  .group {
    grid-template-columns: minmax(0, 1fr);
    background: var(--chrome);
  }

  .matching {
    background: var(--selected);
  }

  .axis {
    position: relative;
    height: 100%;
  }

  .day {
    align-self: end;
    margin: 10px 6px 0 0;
    font-size: 11px;
  }

  .near {
    position: relative;
  }

  .picture {
    position: absolute;
    top: 0;
    left: calc(16px + var(--names) + var(--state));
  }

  .figure {
    text-align: right;
  }
</style>
