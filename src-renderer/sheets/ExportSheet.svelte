<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, listed } from '../../src-main/common/words.ts';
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

  const { file } = untrack(() => view.archive);
  const range = untrack(() => view.selection.range);
  const scope = new Scope(() => view);
  const output = new Output(() => sibling(file, '-parquet'));
  let usesRange = $state(true);
  let columns = $state.raw<string[]>([]);

  const request = $derived(
    output.request && {
      files: [file],
      ...output.request,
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
  action={({ files }) => (files.length > 0 ? `Export ${counted(files.length, 'file')}` : undefined)}
>
  {#snippet options(plan)}
    <OutputOption {output} {plan} label="Folder" />
    <TimeOption {range} bind:usesRange />
    <ScopeOption {scope} />
    <ColumnsOption onchange={(patterns) => (columns = patterns)} />
  {/snippet}
  {#snippet preview(plan)}
    <AffectedStreams archive={view.archive} {plan} rowsHeading="Rows" />
  {/snippet}
  {#snippet figures({ files })}
    <p class="small muted selectable">
      It writes manifest.json, with {listed(
        files.map(({ path }) => path),
        3,
      )}.
    </p>
  {/snippet}
</JobSheet>
