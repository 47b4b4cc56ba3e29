<script lang="ts">
  import { ChevronDown, ZoomIn, ZoomOut } from '@lucide/svelte';
  import { zone } from '../state/times.svelte.ts';
  import { TAB_GROUPS } from '../state/view.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';

  const workspace = getWorkspace();
  const view = getView();
  const { archive, viewport } = view;
  const { actions } = $derived(workspace);

  const current = $derived(TAB_GROUPS.findIndex(([, tabs]) => tabs.some(({ tab }) => tab === view.tab)));

  function onkeydown({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLElement }): void {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (step === undefined) return;
    const next = (current + step + TAB_GROUPS.length) % TAB_GROUPS.length;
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
    {#each TAB_GROUPS as [label, [first]], index (label)}
      <button
        role="tab"
        aria-selected={index === current}
        tabindex={index === current ? 0 : -1}
        {onkeydown}
        onclick={() => first && index !== current && (view.tab = first.tab)}
      >
        {label}
      </button>
    {/each}
  </div>
  <span class="spacer"></span>
  {#if view.hasAxis}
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
  <button
    class="quiet small muted"
    aria-label="Time zone: {zone().name}"
    disabled={!actions.chooseZone}
    onclick={actions.chooseZone}
  >
    {zone().name.split('/').at(-1)?.replaceAll('_', ' ')}
    <ChevronDown size={13} />
  </button>
</div>

<style>
  .bar {
    height: 33px;
    padding: 0 10px 0 16px;
    white-space: nowrap;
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
