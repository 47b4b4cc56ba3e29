<!-- A sheet that has nothing to confirm: Done, Enter and Escape all close it. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { getWorkspace } from '../../state/workspace.svelte.ts';
  import Dialog from './Dialog.svelte';

  interface Props {
    title: string;
    subtitle?: string;
    width: number;
    children: Snippet;
  }

  const { children, ...dialog }: Props = $props();

  const workspace = getWorkspace();
  const close = (): void => (workspace.sheet = undefined);

  function onenter({ target }: KeyboardEvent): void {
    // Closing would lose what was being typed.
    if (!(target instanceof HTMLInputElement && target.type === 'text')) close();
  }
</script>

<Dialog {...dialog} ondismiss={close} {onenter}>
  {@render children()}
  {#snippet footer()}
    <span class="spacer"></span>
    <button class="button primary" onclick={close}>Done</button>
  {/snippet}
</Dialog>
