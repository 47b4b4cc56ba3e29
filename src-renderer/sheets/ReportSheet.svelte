<script lang="ts">
  import { untrack } from 'svelte';
  import type { Request } from '../../src-main/contract/calls.ts';
  import { baseName, sibling } from '../state/paths.ts';
  import { zone } from '../state/times.svelte.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';
  import TimeOption from './parts/TimeOption.svelte';

  const { view }: { view: ArchiveView } = $props();

  const { archive, board, comparing, selection } = untrack(() => view);
  const output = new Output(() => sibling(archive.file, '-report.html'));
  let compares = $state(comparing.request !== undefined);
  let usesRange = $state(selection.range !== undefined);

  const request = $derived.by((): Request<'report'> | undefined => {
    const { shown, all } = board.sources;
    const own = {
      file: archive.file,
      sources: shown.length < all.length ? shown.map(({ name }) => name) : undefined,
      ...(usesRange && selection.range),
    };
    // A saved view goes by its name, so that the command line does the same.
    const charts = board.isChanged(board.name) ? { board: board.asSaved() } : { view: board.name || undefined };
    const tz = zone().name === 'UTC' ? undefined : zone().name;
    return (
      output.request && { ...((compares ? comparing.request : undefined) ?? own), ...output.request, ...charts, tz }
    );
  });
</script>

<JobSheet
  operation="report"
  title="Save Report"
  subtitle={baseName(archive.file)}
  {request}
  prompt="Name the report"
  action={() => 'Save Report'}
>
  {#snippet options(plan)}
    {#if comparing.request}
      <label class="choice"><input type="checkbox" bind:checked={compares} /> Include the comparison</label>
    {/if}
    {#if !compares}<TimeOption range={selection.range} bind:usesRange />{/if}
    <OutputOption {output} {plan} />
  {/snippet}
  {#snippet preview()}
    <p class="muted">It names the files, hosts and labels that it shows, but none of your folders.</p>
  {/snippet}
</JobSheet>
