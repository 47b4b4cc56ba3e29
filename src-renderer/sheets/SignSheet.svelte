<script lang="ts">
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import JobSheet from './parts/JobSheet.svelte';

  const { view }: { view: ArchiveView } = $props();
  const { file } = $derived(view.archive);
</script>

<JobSheet operation="sign" subtitle={baseName(file)} request={{ file }} action={() => 'Sign'}>
  {#snippet preview()}
    <p>
      The signature travels inside the archive. Whoever gets it can check that nothing that was signed has changed, and
      see each signed step that followed.
    </p>
  {/snippet}
</JobSheet>
