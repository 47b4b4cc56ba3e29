<script lang="ts">
  import {
    CalendarClock,
    ChevronDown,
    Ellipsis,
    Eye,
    Lock,
    Merge,
    Package,
    PanelRight,
    Search,
    Upload,
  } from '@lucide/svelte';
  import { shell, showMenu } from '../client.ts';
  import { menuItems } from '../state/commands.ts';
  import { baseName, folderOf, parentOf } from '../state/paths.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import CommandButton from './CommandButton.svelte';

  const { isMac }: { isMac: boolean } = $props();

  const workspace = getWorkspace();
  const view = getView();
  const { archive } = view;
  const { actions } = $derived(workspace);

  async function switchArchive(): Promise<void> {
    const others = (await shell('recentFiles', {})).filter((file) => file !== archive.file);
    const recent = others.map((file) => ({ label: file, run: () => workspace.open(file) }));
    const parent = { label: 'Open Its Folder', run: () => workspace.open(parentOf(archive.file)) };
    await showMenu([...menuItems(workspace, 'open', 'showInFolder'), parent, null, ...recent]);
  }
</script>

<button class="quiet switcher" title={archive.file} aria-haspopup="menu" onclick={switchArchive}>
  <span class="folder muted clipped">{baseName(folderOf(archive.file).slice(0, -1))} /</span>
  <h1 class="clipped">{baseName(archive.file)}</h1>
  <ChevronDown size={14} />
</button>

{#if archive.isLive}
  <span class="pill live"><i></i> Live</span>
{:else if archive.isChecking}
  <span class="pill">Checking…</span>
{:else if archive.inUse}
  <span class="pill" title="Another program has this archive open."><Lock size={12} /> In use</span>
{/if}
<span class="pill" title="Looking changes nothing. An action takes write access only while it runs.">
  <Eye size={13} /> Read-only
</span>

<span class="spacer"></span>
<CommandButton command="seal" Icon={Package} />
<CommandButton command="evict" Icon={CalendarClock} />
<CommandButton command="combine" Icon={Merge} />
<CommandButton command="export" Icon={Upload} />
<button
  class="quiet"
  aria-label="More actions"
  aria-haspopup="menu"
  onclick={() =>
    showMenu(
      menuItems(
        workspace,
        'trim',
        'compact',
        'thin',
        'restore',
        'edit',
        'addEvent',
        'annotate',
        'sign',
        'verify',
        'recover',
        'copy',
        'showInFolder',
      ),
    )}
>
  <Ellipsis size={16} />
</button>
<span class="separator"></span>
<button class="field find small muted" aria-label="Find a metric or command" onclick={actions.palette}>
  <Search size={14} /> <span class="spacer">Find a metric or command</span>
  <span aria-hidden="true">{isMac ? '⌘K' : 'Ctrl+K'}</span>
</button>
<button
  class="quiet"
  aria-label="Inspector"
  title="Inspector"
  aria-pressed={view.showsInspector}
  disabled={!actions.toggleInspector}
  onclick={actions.toggleInspector}
>
  <PanelRight size={15} />
</button>

<style>
  .switcher {
    flex: 0 1 auto;
    gap: 4px;
  }

  .find {
    flex: none;
    white-space: nowrap;
  }

  @media (width < 1200px) {
    .find span {
      display: none;
    }
  }

  .folder {
    flex-shrink: 100;
    font-weight: 400;
  }

  .pill {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: 6px;
    height: 22px;
    padding: 0 9px;
    border-radius: 11px;
    background: var(--divider);
    font-size: 12px;
    font-weight: 500;
  }

  .live {
    background: color-mix(in srgb, var(--live) 12%, var(--background));
    color: var(--live);

    & i {
      width: 7px;
      height: 7px;
      border-radius: 50%;
      background: currentColor;
    }
  }
</style>
