<script lang="ts">
  import { Plus, X } from '@lucide/svelte';
  import { untrack } from 'svelte';
  import { SvelteMap } from 'svelte/reactivity';
  import { counted, listed } from '../../src-main/common/words.ts';
  import type { Timeline } from '../../src-main/contract/catalog.ts';
  import type { CombinePlan, NewArchiveReceipt } from '../../src-main/contract/facts.ts';
  import { rowsIn, streamsOf } from '../../src-main/contract/totals.ts';
  import { engine, shell } from '../client.ts';
  import Swatch from '../parts/Swatch.svelte';
  import { folderOf, nameAmong } from '../state/paths.ts';
  import { tracksOf } from '../state/tracks.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import { joinMarks, legendOf } from '../timeline/marks.ts';
  import PreviewLanes, { MOST_LANES, type PreviewLane } from '../timeline/PreviewLanes.svelte';
  import ConflictOption from './parts/ConflictOption.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';
  import { labelsIn } from './parts/typed-lists.ts';

  const { initial }: { initial: string[] } = $props();

  const MOST_LABELLED = 8;

  const workspace = getWorkspace();
  let files = $state.raw<string[]>([]);
  /** Null for a file that is no archive. The plan converts it, or says why not. */
  const timelines = new SvelteMap<string, Timeline | null>();
  const output = new Output(() => `${folderOf(files[0] ?? '')}combined.dendro`);
  let opensResult = $state(true);
  let prefer = $state.raw<string[]>([]);
  /** As typed, by file. */
  const newLabels = new SvelteMap<string, string>();

  const labelsOf = (file: string): Map<string, string> | undefined => labelsIn(newLabels.get(file) ?? '');
  const nameOf = (file: string): string => nameAmong(file, files);

  const relabel = $derived(
    files.flatMap((file) => {
      const labels = labelsOf(file);
      return labels?.size ? { of: file, labels } : [];
    }),
  );
  /** What keeps the options from making a request. */
  const prompt = $derived.by(() => {
    if (files.length < 2) return `Add ${files.length === 0 ? 'the recordings to combine' : 'another recording'}`;
    const mistyped = files.find((file) => !labelsOf(file));
    if (mistyped !== undefined) return `Write the labels for ${nameOf(mistyped)} like arm=a, site=New York`;
    return output.request ? undefined : 'Name the new archive';
  });

  function add(chosen: readonly string[]): void {
    files = [...files, ...chosen.filter((file) => !files.includes(file))];
    for (const file of chosen) {
      void engine('timeline', { file })
        .catch(() => null)
        .then((timeline) => timelines.set(file, timeline));
    }
  }
  add(untrack(() => initial));

  function laneOf(file: string, plan: CombinePlan | undefined): PreviewLane {
    const timeline = timelines.get(file);
    if (!timeline)
      return {
        name: nameOf(file),
        detail: timeline === undefined ? 'Reading…' : plan ? 'Converted on the way' : 'Not an archive',
        tracks: [],
      };
    const streams = streamsOf(timeline.sources);
    const detail = `${listed(
      timeline.sources.map(({ name }) => name),
      2,
    )}, ${counted(streams.length, 'stream')}`;
    return {
      name: nameOf(file),
      detail,
      tracks: tracksOf(timeline),
      marks: plan && joinMarks(plan, file),
      rows: rowsIn(streams),
      bytes: timeline.bytes,
    };
  }

  function resultLaneOf({ name, copies, rows, bytes }: CombinePlan['results'][number]): PreviewLane {
    const tracks = copies.flatMap(({ file, sourceId }) => {
      const timeline = timelines.get(file);
      return timeline ? tracksOf(timeline).filter((track) => track.sourceId === sourceId) : [];
    });
    const detail = copies.length > 1 ? `Joined from ${copies.length} copies` : 'Copied as it is';
    return { name, detail, tracks, rows, bytes };
  }

  function compare(): void {
    const [file = '', against = ''] = files;
    workspace.sheet = undefined;
    void workspace.open(file, { against });
  }

  function showResult(receipt: NewArchiveReceipt): void {
    if (opensResult) void workspace.openResult(receipt, receipt.output);
  }
</script>

<JobSheet
  operation="combine"
  subtitle="into a new archive"
  request={prompt === undefined && output.request
    ? { files, ...output.request, relabel, prefer: prefer.filter((file) => files.includes(file)) }
    : undefined}
  {prompt}
  action={() => 'Combine'}
  ondone={showResult}
>
  {#snippet options(plan)}
    <div class="option">
      <h3>Recordings</h3>
      <button class="button" onclick={async () => add(await shell('chooseArchives', { several: true }))}>
        <Plus size={14} /> Add recordings…
      </button>
    </div>
    {#if files.length === 2}
      <div class="option">
        <h3>Or see what changed</h3>
        <button class="button" onclick={compare}>Compare them instead</button>
      </div>
    {/if}
    <ConflictOption conflicts={plan?.conflicts} bind:prefer />
    {#if files.length > 1 && files.length <= MOST_LABELLED}
      <div class="option">
        <h3>New labels</h3>
        {#each files as file, index (file)}
          <label class="relabel small">
            <span class="clipped muted" title={file}>{nameOf(file)}</span>
            <span class="field">
              <input
                aria-label="Labels for {nameOf(file)}"
                aria-invalid={!labelsOf(file)}
                placeholder="arm={String.fromCharCode('a'.charCodeAt(0) + index)}"
                bind:value={() => newLabels.get(file) ?? '', (text) => newLabels.set(file, text)}
              />
            </span>
          </label>
        {/each}
      </div>
    {/if}
    <OutputOption {output} {plan} />
    {#if workspace.view ?? workspace.folder}
      <label class="choice"><input type="checkbox" bind:checked={opensResult} /> Open it when done</label>
    {/if}
  {/snippet}

  {#snippet preview(plan)}
    {#if files.length > 0}
      <PreviewLanes
        lanes={files.slice(0, MOST_LANES).map((file) => laneOf(file, plan))}
        headings={[counted(files.length, 'recording'), 'Rows']}
      >
        {#snippet end(index)}
          <button
            class="quiet remove"
            aria-label="Remove {nameOf(files[index] ?? '')}"
            onclick={() => (files = files.toSpliced(index, 1))}
          >
            <X size={14} />
          </button>
        {/snippet}
      </PreviewLanes>
    {/if}
    {#if plan}
      <PreviewLanes
        lanes={plan.results.slice(0, MOST_LANES).map(resultLaneOf)}
        headings={[`Result: ${counted(plan.sources, 'source')}`, 'Rows']}
        label="Result"
      >
        {#snippet end()}<span></span>{/snippet}
      </PreviewLanes>
      <div class="cluster small muted legend">
        {#each legendOf(files.flatMap((file) => joinMarks(plan, file))) as { style, label } (label)}<Swatch
            {style}
            {label}
          />{/each}
      </div>
    {/if}
  {/snippet}
</JobSheet>

<style>
  .relabel {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
  }

  .legend {
    gap: 16px;

    &:empty {
      display: none;
    }
  }

  .remove {
    justify-self: end;
  }
</style>
