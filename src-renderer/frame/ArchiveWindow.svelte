<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import CallerStore from '../caller-store/CallerStore.svelte';
  import DocumentsView from '../documents/DocumentsView.svelte';
  import Inspector from '../inspector/Inspector.svelte';
  import ProvenanceView from '../provenance/ProvenanceView.svelte';
  import ReceiptsView from '../receipts/ReceiptsView.svelte';
  import RowsView from '../rows/RowsView.svelte';
  import SchemaView from '../schema/SchemaView.svelte';
  import SizeView from '../size/SizeView.svelte';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import { getWorkspace, setView } from '../state/workspace.svelte.ts';
  import Timeline from '../timeline/Timeline.svelte';
  import Banners from './Banners.svelte';
  import RangeBar from './RangeBar.svelte';
  import StatusBar from './StatusBar.svelte';
  import Tabs from './Tabs.svelte';
  import TitleBar from './TitleBar.svelte';

  const { view, isMac }: { view: ArchiveView; isMac: boolean } = $props();

  const VIEWS = {
    timeline: Timeline,
    rows: RowsView,
    schema: SchemaView,
    size: SizeView,
    callerStore: CallerStore,
    documents: DocumentsView,
    receipts: ReceiptsView,
    provenance: ProvenanceView,
  };

  const workspace = getWorkspace();
  // A window keeps its archive for life.
  setView(untrack(() => view));
  // While a job runs, the views hold their last picture.
  onMount(() => view.archive.follow(() => workspace.job !== undefined));

  function focusNextPane(step: number): void {
    const panes = [...document.querySelectorAll('.window > header, main > section, main > div > section, aside')];
    const controls = panes.flatMap(
      (pane) =>
        pane.querySelector<HTMLElement>('[role$=grid]') ??
        pane.querySelector<HTMLElement>('button:enabled, input:enabled, select') ??
        [],
    );
    const current = controls.findIndex((control) =>
      panes.some((pane) => pane.contains(control) && pane.contains(document.activeElement)),
    );
    controls.at((current + step) % controls.length)?.focus();
  }

  function onkeydown({ key, target, shiftKey, defaultPrevented }: KeyboardEvent): void {
    if (key === 'F6' && !workspace.sheet) focusNextPane(shiftKey ? -1 : 1);
    if (key !== 'Escape' || defaultPrevented || workspace.sheet || target instanceof HTMLInputElement) return;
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
      {#if view.tab === 'sql'}
        <!-- The editor is large, and most visits never need it. -->
        {#await import('../sql/SqlView.svelte')}<div class="spacer"></div>{:then { default: SqlView }}<SqlView
          />{/await}
      {:else}
        {const View = $derived(VIEWS[view.tab])}
        <View />
      {/if}
      {#if !['size', 'documents', 'receipts', 'provenance'].includes(view.tab)}<RangeBar />{/if}
    </main>
    {#if view.isInspectorOpen && (view.tab === 'timeline' || view.tab === 'callerStore' || view.receipt !== undefined || view.isShowingVerification)}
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
