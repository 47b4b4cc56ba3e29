<script lang="ts">
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { messageOf } from '../../src-main/common/errors.ts';
  import { parseRangeEnd, parseTime } from '../../src-main/common/time-parse.ts';
  import { counted } from '../../src-main/common/words.ts';
  import { fieldTime } from '../state/times.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';

  const workspace = getWorkspace();
  const view = getView();
  const { archive, selection } = view;
  const { actions } = $derived(workspace);
  const { range } = $derived(selection);

  type Edge = 'from' | 'to';
  const EDGES = [
    { edge: 'from', before: 'Range', label: 'Range start', placeholder: 'start' },
    { edge: 'to', before: 'to', label: 'Range end', placeholder: 'end' },
  ] as const;

  // Each of these follows the range, until someone types.
  let typed = $derived({ from: range ? fieldTime(range.from) : '', to: range ? fieldTime(range.to) : '' });
  let mistake = $derived<{ edge: Edge; message: string } | undefined>(range && undefined);

  /** The two fields count together, so they can be filled in either order. */
  function enter(changed: Edge, text: string): void {
    typed = { ...typed, [changed]: text };
    const context = view.timeContext();
    let edge: Edge = 'from';
    try {
      const from = parseTime(typed.from.trim() || 'start', context);
      edge = 'to';
      const to = parseRangeEnd(typed.to.trim() || 'end', context);
      edge = changed;
      if (from >= to) throw new Error('A range must start before it ends.');
      selection.range = { from, to };
    } catch (error) {
      mistake = { edge, message: messageOf(error) };
    }
  }
</script>

<section class="bar cluster" aria-label="Range">
  {#each EDGES as { edge, before, label, placeholder } (edge)}
    <span class={['small', edge === 'from' ? 'name' : 'muted']}>{before}</span>
    <span class="field">
      <input
        class="mono"
        aria-label={label}
        aria-invalid={mistake?.edge === edge}
        title="A date and time, 16:50, start+5m, end-1h, or nanoseconds"
        size={Math.max(19, typed[edge].length)}
        disabled={!archive.span}
        {placeholder}
        value={typed[edge]}
        onchange={({ currentTarget }) => enter(edge, currentTarget.value)}
      />
    </span>
  {/each}

  {#if mistake}
    <span class="mistake small" role="alert">{mistake.message}</span>
  {:else if range ?? selection.tracks.length > 0}
    <span class="small muted extent">
      {range ? formatDuration(range.to - range.from) : 'All time'}, {counted(selection.scope.length, 'stream')}
    </span>
    <button class="link small" onclick={() => selection.clear()}> Clear </button>
    {#if range && view.hasAxis}
      <button class="link small" onclick={() => view.zoomTo(range)}>Zoom in</button>
    {/if}
    <span class="actions cluster">
      {#if range && view.hasAxis}<button class="button" onclick={actions.whatChanged}>What changed here?</button>{/if}
      {#if range && view.tab === 'charts'}
        <button class="button" disabled={!actions.addEvent} onclick={actions.addEvent}>Add event…</button>
      {:else if range}
        <button class="button" disabled={!actions.evict} onclick={actions.evict}>Remove older…</button>
      {/if}
      <button class="button" disabled={!actions.trim} onclick={actions.trim}>Trim…</button>
      <button class="button" disabled={!actions.export} onclick={actions.export}>
        Export {range ? 'range' : 'selection'}…
      </button>
    </span>
  {:else if archive.span}
    <span class="small muted clipped hint">
      Drag across {view.tab === 'charts' ? 'a chart' : 'the timeline'}, or type a time.
    </span>
  {/if}
</section>

<style>
  .bar {
    flex-wrap: wrap;
    padding: 8px 12px 8px 16px;
    border-top: var(--line);
  }

  .name {
    font-weight: 600;
  }

  .extent,
  .hint {
    margin-left: 4px;
  }

  .hint,
  .mistake {
    flex: 1;
  }

  .mistake {
    color: var(--removed);
  }

  .actions {
    margin-left: auto;
  }
</style>
