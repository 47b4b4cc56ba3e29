<script lang="ts">
  import { untrack } from 'svelte';
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { formatSpan } from '../../src-main/common/time-format.ts';
  import { counted, listed } from '../../src-main/common/words.ts';
  import { baseName, sibling } from '../state/paths.ts';
  import type { ArchiveView } from '../state/workspace.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';
  import { Scope } from './parts/scope.svelte.ts';
  import ScopeOption from './parts/ScopeOption.svelte';

  const { view }: { view: ArchiveView } = $props();

  const { file } = untrack(() => view.archive);
  const range = untrack(() => view.selection.range);
  const scope = new Scope(() => view);
  const output = new Output(() => sibling(file, '-parquet'));
  let usesRange = $state(true);
  let columns = $state('');

  const request = $derived(
    output.request && {
      files: [file],
      ...output.request,
      ...scope.filters,
      ...(usesRange && range),
      columns: columns
        .split(',')
        .map((pattern) => pattern.trim())
        .filter(Boolean),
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
    <div class="option">
      <h3>Time</h3>
      {#if range}
        <select class="field" aria-label="Time" bind:value={usesRange}>
          <option value={true}>The selected {formatDuration(range.to - range.from)}</option>
          <option value={false}>All time</option>
        </select>
        {#if usesRange}<p class="small muted">{formatSpan({ first: range.from, last: range.to })} UTC</p>{/if}
      {:else}
        <p>All time</p>
      {/if}
    </div>
    <ScopeOption {scope} />
    <div class="option">
      <h3>Columns</h3>
      <span class="field"><input aria-label="Columns" placeholder="All columns" bind:value={columns} /></span>
      <p class="small muted">Names or metrics, such as cpu_usage, tcp_*. Time is always included.</p>
    </div>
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
