<script lang="ts">
  import { onMount } from 'svelte';
  import { listen, pathOf, shell } from './client.ts';
  import FolderWindow from './folder/FolderWindow.svelte';
  import ArchiveWindow from './frame/ArchiveWindow.svelte';
  import Sheets from './sheets/Sheets.svelte';
  import { actionsOf } from './state/commands.ts';
  import { baseName } from './state/paths.ts';
  import { setWorkspace, Workspace } from './state/workspace.svelte.ts';
  import Welcome from './welcome/Welcome.svelte';

  const workspace = setWorkspace(new Workspace(actionsOf));
  // A sheet is modal for the menu bar too.
  const actions = $derived(workspace.isModal ? {} : workspace.actions);
  /** Undefined until the desktop has said what this window is for. */
  let isMac = $state<boolean>();
  let isDropTarget = $state(false);

  onMount(() => {
    void shell('start', {}).then((start) => {
      if (start.file !== null) void workspace.open(start.file, start.landing);
      workspace.homeFolder = start.homeFolder;
      isMac = start.isMac;
    });
    return listen((event) => {
      if (event.type === 'command') actions[event.command]?.();
      if (event.type === 'open') void workspace.open(event.file, event.landing);
      if (event.type === 'encoders-changed') void workspace.view?.archive.refresh({ anyway: true });
    });
  });

  $effect(() => {
    if (isMac === undefined) return;
    const { shown, opening = null } = workspace;
    const enabled = Object.entries<unknown>(actions).flatMap(([command, action]) => (action ? command : []));
    void shell('setWindow', { file: shown ?? opening, isShown: shown !== undefined, enabled });
  });

  function ondragover(event: DragEvent): void {
    isDropTarget = event.dataTransfer?.types.includes('Files') === true && !workspace.isModal;
    if (isDropTarget) event.preventDefault();
  }

  function ondrop(event: DragEvent): void {
    if (!isDropTarget) return;
    event.preventDefault();
    isDropTarget = false;
    void workspace.receive([...(event.dataTransfer?.files ?? [])].map((dropped) => pathOf(dropped)).filter(Boolean));
  }
</script>

<svelte:head>
  <title>{workspace.shown ? `${baseName(workspace.shown)} – Cambium` : 'Cambium'}</title>
</svelte:head>

<svelte:window {ondragover} {ondrop} ondragleave={() => (isDropTarget = false)} />

{#if isMac !== undefined}
  {#if workspace.view}
    <ArchiveWindow view={workspace.view} {isMac} />
  {:else if workspace.folder}
    <FolderWindow folder={workspace.folder} {isMac} />
  {:else}
    <Welcome />
  {/if}
  <Sheets {isMac} />
{/if}

{#if isDropTarget}
  <div class="drop">
    Drop an archive or a folder to open it, several to compare or combine them, or other files to import them
  </div>
{/if}

<style>
  .drop {
    position: fixed;
    inset: 8px;
    display: grid;
    place-items: center;
    border: 2px dashed var(--accent);
    border-radius: 12px;
    background: color-mix(in srgb, var(--selected) 92%, transparent);
    color: var(--accent);
    font-size: 17px;
    font-weight: 500;
    pointer-events: none;
    z-index: 10;
  }
</style>
