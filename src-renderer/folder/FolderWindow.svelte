<script lang="ts">
  import { CalendarCog, Ellipsis, GitCompareArrows, Merge, Upload } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { sum } from '../../src-main/common/collections.ts';
  import { counted, formatCount, formatSize } from '../../src-main/common/words.ts';
  import { needsAttention } from '../../src-main/contract/maintenance.ts';
  import { showMenu } from '../client.ts';
  import Banner from '../frame/Banner.svelte';
  import CommandButton from '../frame/CommandButton.svelte';
  import WindowFrame from '../frame/WindowFrame.svelte';
  import ReceiptDetails from '../inspector/ReceiptDetails.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import { menuItems } from '../state/commands.ts';
  import { baseName } from '../state/paths.ts';
  import { poll } from '../state/polling.ts';
  import { formatTime, zone } from '../state/times.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import ArchiveList from './ArchiveList.svelte';
  import { BY_SUBFOLDER, conditionOf } from './entries.ts';
  import FindField from './FindField.svelte';
  import type { OpenFolder } from './folder.svelte.ts';
  import MaintenanceDetails from './MaintenanceDetails.svelte';

  const { folder, isMac }: { folder: OpenFolder; isMac: boolean } = $props();

  const POLL_MILLISECONDS = 2000;

  const workspace = getWorkspace();
  const { entries, search, maintained, result } = $derived(folder);
  const read = $derived(entries.filter(({ summary }) => summary).length);
  const conditions = $derived(Map.groupBy(entries, conditionOf));

  /** Null for no groups, and undefined until the user chooses. */
  let chosenKey = $state<string | null>();
  const usualKey = $derived(folder.labelKeys.includes('host') && entries.length > 8 ? 'host' : null);
  const groupKey = $derived(chosenKey === undefined ? usualKey : chosenKey);

  onMount(() => poll(() => (workspace.job ? undefined : folder.refresh()), POLL_MILLISECONDS, 0));

  const ondone = (): void => void (folder.result = undefined);
</script>

<WindowFrame {isMac} isInspectorOpen={result !== undefined}>
  {#snippet titleBar()}
    <h1 class="clipped" title={folder.path}>{baseName(folder.path)}</h1>
    <span class="muted clipped spacer">
      {#if folder.ticked.length > 0}
        {counted(folder.ticked.length, 'archive')} selected.
        <button class="link" onclick={() => folder.select(entries, false)}>Clear</button>
      {:else}
        Select some archives, or act on all that are shown
      {/if}
    </span>
    <CommandButton command="maintain" Icon={CalendarCog} />
    <CommandButton command="combine" Icon={Merge} />
    <CommandButton command="compareWith" Icon={GitCompareArrows} />
    <CommandButton command="export" Icon={Upload} />
    <button
      class="quiet"
      aria-label="More"
      aria-haspopup="menu"
      onclick={() => showMenu(menuItems(workspace, 'evict', 'restore', 'compact', 'verify'))}
    >
      <Ellipsis size={15} />
    </button>
  {/snippet}

  {#if folder.failure}<Banner title="This is the folder as it was last seen." detail={folder.failure.message} />{/if}
  <section class="tools cluster" aria-label="Filter and find">
    <span class="field filter">
      <input
        type="search"
        aria-label="Filter by name or label"
        placeholder="Filter by name or label"
        bind:value={folder.filter}
        {@attach folder.filterFocus.grant}
      />
    </span>
    <select class="field" aria-label="Group by" bind:value={() => groupKey, (key) => (chosenKey = key)}>
      <option value={null}>No groups</option>
      <option value={BY_SUBFOLDER}>Group by subfolder</option>
      {#each folder.labelKeys as key (key)}<option value={key}>Group by {key}</option>{/each}
    </select>
    <FindField {folder} />
    {#if read < entries.length}
      <ProgressLine fraction={read / entries.length} />
    {:else if search.isRunning}
      <ProgressLine fraction={search.found.size / search.total} />
    {/if}
  </section>
  {#if search.failure}<p class="mistake problem mono selectable" role="alert">{search.failure.message}</p>{/if}
  {#if folder.shown.length > 0}
    <ArchiveList {folder} {groupKey} />
  {:else}
    <p class="empty">{entries.length > 0 ? 'No archive matches.' : 'This folder holds no archive.'}</p>
  {/if}

  {#snippet inspector()}
    {#if typeof result === 'object'}
      <ReceiptDetails receipt={result} {ondone} />
    {:else if maintained}
      <MaintenanceDetails {maintained} {ondone} />
    {/if}
  {/snippet}

  {#snippet statusBar()}
    <span>
      {counted(entries.length, 'archive')},
      {read < entries.length
        ? `${formatCount(read)} read`
        : formatSize(sum(entries, ({ summary }) => summary?.bytes ?? 0))}
    </span>
    {#each conditions as [condition, own] (condition)}
      {#if condition}
        <button class="count" title="Show only these" onclick={() => (folder.filter = condition)}>
          {condition === 'cold archive' ? counted(own.length, condition) : `${formatCount(own.length)} ${condition}`}
        </button>
      {/if}
    {/each}
    {#if folder.recordings > 0}
      <span title="Drop one here to open it, or combine them into an archive.">
        {counted(folder.recordings, 'Parquet or .rez file')} not listed
      </span>
    {/if}
    <span class="spacer">Times are in {zone().name}</span>
    {#if maintained}
      {const troubled = $derived(maintained.archives.filter(needsAttention).length)}
      <button class="link clipped" onclick={() => (folder.result = 'last maintenance')}>
        Last maintained {formatTime(maintained.finished)}{troubled > 0
          ? `, with ${formatCount(troubled)} not done`
          : ''}
      </button>
    {/if}
  {/snippet}
</WindowFrame>

<style>
  h1 {
    margin-left: 6px;
  }

  .tools {
    position: relative;
    flex: none;
    flex-wrap: wrap;
    padding: 9px 16px;
    border-bottom: var(--line);
  }

  .filter {
    flex: 0 1 220px;
  }

  select.field {
    flex: none;
    width: 168px;
  }

  .mistake {
    padding: 8px 16px;
    border-bottom: var(--line);
    white-space: pre-wrap;
  }

  .count:hover {
    text-decoration: underline;
  }
</style>
