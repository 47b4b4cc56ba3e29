<!-- Says why an archive has no rows. -->
<script lang="ts">
  import { getView } from '../state/workspace.svelte.ts';

  const { archive } = getView();

  const words = $derived.by(() => {
    const { holes, sources } = archive.timeline;
    if (holes.length > 0) return 'No row of this archive can be read.';
    if (sources.some(({ frontiers }) => frontiers.length > 0)) return 'Retention has left no rows in this archive.';
    return archive.isLive || archive.isChecking ? 'This archive has no rows yet.' : 'This archive has no rows.';
  });
</script>

<p class="empty spacer">{words}</p>
