<!-- One name's entries, a page at a time, beside the chosen one's value. -->
<script lang="ts">
  import { ChevronLeft, ChevronRight } from '@lucide/svelte';
  import { counted, formatCount, formatSize } from '../../src-main/common/words.ts';
  import type { CallerName } from '../../src-main/contract/catalog.ts';
  import BytesViewer from '../parts/BytesViewer.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { fieldTime } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';

  const { held }: { held: CallerName } = $props();
  const { archive, selection } = getView();

  /** The pages after the first that lead to the present one, each with the number of entries before it. */
  let trail = $state.raw<{ page: string; offset: number }[]>([]);
  let index = $state(0);
  const offset = $derived(trail.at(-1)?.offset ?? 0);
  const page = new Query('callerEntries', () => ({
    file: archive.file,
    ...selection.range,
    sources: [held.sourceName],
    name: held.name,
    page: trail.at(-1)?.page,
  }));
  const { entries, next } = $derived(page.value ?? { entries: [], next: null });
  const entry = $derived(entries[index]);

  function turnTo(pages: typeof trail): void {
    trail = pages;
    index = 0;
  }

  function onkeydown(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step === undefined || !entries[index + step]) return;
    event.preventDefault();
    index += step;
    document.getElementById(`entry-${index}`)?.scrollIntoView({ block: 'nearest' });
  }
</script>

<div class="entries">
  <header class="cluster small muted">
    <span class="spacer">
      {#if offset > 0 || next !== null}{formatCount(offset + 1)} to {formatCount(offset + entries.length)} of{/if}
      {counted(held.entries, 'entry', 'entries')}
    </span>
    {#if offset > 0 || next !== null}
      <button
        class="quiet"
        aria-label="Earlier entries"
        disabled={offset === 0}
        onclick={() => turnTo(trail.slice(0, -1))}
      >
        <ChevronLeft size={14} />
      </button>
      <button
        class="quiet"
        aria-label="Later entries"
        disabled={next === null || page.isPending}
        onclick={() => {
          if (next !== null) turnTo([...trail, { page: next, offset: offset + entries.length }]);
        }}
      >
        <ChevronRight size={14} />
      </button>
    {/if}
  </header>
  <div
    class="list"
    role="listbox"
    tabindex="0"
    aria-label="Entries"
    aria-activedescendant={entry && `entry-${index}`}
    {onkeydown}
  >
    {#each entries as { time, value }, position (position)}
      <div
        id="entry-{position}"
        class="cluster"
        role="option"
        tabindex="-1"
        aria-selected={position === index}
        onpointerdown={() => (index = position)}
      >
        <span class="mono clipped spacer">{fieldTime(time)}</span>
        <span class="small muted size">{formatSize(value.length)}</span>
      </div>
    {/each}
  </div>
</div>

<section class="value" aria-label="Value">
  {#if page.failure}
    <FailurePane failure={page.failure} />
  {:else if entry}
    <BytesViewer bytes={entry.value} />
  {/if}
</section>

<style>
  .entries {
    display: flex;
    flex: 0 0 min(300px, 34%);
    flex-direction: column;
    min-width: 0;
    border-right: var(--line);
  }

  header {
    flex: none;
    gap: 0;
    height: 31px;
    padding: 0 4px 0 12px;
    border-bottom: var(--line);
  }

  .list {
    flex: 1;
    overflow: auto;
  }

  [role='option'] {
    height: 26px;
    padding: 0 12px;
    outline: 0;

    &[aria-selected='true'] {
      background: var(--selected);
    }
  }

  .size {
    white-space: nowrap;
  }

  .value {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 8px;
    min-width: 0;
    padding: 12px 16px;
  }
</style>
