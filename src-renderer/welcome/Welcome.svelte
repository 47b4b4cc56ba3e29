<script lang="ts">
  import { FileText, Folder, FolderOpen, Import, Merge, Sparkles } from '@lucide/svelte';
  import icon from '../../assets/icon.svg';
  import { shell } from '../client.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import { baseName, folderOf } from '../state/paths.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';

  const workspace = getWorkspace();
  const { actions } = $derived(workspace);
</script>

<main>
  {#if workspace.opening !== undefined}
    <ProgressLine />
    <p class="muted opening" role="status">Opening {baseName(workspace.opening)}…</p>
  {:else}
    <div class="column">
      <header>
        <img src={icon} alt="" width="56" height="56" />
        <div>
          <h1>Cambium</h1>
          <p class="muted">Look inside dendro archives, and look after them.</p>
        </div>
      </header>

      <div class="cluster">
        <button class="button primary" onclick={actions.open}><FolderOpen size={15} /> Open archive…</button>
        <button class="button" onclick={actions.openFolder}><Folder size={15} /> Open folder…</button>
        <button class="button" onclick={actions.import}><Import size={15} /> Import…</button>
        <button class="button" onclick={actions.combine}><Merge size={15} /> Combine…</button>
        <button class="button" onclick={actions.openSample}><Sparkles size={15} /> Open a sample</button>
      </div>

      {#if workspace.failure}
        <FailurePane failure={workspace.failure} />
        {const file = $derived(workspace.salvageable)}
        {#if file !== undefined}
          <div>
            <button class="button" onclick={() => (workspace.sheet = { name: 'recover', file })}>
              Recover {baseName(file)}…
            </button>
          </div>
        {/if}
      {/if}

      {#await shell('recentFiles', {}) then files}
        {#if files.length > 0}
          <section aria-label="Recent files">
            <h2 class="small">Recent</h2>
            {#each files as file (file)}
              <button class="recent cluster" title={file} onclick={() => workspace.open(file)}>
                <FileText size={15} class="muted" />
                <span class="name clipped">{baseName(file)}</span>
                <span class="muted small clipped">{folderOf(file)}</span>
              </button>
            {/each}
          </section>
        {/if}
      {/await}

      <p class="hint muted small">
        Or drop a recording, or a CSV, JSON Lines or Parquet file, anywhere in this window. Looking never changes a
        file, even one that is still being written.
      </p>
    </div>
  {/if}
</main>

<style>
  main {
    position: relative;
    display: grid;
    place-items: center;
    height: 100%;
    padding: 24px;
    overflow: auto;

    /* Where the system hides the title bar, this strip still moves the window. */
    &::before {
      content: '';
      position: absolute;
      inset: 0 0 auto;
      height: 24px;
      -webkit-app-region: drag;
    }
  }

  .column {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 24px;
    width: 660px;
    padding-bottom: 48px;
  }

  header {
    display: flex;
    align-items: center;
    gap: 16px;
  }

  h1 {
    font-size: 24px;
    letter-spacing: -0.01em;
  }

  h2 {
    margin-bottom: 4px;
  }

  .recent {
    width: calc(100% + 16px);
    height: var(--control);
    margin: 0 -8px;
    padding: 0 8px;
    border-radius: var(--radius);

    &:hover {
      background: var(--hover);
    }
  }

  .name {
    flex: none;
    max-width: 60%;
    font-weight: 500;
  }

  .hint {
    padding-top: 16px;
    border-top: var(--line);
  }
</style>
