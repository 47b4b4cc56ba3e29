<!-- A folder's archives on one time axis. -->
<script lang="ts">
  import { CalendarClock, Layers, Merge, ShieldCheck } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { sum } from '../../src-main/common/collections.ts';
  import { counted, formatSize, listed } from '../../src-main/common/words.ts';
  import { rowsIn, streamsOf } from '../../src-main/contract/totals.ts';
  import Banner from '../frame/Banner.svelte';
  import ReceiptDetails from '../inspector/ReceiptDetails.svelte';
  import Swatch from '../parts/Swatch.svelte';
  import { withoutFlags } from '../parts/words.ts';
  import type { FolderEntry, OpenFolder } from '../state/folder.svelte.ts';
  import { baseName } from '../state/paths.ts';
  import { poll } from '../state/polling.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import PreviewLanes, { MOST_LANES, type PreviewLane } from '../timeline/PreviewLanes.svelte';

  const { folder, isMac }: { folder: OpenFolder; isMac: boolean } = $props();

  const POLL_MILLISECONDS = 2000;
  const BUTTONS = [
    { command: 'evict', label: 'Retention…', Icon: CalendarClock },
    { command: 'compact', label: 'Compact…', Icon: Layers },
    { command: 'combine', label: 'Combine…', Icon: Merge },
    { command: 'verify', label: 'Verify…', Icon: ShieldCheck },
  ] as const;

  const workspace = getWorkspace();
  const { actions } = $derived(workspace);
  const failure = $derived(workspace.failure ?? folder.failure);
  const shown = $derived(folder.entries.slice(0, MOST_LANES));
  const selectedCount = $derived(folder.entries.filter(({ file }) => folder.selected.has(file)).length);
  onMount(() => poll(() => (workspace.job ? undefined : folder.refresh()), POLL_MILLISECONDS, 0));

  function laneOf({ file, timeline, tracks, failure: unreadable }: FolderEntry): PreviewLane {
    const name = baseName(file);
    if (!timeline) return { name, tracks, detail: withoutFlags(unreadable?.message ?? 'Reading…') };
    const { sources, inUse, walBytes, bytes, holes } = timeline;
    const isClosed = walBytes === 0 && sources.every(({ complete }) => complete);
    const state = holes.length > 0 ? 'Damaged' : inUse ? 'In use' : isClosed ? 'Finished' : 'Not closed';
    const detail = [
      state,
      listed(
        sources.map((source) => source.name),
        2,
      ),
    ]
      .filter(Boolean)
      .join(' · ');
    return { name, detail, tracks, rows: rowsIn(streamsOf(sources)), bytes };
  }

  function select(file: string, isSelected: boolean): void {
    folder.selected = isSelected ? new Set([...folder.selected, file]) : folder.selected.difference(new Set([file]));
  }
</script>

<div class="window">
  <header class={['cluster', { inset: isMac }]}>
    <h1 class="clipped" title={folder.path}>{baseName(folder.path)}</h1>
    <span class="muted clipped spacer">
      {selectedCount > 0 ? `${counted(selectedCount, 'archive')} selected` : 'Select some archives, or act on all'}
    </span>
    {#each BUTTONS as { command, label, Icon } (command)}
      <button class="quiet" disabled={!actions[command]} onclick={actions[command]}><Icon size={15} /> {label}</button>
    {/each}
  </header>
  <div class="body">
    <main>
      {#if failure}<Banner title="That did not work." detail={failure.message} />{/if}
      {#if shown.length === 0}
        <p class="empty">This folder holds no archive.</p>
      {:else}
        <div class="lanes">
          <PreviewLanes lanes={shown.map(laneOf)} headings={['Archive', 'Rows']} label="Archives" nameWidth={280}>
            {#snippet start(index)}
              {const { file, timeline } = $derived(shown[index] ?? { file: '', timeline: undefined })}
              <input
                type="checkbox"
                aria-label="Select {baseName(file)}"
                disabled={!timeline}
                bind:checked={() => folder.selected.has(file), (isSelected) => select(file, isSelected)}
              />
            {/snippet}
            {#snippet title(index)}
              {const file = $derived(shown[index]?.file ?? '')}
              <button class="link clipped" title="Open {file}" onclick={() => workspace.open(file)}>
                {baseName(file)}
              </button>
            {/snippet}
          </PreviewLanes>
          {#if shown.length < folder.entries.length}
            <p class="empty">Only the first {MOST_LANES} are listed. With none selected, an action applies to all.</p>
          {/if}
        </div>
      {/if}
    </main>
    {#if folder.receipt}
      <aside aria-label="Inspector">
        <ReceiptDetails receipt={folder.receipt} ondone={() => (folder.receipt = undefined)} />
      </aside>
    {/if}
  </div>
  <footer class="small muted">
    <span class="spacer">
      {counted(folder.entries.length, 'archive')}, {formatSize(
        sum(folder.entries, ({ timeline }) => timeline?.bytes ?? 0),
      )}. Times are in UTC.
    </span>
    <Swatch style="sealed" label="Sealed" />
    <Swatch style="live" label="Not yet sealed" />
  </footer>
</div>

<style>
  .window {
    display: grid;
    grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr);
    height: 100%;
  }

  header {
    height: 46px;
    padding: 0 12px 0 16px;
    border-bottom: var(--line);
    background: var(--chrome);
  }

  .inset {
    padding-left: 84px;
    -webkit-app-region: drag;

    & button {
      -webkit-app-region: no-drag;
    }
  }

  .body {
    display: flex;
  }

  main {
    flex: 1;
    min-width: 0;
    overflow: auto;
  }

  .lanes {
    padding: 12px 16px;
  }

  input {
    accent-color: var(--accent);
  }

  .link {
    max-width: 100%;
  }

  aside {
    display: flex;
    flex: 0 0 300px;
    flex-direction: column;
    min-width: 0;
    border-left: var(--line);
    font-size: 12px;
  }

  footer {
    display: flex;
    align-items: center;
    gap: 16px;
    height: 28px;
    padding: 0 16px;
    border-top: var(--line);
    background: var(--chrome);
  }
</style>
