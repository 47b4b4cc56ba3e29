<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../src-main/common/words.ts';
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import JobSheet from './parts/JobSheet.svelte';

  const { view }: { view: ArchiveView } = $props();

  const { archive, selection } = untrack(() => view);
  const request = untrack(() => {
    const { source, tracks } = selection;
    const streams = tracks.map((track) => `${track.source.name}::${track.stream}`);
    return { file: archive.file, ...(source ? { sources: [source.name] } : { streams }) };
  });
</script>

<JobSheet
  operation="drop"
  subtitle={baseName(archive.file)}
  {request}
  action={({ rows }) => `Delete ${counted(rows, 'row')}`}
  ondone={() => selection.clear()}
>
  {#snippet preview(plan)}
    <AffectedStreams {archive} {plan} rowsHeading="Rows deleted" />
  {/snippet}
</JobSheet>
