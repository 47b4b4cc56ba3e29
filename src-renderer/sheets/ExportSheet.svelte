<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, listed } from '../../src-main/common/words.ts';
  import { REZOLUS_ENCODER } from '../../src-main/contract/encoders.ts';
  import { baseName, sibling } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import ColumnsOption from './parts/ColumnsOption.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';
  import { Scope } from './parts/scope.svelte.ts';
  import ScopeOption from './parts/ScopeOption.svelte';
  import TimeOption from './parts/TimeOption.svelte';

  const { view }: { view: ArchiveView } = $props();

  const LAYOUTS = {
    parquet: 'Parquet files',
    csv: 'CSV files',
    jsonl: 'JSON Lines files',
    dataset: 'A dataset, for Spark and the like',
  };

  const { file } = untrack(() => view.archive);
  const range = untrack(() => view.selection.range);
  const scope = new Scope(() => view);
  let layout = $state<keyof typeof LAYOUTS>('parquet');
  let readable = $state(true);
  let smallest = $state(false);
  const output = new Output(() => sibling(file, `-${layout}`));
  let usesRange = $state(true);
  let columns = $state.raw<string[]>([]);

  const hasCodedNames = $derived(view.archive.timeline.sources.some(({ encoder }) => encoder === REZOLUS_ENCODER));
  const request = $derived(
    output.request && {
      files: [file],
      ...output.request,
      ...(layout === 'dataset'
        ? { dataset: true, force: false }
        : { format: layout, readable: readable && hasCodedNames, smallest: smallest && layout === 'parquet' }),
      ...scope.filters,
      ...(usesRange && range),
      columns,
    },
  );
</script>

<JobSheet
  operation="export"
  subtitle={baseName(file)}
  {request}
  prompt="Name the folder to export to"
  action={({ files }) =>
    files.length > 0 ? `Export ${counted(files.length, layout === 'dataset' ? 'stream' : 'file')}` : undefined}
>
  {#snippet options(plan)}
    <div class="option">
      <h3>Format</h3>
      <select class="field" aria-label="Format" bind:value={layout}>
        {#each Object.entries(LAYOUTS) as [value, words] (value)}<option {value}>{words}</option>{/each}
      </select>
      {#if hasCodedNames && layout !== 'dataset'}
        <label class="choice">
          <input type="checkbox" bind:checked={readable} /> Name columns by metric and labels
        </label>
      {/if}
      {#if layout === 'parquet'}
        <label class="choice">
          <input type="checkbox" bind:checked={smallest} />
          <span>Smallest files <span class="hint">Slower: packs everything again with ZSTD.</span></span>
        </label>
      {/if}
    </div>
    <OutputOption {output} {plan} label="Folder" />
    <TimeOption {range} bind:usesRange />
    <ScopeOption {scope} />
    <ColumnsOption onchange={(patterns) => (columns = patterns)} />
  {/snippet}
  {#snippet preview(plan)}
    <AffectedStreams archive={view.archive} {plan} rowsHeading="Rows exported" />
  {/snippet}
  {#snippet figures({ files })}
    {#if files.length > 0}<p class="small muted selectable">
        It writes manifest.json, with {listed(
          files.map(({ path }) => path),
          3,
        )}.
      </p>{/if}
  {/snippet}
</JobSheet>
