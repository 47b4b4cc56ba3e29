<script lang="ts">
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { formatQuantity } from '../../src-main/common/quantities.ts';
  import type { Span } from '../../src-main/common/span.ts';
  import type { Scale } from '../../src-main/common/time-scale.ts';
  import { formatCount, formatSize } from '../../src-main/common/words.ts';
  import { formatSpan, formatTime } from '../state/times.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import { conditionOf, type Entry, stateOf } from './entries.ts';
  import type { OpenFolder } from './folder.svelte.ts';

  const { folder, entry, scale }: { folder: OpenFolder; entry: Entry; scale: Scale } = $props();

  const workspace = getWorkspace();
  const { file, name, summary } = $derived(entry);
  const { search } = $derived(folder);
  const found = $derived(search.found.get(file));
  const problem = $derived(summary?.problem ?? (found?.failure?.kind === 'query' ? undefined : found?.failure));
  // Matches that start on the same few pixels get one mark.
  const marks = $derived(
    [...Map.groupBy(found?.matches ?? [], ({ first }) => Math.round(scale.x(first) / 4)).values()].map((own): Span => ({
      first: own[0]?.first ?? 0n,
      last: own.at(-1)?.last ?? 0n,
    })),
  );

  const openAt = (time: bigint): Promise<void> => workspace.open(file, { expression: search.expression, time });
</script>

<div class="name cluster" role="rowheader">
  <input
    type="checkbox"
    aria-label="Select {name}"
    bind:checked={() => folder.selected.has(file), (isSelected) => folder.select([entry], isSelected)}
  />
  <button class="clipped open" title="Open {file}" onclick={() => workspace.open(file)}>{name}</button>
</div>
<span class={['clipped state', conditionOf(entry)?.replace(' ', '-')]} role="cell">{stateOf(entry)}</span>
<div class="axis" role="cell" title={summary?.span && formatSpan(summary.span)}>
  {#if problem && !summary?.span}
    <span class="clipped small muted" title={problem.message}>{problem.message}</span>
  {/if}
  {#each marks as mark (mark.first)}
    {const label = $derived(`Open the match of ${formatSpan(mark)}`)}
    <button
      class="match"
      tabindex="-1"
      title={label}
      aria-label={label}
      style:left="{scale.x(mark.first)}px"
      style:width="{scale.x(mark.last) - scale.x(mark.first)}px"
      onclick={() => openAt(mark.first)}
    ></button>
  {/each}
</div>
{#if search.expression !== ''}
  <span class="figure clipped" role="cell" title={found?.failure?.message}>
    {#if found?.peak}
      {const { value, unit, time } = $derived(found.peak)}
      <button
        class={['open', { peak: marks.length > 0 }]}
        title="Open at {formatTime(time)}"
        onclick={() => openAt(time)}
      >
        {formatQuantity(value, unit)}
      </button>
    {:else if found}
      <span class="muted">{problem ? 'unknown' : 'none'}</span>
    {/if}
  </span>
  <span class="figure" role="cell">{found && marks.length > 0 ? formatDuration(found.duration) : ''}</span>
{/if}
<span class="figure" role="cell">{summary && (summary.span ?? !summary.problem) ? formatCount(summary.rows) : ''}</span>
<span class="figure" role="cell">{summary ? formatSize(summary.bytes) : ''}</span>

<style>
  .name {
    min-width: 0;
    padding-right: 12px;
  }

  .open:hover {
    text-decoration: underline;
  }

  .state {
    color: var(--muted);
  }

  .live {
    color: var(--live);
  }

  .not-closed {
    color: var(--gap);
  }

  .damaged,
  .unreadable {
    color: var(--removed);
  }

  .axis {
    position: relative;
    display: flex;
    align-items: center;
    min-width: 0;
    height: 100%;
  }

  .match {
    position: absolute;
    min-width: 3px;
    height: 16px;
    background: var(--accent);
    cursor: pointer;
    z-index: 1;

    &::after {
      content: '';
      position: absolute;
      inset: -6px -4px;
    }
  }

  .figure {
    text-align: right;
  }

  .peak {
    font-weight: 600;
  }
</style>
