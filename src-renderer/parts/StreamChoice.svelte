<script lang="ts">
  import { getView } from '../state/workspace.svelte.ts';

  const { archive, explorer } = getView();

  function choose(key: string | undefined): void {
    const track = archive.tracks.find((each) => each.key === key);
    if (track) explorer.open(track);
  }
</script>

<select class="field" aria-label="Stream" bind:value={() => explorer.track?.key, choose}>
  {#each archive.tracks as { key, label } (key)}<option value={key}>{label}</option>{/each}
</select>
