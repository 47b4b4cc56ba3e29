<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../src-main/common/words.ts';
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import ConsumersOption from './parts/ConsumersOption.svelte';
  import JobSheet from './parts/JobSheet.svelte';

  const { view }: { view: ArchiveView } = $props();

  const { archive, selection } = untrack(() => view);
  let ignoreConsumers = $state(false);
  const chosen = untrack(() => {
    const { source, tracks } = selection;
    const streams = tracks.map((track) => `${track.source.name}::${track.stream}`);
    return { file: archive.file, ...(source ? { sources: [source.name] } : { streams }) };
  });
</script>

<JobSheet
  operation="drop"
  subtitle={baseName(archive.file)}
  request={{ ...chosen, ignoreConsumers }}
  action={({ rows }) => `Delete ${counted(rows, 'row')}`}
  ondone={() => selection.clear()}
>
  {#snippet preview(plan)}
    {#if selection.range}
      <p role="note">
        Drop deletes whole streams, so the selected time range does not apply. To remove part of the time, use Trim or
        Retention.
      </p>
    {/if}
    <AffectedStreams {archive} {plan} rowsHeading="Rows deleted" />
    <ConsumersOption {plan} bind:ignoreConsumers />
  {/snippet}
</JobSheet>
