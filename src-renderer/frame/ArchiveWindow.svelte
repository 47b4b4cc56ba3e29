<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import CallerStore from '../caller-store/CallerStore.svelte';
  import Inspector from '../inspector/Inspector.svelte';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import { getWorkspace, setView } from '../state/workspace.svelte.ts';
  import Timeline from '../timeline/Timeline.svelte';
  import Banners from './Banners.svelte';
  import RangeBar from './RangeBar.svelte';
  import StatusBar from './StatusBar.svelte';
  import Tabs from './Tabs.svelte';
  import TitleBar from './TitleBar.svelte';

  const { view, isMac }: { view: ArchiveView; isMac: boolean } = $props();

  const workspace = getWorkspace();
  // A window keeps its archive for life.
  setView(untrack(() => view));
  // While a job runs, the views hold their last picture.
  onMount(() => view.archive.follow(() => workspace.job !== undefined));

  function onkeydown({ key, target }: KeyboardEvent): void {
    if (key !== 'Escape' || workspace.sheet || target instanceof HTMLInputElement) return;
    if (view.receipt ?? view.isShowingVerification) view.dismissResult();
    else view.selection.clear();
  }
</script>

<svelte:window {onkeydown} />

<div class="window">
  <header>
    <TitleBar {isMac} />
    <Tabs />
  </header>
  <div class="body">
    <main>
      <Banners />
      {#if view.tab === 'timeline'}
        <Timeline />
      {:else}
        <CallerStore />
      {/if}
      <RangeBar />
    </main>
    {#if view.isInspectorOpen}
      <Inspector />
    {/if}
  </div>
  <StatusBar />
</div>

<style>
  .window {
    display: grid;
    grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr);
    height: 100%;
  }

  header {
    border-bottom: var(--line);
    background: var(--chrome);
  }

  .body {
    display: flex;
  }

  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    container-type: inline-size;
  }
</style>
