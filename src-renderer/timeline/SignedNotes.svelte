<!-- Signed notes, each a bar over its time. Those that overlap go on lines of their own. -->
<script lang="ts">
  import type { Scale } from '../../src-main/common/time-scale.ts';
  import { nameOfSigner } from '../../src-main/contract/provenance.ts';
  import { Query } from '../state/query.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import Strip from './Strip.svelte';

  const { scale }: { scale: Scale } = $props();

  const [LINE_PIXELS, LEAST_PIXELS, MARGIN_PIXELS, MOST_LINES] = [20, 8, 3, 4];

  const workspace = getWorkspace();
  const { archive } = getView();
  const notes = new Query('notes', () => (archive.hasChain ? archive.request({}) : undefined));

  const placed = $derived.by(() => {
    const ends: number[] = [];
    const shown = (notes.value?.notes ?? []).filter(({ from, to }) => to > scale.range.from && from < scale.range.to);
    return shown.map((note) => {
      const left = Math.max(0, scale.x(note.from));
      const right = Math.max(left + LEAST_PIXELS, Math.min(scale.width, scale.x(note.to)));
      const free = ends.findIndex((end) => end <= left);
      const line = free < 0 ? Math.min(ends.length, MOST_LINES - 1) : free;
      ends[line] = right;
      return { note, left, width: right - left, line };
    });
  });
  const lines = $derived(1 + Math.max(0, ...placed.map(({ line }) => line)));
</script>

{#if notes.value?.notes.length}
  <Strip name="Notes" height={lines * LINE_PIXELS + 2 * MARGIN_PIXELS}>
    {#each placed as { note, left, width, line } (note.hash)}
      {const label = $derived(`${note.text}, signed by ${nameOfSigner(note.signer)}`)}
      <button
        class={['clipped', note.signer.trust]}
        style:left="{left}px"
        style:top="{MARGIN_PIXELS + line * LINE_PIXELS}px"
        style:width="{width}px"
        title={label}
        aria-label={label}
        disabled={workspace.job !== undefined}
        onclick={() => (workspace.sheet = { name: 'annotate', note })}
      >
        {note.text}
      </button>
    {/each}
  </Strip>
{/if}

<style>
  button {
    position: absolute;
    height: 18px;
    margin-block: 1px;
    border: 1px solid var(--event);
    border-radius: 4px;
    background: color-mix(in srgb, var(--event) 10%, var(--background));
    font-size: 11px;
    text-align: left;
    text-indent: 5px;
  }

  .unknown {
    border-style: dashed;
  }
</style>
