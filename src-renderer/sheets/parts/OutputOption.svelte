<script lang="ts">
  import { Folder } from '@lucide/svelte';
  import type { Plan } from '../../../src-main/contract/reports.ts';
  import { shell } from '../../client.ts';
  import type { Output } from './output.svelte.ts';

  const { output, plan, label = 'Save as' }: { output: Output; plan: Plan | undefined; label?: string } = $props();

  async function choose(): Promise<void> {
    const chosen = await shell('chooseOutput', { suggested: output.path || '.' });
    if (chosen !== null) output.path = chosen;
  }
</script>

<div class="option">
  <h3>{label}</h3>
  <span class="field">
    <input aria-label={label} bind:value={() => output.name, (name) => (output.name = name)} />
    <button class="quiet" aria-label="Choose where…" title="Choose where…" onclick={choose}>
      <Folder size={14} />
    </button>
  </span>
  {#if output.folder}<p class="small muted selectable">In {output.folder}</p>{/if}
  {#if output.replaces || plan?.blocked?.kind === 'output-exists'}
    <label class="choice">
      <input type="checkbox" bind:checked={() => output.replaces, (agrees) => (output.replaces = agrees)} /> Replace what
      is there
    </label>
  {/if}
</div>

<style>
  .field {
    padding-right: 0;
  }
</style>
