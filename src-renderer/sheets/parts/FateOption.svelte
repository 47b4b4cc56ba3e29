<!-- Whether what a job removes is first moved to a cold archive. -->
<script lang="ts">
  import type { Output } from './output.svelte.ts';
  import OutputField from './OutputField.svelte';

  interface Props {
    title: string;
    cold: Output;
    label?: string;
    /** Whether each archive gets a cold archive of its own, in a folder. */
    isFolder?: boolean;
    moves: boolean;
  }

  let { title, cold, label = 'Cold archive', isFolder = false, moves = $bindable() }: Props = $props();
</script>

<div class="option">
  <h3>{title}</h3>
  <label class="choice">
    <input type="radio" value={true} bind:group={moves} />
    <span>
      Move to {isFolder ? 'cold archives' : 'a cold archive'}
      <span class="hint">A second file{isFolder ? ' for each' : ''}, so this can be undone.</span>
    </span>
  </label>
  {#if moves}<div class="nested"><OutputField output={cold} {label} dialog={isFolder ? 'folder' : 'save'} /></div>{/if}
  <label class="choice">
    <input type="radio" value={false} bind:group={moves} />
    <span>Delete for good <span class="hint">Cannot be undone.</span></span>
  </label>
</div>

<style>
  .nested {
    margin-left: 22px;
  }
</style>
