<!-- Finds commands, streams, metrics, recent files and typed times. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { shell } from '../client.ts';
  import { entriesFor } from '../state/palette.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Dialog from './parts/Dialog.svelte';

  const { isMac }: { isMac: boolean } = $props();

  const workspace = getWorkspace();
  let typed = $state('');
  let recent = $state.raw<string[]>([]);
  let active = $state(0);

  onMount(() => void shell('recentFiles', {}).then((files) => (recent = files)));
  workspace.view?.board.loadMetrics();
  const entries = $derived(entriesFor(workspace, typed, recent));
  const close = (): void => void (workspace.sheet = undefined);

  function choose(index: number): void {
    const run = entries[index]?.run;
    if (!run) return;
    close();
    run();
  }

  function onkeydown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    active = (active + step + entries.length) % Math.max(entries.length, 1);
    document.getElementById(`found-${active}`)?.scrollIntoView({ block: 'nearest' });
  }
</script>

<Dialog title="Find" width={620} ondismiss={close} onenter={() => choose(active)}>
  <span class="field">
    <input
      id="sheet-headline"
      role="combobox"
      aria-label="Find a stream, metric, time or command"
      aria-controls="found"
      aria-expanded="true"
      aria-activedescendant={entries[active] && `found-${active}`}
      placeholder="A command, stream, metric, file or time"
      bind:value={typed}
      oninput={() => (active = 0)}
      {onkeydown}
      {@attach (field) => void setTimeout(() => field.focus())}
    />
  </span>
  <ul id="found" role="listbox" aria-label="Found" tabindex="-1">
    {#each entries as { label, detail, run }, index (index)}
      <li
        id="found-{index}"
        class="cluster"
        role="option"
        aria-selected={index === active}
        aria-disabled={!run}
        onpointerup={() => choose(index)}
      >
        <span class={['clipped', { muted: !run }]}>{label}</span>
        <span class="muted small clipped spacer detail">{detail.replace('CmdOrCtrl', isMac ? '⌘' : 'Ctrl')}</span>
      </li>
    {/each}
  </ul>
  {#snippet footer()}
    <span class="muted small">
      {entries.length === 0 ? 'Nothing matches.' : '↑ ↓ to choose, Enter to go, Esc to close'}
    </span>
  {/snippet}
</Dialog>

<style>
  .field {
    flex: none;
    margin: 12px 16px 8px;
  }

  ul {
    height: 300px;
    overflow: auto;
  }

  li {
    height: 30px;
    padding: 0 24px;

    &:hover {
      background: var(--hover);
    }

    &[aria-selected='true'] {
      background: var(--selected);
    }
  }

  .detail {
    text-align: right;
  }
</style>
