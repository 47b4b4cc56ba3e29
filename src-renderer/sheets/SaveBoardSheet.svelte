<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../src-main/common/words.ts';
  import { preferences } from '../state/preferences.svelte.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Dialog from './parts/Dialog.svelte';

  const { view }: { view: ArchiveView } = $props();

  const workspace = getWorkspace();
  const { board } = untrack(() => view);
  let typed = $state(board.name);
  const name = $derived(typed.trim());
  const isTaken = $derived(name !== board.name && preferences.boards.some((saved) => saved.name === name));
  const close = (): void => (workspace.sheet = undefined);

  function save(): void {
    if (name === '') return;
    board.save(name);
    close();
  }
</script>

<Dialog title="Save View" width={460} ondismiss={close} onenter={() => isTaken || save()}>
  <div class="option">
    <p id="sheet-headline">Saves {counted(board.panels.length, 'chart')} under a name, to use on any archive.</p>
    <span class="field">
      <input
        aria-label="Name"
        placeholder="Name"
        maxlength="200"
        bind:value={typed}
        {@attach (field) => void setTimeout(() => field.select())}
      />
    </span>
    {#if isTaken}<p class="small problem">Another view has that name.</p>{/if}
  </div>
  {#snippet footer()}
    <span class="spacer"></span>
    <button class="button" onclick={close}>Cancel</button>
    <button class={['button', isTaken ? 'danger' : 'primary']} disabled={name === ''} onclick={save}>
      {isTaken ? 'Replace' : 'Save'}
    </button>
  {/snippet}
</Dialog>

<style>
  .option {
    padding: 20px 24px;
  }
</style>
