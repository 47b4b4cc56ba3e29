<!-- Edits labels or metadata, and reports only what differs from how they were. -->
<script lang="ts" module>
  export interface PairChanges {
    set: Map<string, string>;
    removed: string[];
  }
</script>

<script lang="ts">
  import { Plus, X } from '@lucide/svelte';
  import { untrack } from 'svelte';

  interface Props {
    title: string;
    noun: string;
    original: ReadonlyMap<string, string>;
    onchange: (changes: PairChanges) => void;
  }

  const { title, noun, original, onchange }: Props = $props();

  const before = untrack(() => original);
  const pairs = $state([...before].map(([key, value]) => ({ key, value })));

  function report(): void {
    const after = new Map(
      pairs.filter(({ key }) => key.trim() !== '').map(({ key, value }) => [before.has(key) ? key : key.trim(), value]),
    );
    const set = new Map([...after].filter(([key, value]) => before.get(key) !== value));
    onchange({ set, removed: [...before.keys()].filter((key) => !after.has(key)) });
  }

  function remove(index: number): void {
    pairs.splice(index, 1);
    report();
  }
</script>

<div class="option" role="group" aria-label={title} oninput={report}>
  <h3>{title}</h3>
  {#each pairs as pair, index (pair)}
    <div class="pair">
      <span class="field"><input aria-label="Key" bind:value={pair.key} /></span>
      <span class="field">
        <input aria-label="Value" readonly={pair.value.includes('\n')} bind:value={pair.value} />
      </span>
      <button class="quiet" aria-label="Remove {pair.key}" onclick={() => remove(index)}><X size={14} /></button>
    </div>
  {/each}
  <div>
    <button class="quiet" onclick={() => pairs.push({ key: '', value: '' })}><Plus size={14} /> Add a {noun}</button>
  </div>
</div>

<style>
  .pair {
    display: grid;
    grid-template-columns: 2fr 3fr auto;
    gap: 4px;
  }
</style>
