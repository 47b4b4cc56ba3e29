<script lang="ts">
  import { Folder } from '@lucide/svelte';
  import { shell } from '../../client.ts';
  import type { Output } from './output.svelte.ts';

  const { output, label, mustExist = false }: { output: Output; label: string; mustExist?: boolean } = $props();

  async function choose(): Promise<void> {
    const [chosen] = mustExist
      ? await shell('chooseArchives', { several: false })
      : [await shell('chooseOutput', { suggested: output.path || '.' })];
    if (chosen) output.path = chosen;
  }
</script>

<span class="field" title={output.path}>
  <input aria-label={label} bind:value={() => output.name, (name) => (output.name = name)} />
  <button class="quiet" aria-label="Choose where…" title="Choose where…" onclick={choose}>
    <Folder size={14} />
  </button>
</span>

<style>
  .field {
    padding-right: 0;
  }
</style>
