<script lang="ts">
  import SignatureReport from '../provenance/SignatureReport.svelte';
  import { baseName } from '../state/paths.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Dialog from './parts/Dialog.svelte';

  const { folder }: { folder: string } = $props();

  const workspace = getWorkspace();
  const close = (): void => (workspace.sheet = undefined);
</script>

<Dialog title="Signature" subtitle={baseName(folder)} width={760} ondismiss={close} onenter={() => undefined}>
  <div class="body"><SignatureReport request={() => ({ file: folder })} headlineId="sheet-headline" /></div>
  {#snippet footer()}
    <span class="spacer"></span>
    <button class="button primary" onclick={close}>Done</button>
  {/snippet}
</Dialog>

<style>
  .body {
    position: relative;
    padding: 20px 24px;
    overflow: auto;
  }
</style>
