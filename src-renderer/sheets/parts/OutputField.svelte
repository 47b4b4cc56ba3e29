<script lang="ts">
  import { Folder } from '@lucide/svelte';
  import { shell } from '../../client.ts';
  import type { Output } from './output.svelte.ts';

  interface Props {
    output: Output;
    label: string;
    dialog?: keyof typeof DIALOGS;
  }

  const { output, label, dialog = 'save' }: Props = $props();

  const DIALOGS = {
    save: async () => [await shell('chooseOutput', { suggested: output.path || '.' })],
    open: () => shell('chooseArchives', { several: false }),
    folder: () => shell('chooseFolder', {}),
  };

  async function choose(): Promise<void> {
    const [chosen] = await DIALOGS[dialog]();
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
