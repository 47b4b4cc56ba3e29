<script lang="ts">
  import { counted, listed } from '../../../src-main/common/words.ts';
  import type { Scope } from './scope.svelte.ts';

  const { scope }: { scope: Scope } = $props();
  const everything = $derived(scope.total === 1 ? 'The only stream' : `All ${counted(scope.total, 'stream')}`);
</script>

<div class="option">
  <h3>Apply to</h3>
  {#if scope.selected.length < scope.total}
    <select
      class="field"
      aria-label="Apply to"
      bind:value={() => scope.usesSelection, (uses) => (scope.usesSelection = uses)}
    >
      <option value={true}>{counted(scope.selected.length, 'selected stream')}</option>
      <option value={false}>{everything}</option>
    </select>
    {#if scope.usesSelection}<p class="small muted selectable">{listed(scope.selected, 6)}</p>{/if}
  {:else}
    <p>{everything}</p>
    {#if scope.total > 1}<p class="small muted">To choose some, select them on the timeline first.</p>{/if}
  {/if}
</div>
