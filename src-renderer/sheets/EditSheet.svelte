<!-- A source's labels and metadata. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import JobSheet from './parts/JobSheet.svelte';
  import PairsOption, { type PairChanges } from './parts/PairsOption.svelte';

  const { view }: { view: ArchiveView } = $props();

  /** These have sheets of their own, or belong to the recorder. */
  const RESERVED = /^(encoder|events|writer_sessions|cambium\..*)$/;
  const UNCHANGED: PairChanges = { set: new Map(), removed: [] };

  const { file, timeline } = untrack(() => view.archive);
  let source = $state.raw(
    untrack(() => view.selection.source ?? view.selection.tracks[0]?.source ?? timeline.sources[0]),
  );
  let labels = $derived(source && UNCHANGED);
  let metadata = $derived(source && UNCHANGED);

  const request = $derived(
    source && {
      file,
      sources: [source.uuid ?? source.name],
      labels: labels?.set,
      removeLabels: labels?.removed,
      metadata: metadata?.set,
      removeMetadata: metadata?.removed,
    },
  );
</script>

<JobSheet
  operation="edit"
  title="Edit Source"
  subtitle={baseName(file)}
  {request}
  prompt="This archive has no source"
  action={({ sources }) => (sources > 0 ? 'Save' : undefined)}
>
  {#snippet preview()}
    {#if timeline.sources.length > 1}
      <select
        class="field"
        aria-label="Source"
        bind:value={() => source?.id, (id) => (source = timeline.sources.find((each) => each.id === id))}
      >
        {#each timeline.sources as { id, name } (id)}<option value={id}>{name}</option>{/each}
      </select>
    {/if}
    {#key source}
      {#if source}
        <PairsOption title="Labels" noun="label" original={source.labels} onchange={(changes) => (labels = changes)} />
        <PairsOption
          title="Metadata"
          noun="key"
          original={new Map([...source.metadata].filter(([key]) => !RESERVED.test(key)))}
          onchange={(changes) => (metadata = changes)}
        />
      {/if}
    {/key}
  {/snippet}
</JobSheet>
