<script lang="ts">
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { messageOf } from '../../src-main/common/errors.ts';
  import { fieldTime } from '../../src-main/common/time-format.ts';
  import { parseRangeEnd, parseTime } from '../../src-main/common/time-parse.ts';
  import { counted } from '../../src-main/common/words.ts';
  import { actionsOf } from '../state/commands.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';

  const workspace = getWorkspace();
  const { archive, selection, viewport } = getView();
  const actions = $derived(actionsOf(workspace));
  const { range } = $derived(selection);

  const EDGES = [
    { edge: 'from', before: 'Range', label: 'Range start', placeholder: 'start' },
    { edge: 'to', before: 'to', label: 'Range end', placeholder: 'end' },
  ] as const;

  /** It lasts until the range is next set, whether from here or from the timeline. */
  let mistake = $derived<{ edge: 'from' | 'to'; message: string } | undefined>(range && undefined);

  function enter(edge: 'from' | 'to', field: HTMLInputElement): void {
    const text = field.value.trim() || field.placeholder;
    const { from, to } = viewport.range;
    const context = { rows: archive.span, day: (from + to) / 2n };
    try {
      const whole = { from: parseTime('start', context), to: parseRangeEnd('end', context) };
      const typed = { ...(range ?? whole), [edge]: (edge === 'from' ? parseTime : parseRangeEnd)(text, context) };
      if (typed.from >= typed.to) throw new Error('A range must start before it ends.');
      selection.range = typed;
      field.value = fieldTime(typed[edge]);
    } catch (error) {
      mistake = { edge, message: messageOf(error) };
    }
  }
</script>

<section class="bar cluster" aria-label="Range">
  {#each EDGES as { edge, before, label, placeholder } (edge)}
    {const text = $derived(range ? fieldTime(range[edge]) : '')}
    <span class={['small', edge === 'from' ? 'name' : 'muted']}>{before}</span>
    <span class="field">
      <input
        class="mono"
        aria-label={label}
        aria-invalid={mistake?.edge === edge}
        title="A date and time, 16:50, start+5m, end-1h, or nanoseconds"
        size={Math.max(19, text.length)}
        disabled={!archive.span}
        {placeholder}
        value={text}
        onchange={({ currentTarget }) => enter(edge, currentTarget)}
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
    <span class="actions cluster">
      {#if range}
        <button class="button" disabled={!actions.evict} onclick={actions.evict}>Remove older…</button>
      {/if}
      <button class="button" disabled={!actions.export} onclick={actions.export}>
        Export {range ? 'range' : 'selection'}…
      </button>
    </span>
  {:else if archive.span}
    <span class="small muted clipped hint">Drag across the timeline, or type a time.</span>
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
