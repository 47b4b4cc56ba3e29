<!-- Appears once copies of a source are found to disagree, and stays while the choice does. -->
<script lang="ts">
  import type { Conflict } from '../../../src-main/contract/facts.ts';
  import { nameAmong } from '../../state/paths.ts';

  let { conflicts = [], prefer = $bindable() }: { conflicts?: readonly Conflict[]; prefer: string[] } = $props();

  const disputing = $derived([...new Set(conflicts.flatMap(({ file, keptFrom }) => [file, keptFrom]))].sort());
  const name = $props.id();
</script>

{#if disputing.length > 0}
  <div class="option" role="radiogroup" aria-label="Where rows disagree, believe">
    <h3>Where rows disagree, believe</h3>
    {#each disputing as file (file)}
      <label class="choice" title={file}>
        <input
          type="radio"
          {name}
          checked={prefer[0] === file}
          onchange={() => (prefer = [file, ...disputing.filter((other) => other !== file)])}
        />
        <span class="selectable">{nameAmong(file, disputing)}</span>
      </label>
    {/each}
  </div>
{/if}
