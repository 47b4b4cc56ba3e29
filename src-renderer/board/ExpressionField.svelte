<!-- A chart's expression, which a click turns into an editor. -->
<script lang="ts">
  import { tick, untrack } from 'svelte';
  import { getView } from '../state/workspace.svelte.ts';

  const { expression, onchange }: { expression: string; onchange: (text: string) => void } = $props();

  const { board } = getView();
  // The editor is large, and most visits never need it.
  let editing = $state.raw<typeof import('./expression-editor.ts')>();
  let button = $state<HTMLElement>();

  function onend(text: string, isByKey: boolean): void {
    editing = undefined;
    if (text.trim() !== '' && text.trim() !== expression) onchange(text.trim());
    if (isByKey) void tick().then(() => button?.focus());
  }
</script>

{#if editing}
  {const { editExpression } = $derived(editing)}
  <div class="editor" {@attach (host) => untrack(() => editExpression(host, expression, board.metrics, onend))}></div>
{:else}
  <button
    class="mono muted clipped"
    title="Edit the expression"
    bind:this={button}
    onclick={async () => (editing = await import('./expression-editor.ts'))}
  >
    {expression}
  </button>
{/if}

<style>
  button,
  .editor {
    flex: 1;
    min-width: 0;
    border-radius: var(--radius);
  }

  button {
    height: 26px;
    padding: 0 6px;
    cursor: text;

    &:hover {
      background: var(--hover);
    }
  }

  .editor {
    --editor-padding: 3px 0;
    position: relative;
    outline: 2px solid var(--accent);
    outline-offset: -1px;
    z-index: 3;
  }
</style>
