<script lang="ts">
  import { recoveryFacts } from '../inspector/receipt-facts.ts';
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/workspace.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import JobSheet from './parts/JobSheet.svelte';

  const { view }: { view: ArchiveView } = $props();
  const { archive } = $derived(view);
</script>

<JobSheet
  operation="recover"
  subtitle={baseName(archive.file)}
  request={{ file: archive.file }}
  action={({ walBytes }) => (walBytes > 0 ? 'Recover' : undefined)}
>
  {#snippet preview(plan)}
    <AffectedStreams {archive} {plan} rowsHeading="Rescued" />
  {/snippet}
  {#snippet figures(plan)}
    <table class="figures">
      <tbody>
        {#each recoveryFacts(plan) as [name, value] (name)}
          <tr><th scope="row">{name}</th><td>{value}</td></tr>
        {/each}
      </tbody>
    </table>
  {/snippet}
</JobSheet>
