<script lang="ts">
  import { copyText } from '../client.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Dialog from './parts/Dialog.svelte';

  const { title, text }: { title: string; text: string } = $props();

  const SHOWN = 100_000;
  const workspace = getWorkspace();
  const close = (): void => (workspace.value = undefined);
</script>

<Dialog title="Value" subtitle={title} width={640} describedBy="whole-value" ondismiss={close} onenter={close}>
  <textarea
    id="whole-value"
    class="mono"
    aria-label="Value"
    readonly
    rows={text.length > 200 ? 16 : 3}
    value={text.slice(0, SHOWN)}></textarea>
  {#snippet footer()}
    <span class="spacer small muted">{text.length > SHOWN ? 'This is its start. Copy takes all of it.' : ''}</span>
    <button class="button" onclick={() => copyText(text)}>Copy</button>
    <button class="button primary" onclick={close}>Done</button>
  {/snippet}
</Dialog>

<style>
  textarea {
    padding: 16px 24px;
    border: 0;
    background: none;
    color: inherit;
    resize: none;
  }
</style>
