<script lang="ts">
  import type { Plan } from '../../../src-main/contract/operations.ts';
  import type { Output } from './output.svelte.ts';
  import OutputField from './OutputField.svelte';

  const { output, plan, label = 'Save as' }: { output: Output; plan: Plan | undefined; label?: string } = $props();
</script>

<div class="option">
  <h3>{label}</h3>
  <OutputField {output} {label} />
  {#if output.folder}<p class="small muted selectable">In {output.folder}</p>{/if}
  {#if output.replaces || plan?.blocked?.kind === 'output-exists'}
    <label class="choice">
      <input type="checkbox" bind:checked={() => output.replaces, (agrees) => (output.replaces = agrees)} /> Replace what
      is there
    </label>
  {/if}
</div>
