<script lang="ts">
  import { Check, Copy } from '@lucide/svelte';
  import { copyText } from '../client.ts';

  const { command }: { command: string } = $props();
  let copied = $state<string>();

  function copy(): void {
    copyText(command);
    copied = command;
  }
</script>

<div class="command cluster">
  <span class="mono muted" aria-hidden="true">$</span>
  <code class="mono clipped selectable spacer" title={command}>{command}</code>
  <button class="quiet" aria-label="Copy the command line" title="Copy the command line" onclick={copy}>
    {#if copied === command}<Check size={14} />{:else}<Copy size={14} />{/if}
  </button>
</div>

<style>
  .command {
    flex: 1;
    min-width: 0;
    padding-left: 10px;
    border-radius: var(--radius);
    background: var(--chrome);
  }
</style>
