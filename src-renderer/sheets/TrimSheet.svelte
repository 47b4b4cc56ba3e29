<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../src-main/common/words.ts';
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
  const output = new Output(() => sibling(file, '-trimmed.dendro'));
  let usesRange = $state(true);
  let wholeSegments = $state(false);
  let columns = $state.raw<string[]>([]);

  const request = $derived(
    output.request && { file, ...output.request, ...scope.filters, ...(usesRange && range), columns, wholeSegments },
  );
</script>

<JobSheet
  operation="trim"
  subtitle={baseName(file)}
  {request}
  prompt="Name the new archive"
  action={({ rows }) => `Copy ${counted(rows, 'row')}`}
>
  {#snippet options(plan)}
    <OutputOption {output} {plan} />
    <TimeOption {range} bind:usesRange />
    {#if range && usesRange}
      <label class="choice">
        <input type="checkbox" bind:checked={wholeSegments} />
        <span>Keep whole segments <span class="hint">Quicker, with some rows beyond the edges.</span></span>
      </label>
    {/if}
    <ScopeOption {scope} />
    <ColumnsOption onchange={(patterns) => (columns = patterns)} />
  {/snippet}

  {#snippet preview(plan)}
    <AffectedStreams archive={view.archive} {plan} rowsHeading="Rows copied" />
  {/snippet}
</JobSheet>
