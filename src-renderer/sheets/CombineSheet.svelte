<script lang="ts">
  import { Plus, X } from '@lucide/svelte';
  import { untrack } from 'svelte';
  import { SvelteMap } from 'svelte/reactivity';
  import { counted, listed } from '../../src-main/common/words.ts';
  import type { Timeline } from '../../src-main/contract/catalog.ts';
  import type { NewArchiveReceipt } from '../../src-main/contract/reports.ts';
  import { rowsIn, streamsOf } from '../../src-main/contract/totals.ts';
  import { engine, shell } from '../client.ts';
  import { baseName, folderOf } from '../state/paths.ts';
  import { tracksOf } from '../state/tracks.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';
  import PreviewLanes, { type PreviewLane } from './parts/PreviewLanes.svelte';

  const { initial }: { initial: string[] } = $props();

  const workspace = getWorkspace();
  let files = $state.raw<string[]>([]);
  /** Null for a file that cannot be read. The plan says why. */
  const timelines = new SvelteMap<string, Timeline | null>();
  const output = new Output(() => `${folderOf(files[0] ?? '')}combined.dendro`);
  let opensResult = $state(true);

  function add(chosen: readonly string[]): void {
    files = [...files, ...chosen.filter((file) => !files.includes(file))];
    for (const file of chosen) {
      void engine('timeline', { file })
        .catch(() => null)
        .then((timeline) => timelines.set(file, timeline));
    }
  }
  add(untrack(() => initial));

  function laneOf(file: string): PreviewLane {
    const timeline = timelines.get(file);
    if (!timeline)
      return { name: baseName(file), detail: timeline === null ? 'Cannot be read' : 'Reading…', tracks: [] };
    const streams = streamsOf(timeline.sources);
    const detail = `${listed(
      timeline.sources.map(({ name }) => name),
      2,
    )}, ${counted(streams.length, 'stream')}`;
    return { name: baseName(file), detail, tracks: tracksOf(timeline), rows: rowsIn(streams), bytes: timeline.bytes };
  }

  async function showResult(receipt: NewArchiveReceipt): Promise<void> {
    // A window without an archive has no other place for the receipt.
    if (workspace.view && !opensResult) return;
    await workspace.open(receipt.output);
    workspace.showReceipt(receipt);
  }
</script>

<JobSheet
  operation="combine"
  subtitle="into a new archive"
  request={files.length > 1 && output.request ? { files, ...output.request } : undefined}
  prompt={files.length > 1
    ? 'Name the new archive'
    : `Add ${files.length === 0 ? 'the recordings to combine' : 'another recording'}`}
  action={() => 'Combine'}
  ondone={(receipt) => void showResult(receipt)}
>
  {#snippet options(plan)}
    <div class="option">
      <h3>Recordings</h3>
      <button class="button" onclick={async () => add(await shell('chooseArchives', { several: true }))}>
        <Plus size={14} /> Add recordings…
      </button>
    </div>
    <OutputOption {output} {plan} />
    {#if workspace.view}
      <label class="choice"><input type="checkbox" bind:checked={opensResult} /> Open it when done</label>
    {/if}
  {/snippet}

  {#snippet preview()}
    {#if files.length > 0}
      <PreviewLanes lanes={files.map(laneOf)} headings={[counted(files.length, 'recording'), 'Rows']}>
        {#snippet end(index)}
          <button
            class="quiet remove"
            aria-label="Remove {baseName(files[index] ?? '')}"
            onclick={() => (files = files.toSpliced(index, 1))}
          >
            <X size={14} />
          </button>
        {/snippet}
      </PreviewLanes>
    {/if}
  {/snippet}
</JobSheet>

<style>
  .remove {
    justify-self: end;
  }
</style>
