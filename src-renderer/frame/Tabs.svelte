<script lang="ts">
  import { ZoomIn, ZoomOut } from '@lucide/svelte';
  import { TABS } from '../state/view.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';

  const workspace = getWorkspace();
  const view = getView();
  const { archive, viewport } = view;
  const { actions } = $derived(workspace);

  function onkeydown({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLElement }): void {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (step === undefined) return;
    const next = (TABS.findIndex(({ tab }) => tab === view.tab) + step + TABS.length) % TABS.length;
    const button = currentTarget.parentElement?.querySelectorAll('button')[next];
    button?.focus();
    button?.click();
  }

  function setFollowing(isOn: boolean): void {
    if (isOn) viewport.follow();
    else viewport.hold();
  }
</script>

<div class="bar cluster">
  <div class="tabs" role="tablist" aria-label="Views">
    {#each TABS as { tab, label } (tab)}
      <button
        role="tab"
        aria-selected={view.tab === tab}
        tabindex={view.tab === tab ? 0 : -1}
        {onkeydown}
        onclick={() => (view.tab = tab)}
      >
        {label}
      </button>
    {/each}
  </div>
  <span class="spacer"></span>
  {#if view.tab === 'timeline'}
    {#if archive.isLive}
      <label class="choice small muted">
        <input type="checkbox" bind:checked={() => viewport.isFollowing, setFollowing} /> Follow new rows
      </label>
      <span class="separator"></span>
    {/if}
    <span class="zoom">
      <button class="quiet" aria-label="Zoom out" title="Zoom out (S)" onclick={actions.zoomOut}>
        <ZoomOut size={15} />
      </button>
      <button class="quiet" aria-label="Zoom in" title="Zoom in (W)" onclick={actions.zoomIn}>
        <ZoomIn size={15} />
      </button>
      <button class="quiet small muted" title="Show everything (F)" onclick={actions.fit}>Fit</button>
    </span>
    <span class="separator"></span>
  {/if}
  <span class="small muted" title="Every time is in UTC">UTC</span>
</div>

<style>
  .bar {
    height: 33px;
    padding: 0 16px;
  }

  .zoom {
    display: flex;
  }

  .tabs {
    display: flex;
    align-self: stretch;
    gap: 22px;

    & button {
      border-block: 2px solid transparent;
      color: var(--muted);
      font-weight: 500;
    }

    & button:hover {
      color: var(--text);
    }

    & [aria-selected='true'] {
      border-bottom-color: var(--text);
      color: var(--text);
    }
  }
</style>
