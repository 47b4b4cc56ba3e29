<script lang="ts">
  import { formatSize } from '../../src-main/common/words.ts';
  import { baseName, sibling } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';

  const { view }: { view: ArchiveView } = $props();
  const { archive } = $derived(view);
  const output = new Output(() => sibling(archive.file, '-copy.dendro'));
</script>

<JobSheet
  operation="copy"
  subtitle={baseName(archive.file)}
  request={output.request && { file: archive.file, ...output.request }}
  prompt="Name the copy"
  action={({ bytes }) => `Copy ${formatSize(bytes)}`}
>
  {#snippet options(plan)}
    <OutputOption {output} {plan} />
  {/snippet}
  {#snippet preview(plan)}
    <AffectedStreams {archive} {plan} rowsHeading="Rows copied" />
  {/snippet}
</JobSheet>
