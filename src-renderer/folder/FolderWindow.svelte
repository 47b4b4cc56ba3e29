<!-- A folder's archives on one time axis. -->
<script lang="ts">
  import { CalendarClock, Layers, Merge, ShieldCheck } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { sum } from '../../src-main/common/collections.ts';
  import { counted, formatSize, listed } from '../../src-main/common/words.ts';
  import { isColdArchive } from '../../src-main/contract/cold.ts';
  import { rowsIn, streamsOf } from '../../src-main/contract/totals.ts';
  import Banner from '../frame/Banner.svelte';
  import CommandButton from '../frame/CommandButton.svelte';
  import WindowFrame from '../frame/WindowFrame.svelte';
  import ReceiptDetails from '../inspector/ReceiptDetails.svelte';
  import Swatch from '../parts/Swatch.svelte';
  import type { FolderEntry, OpenFolder } from '../state/folder.svelte.ts';
  import { baseName } from '../state/paths.ts';
  import { poll } from '../state/polling.ts';
  import { zone } from '../state/times.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import PreviewLanes, { MOST_LANES, type PreviewLane } from '../timeline/PreviewLanes.svelte';

  const { folder, isMac }: { folder: OpenFolder; isMac: boolean } = $props();

  const POLL_MILLISECONDS = 2000;

  const workspace = getWorkspace();
  const shown = $derived(folder.entries.slice(0, MOST_LANES));
  const selectedCount = $derived(folder.ticked.length);
  const totalBytes = $derived(sum(folder.entries, ({ timeline }) => timeline?.bytes ?? 0));
  onMount(() => poll(() => (workspace.job ? undefined : folder.refresh()), POLL_MILLISECONDS, 0));

  function laneOf({ file, timeline, tracks, failure: unreadable }: FolderEntry): PreviewLane {
    const name = baseName(file);
    if (!timeline) return { name, tracks, detail: unreadable?.message ?? 'Reading…' };
    const { sources, inUse, walBytes, bytes, holes } = timeline;
    const isClosed = walBytes === 0 && sources.every(({ complete }) => complete);
    const atRest = isColdArchive(file, sources) ? 'Cold archive' : isClosed ? 'Finished' : 'Not closed';
    const state = holes.length > 0 ? 'Damaged' : inUse ? 'In use' : atRest;
    const names = sources.map((source) => source.name);
    const detail = names.length > 0 ? `${state} · ${listed(names, 2)}` : state;
    return { name, detail, tracks, rows: rowsIn(streamsOf(sources)), bytes };
  }

  function select(file: string, isSelected: boolean): void {
    folder.selected = isSelected ? new Set([...folder.selected, file]) : folder.selected.difference(new Set([file]));
  }
</script>

<WindowFrame {isMac} isInspectorOpen={folder.receipt !== undefined}>
  {#snippet titleBar()}
    <h1 class="clipped" title={folder.path}>{baseName(folder.path)}</h1>
    <span class="muted clipped spacer">
      {selectedCount > 0 ? `${counted(selectedCount, 'archive')} selected` : 'Select some archives, or act on all'}
    </span>
    <CommandButton command="evict" Icon={CalendarClock} />
    <CommandButton command="compact" Icon={Layers} />
    <CommandButton command="combine" Icon={Merge} />
    <CommandButton command="verify" Icon={ShieldCheck} />
  {/snippet}

  {#if folder.failure}<Banner title="This is the folder as it was last seen." detail={folder.failure.message} />{/if}
  {#if shown.length === 0}
    <p class="empty">This folder holds no archive.</p>
  {:else}
    <section>
      <PreviewLanes lanes={shown.map(laneOf)} headings={['Archive', 'Rows']} label="Archives" nameWidth={280}>
        {#snippet start(index)}
          {const { file, timeline } = $derived(shown[index] ?? { file: '', timeline: undefined })}
          <input
            type="checkbox"
            aria-label="Select {baseName(file)}"
            disabled={!timeline && !folder.selected.has(file)}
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
    </section>
  {/if}

  {#snippet inspector()}
    {#if folder.receipt}<ReceiptDetails receipt={folder.receipt} ondone={() => (folder.receipt = undefined)} />{/if}
  {/snippet}

  {#snippet statusBar()}
    <span class="spacer">
      {counted(folder.entries.length, 'archive')}, {formatSize(totalBytes)}. Times are in {zone().name}.
    </span>
    <Swatch style="sealed" label="Sealed" />
    <Swatch style="live" label="Not yet sealed" />
  {/snippet}
</WindowFrame>

<style>
  h1 {
    margin-left: 6px;
  }

  section {
    flex: 1;
    padding: 12px 16px;
    overflow: auto;
  }

  input {
    accent-color: var(--accent);
  }

  .link {
    max-width: 100%;
  }
</style>
