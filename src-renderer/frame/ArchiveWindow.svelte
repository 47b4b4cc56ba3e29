<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import BoardView from '../board/BoardView.svelte';
  import CallerStore from '../caller-store/CallerStore.svelte';
  import CompareView from '../compare/CompareView.svelte';
  import DocumentsView from '../documents/DocumentsView.svelte';
  import Inspector from '../inspector/Inspector.svelte';
  import Segmented from '../parts/Segmented.svelte';
  import ProvenanceView from '../provenance/ProvenanceView.svelte';
  import ReceiptsView from '../receipts/ReceiptsView.svelte';
  import RowsView from '../rows/RowsView.svelte';
  import SchemaView from '../schema/SchemaView.svelte';
  import SizeView from '../size/SizeView.svelte';
  import { type ArchiveView, TAB_GROUPS } from '../state/view.svelte.ts';
  import { getWorkspace, setView } from '../state/workspace.svelte.ts';
  import Timeline from '../timeline/Timeline.svelte';
  import Banners from './Banners.svelte';
  import RangeBar from './RangeBar.svelte';
  import StatusBar from './StatusBar.svelte';
  import Tabs from './Tabs.svelte';
  import TitleBar from './TitleBar.svelte';
  import WindowFrame from './WindowFrame.svelte';

  const { view, isMac }: { view: ArchiveView; isMac: boolean } = $props();

  const VIEWS = {
    timeline: Timeline,
    charts: BoardView,
    compare: CompareView,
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

  const [group, members = []] = $derived(TAB_GROUPS.find(([, tabs]) => tabs.some(({ tab }) => tab === view.tab)) ?? []);

  function onkeydown({ key, target, defaultPrevented }: KeyboardEvent): void {
    if (key !== 'Escape' || defaultPrevented || workspace.isModal || target instanceof HTMLInputElement) return;
    if (view.showsResult) view.dismissResult();
    else view.selection.clear();
  }
</script>

<svelte:window {onkeydown} />

<WindowFrame {isMac} isInspectorOpen={view.showsInspector}>
  {#snippet titleBar()}<TitleBar {isMac} />{/snippet}
  {#snippet tabs()}<Tabs />{/snippet}
  <Banners />
  {#if group && members.length > 1}
    <div class="group cluster">
      <Segmented
        label={group}
        choices={members.map(({ tab, label }) => ({ value: tab, label }))}
        bind:value={view.tab}
      />
    </div>
  {/if}
  {#if view.tab === 'sql'}
    <!-- The editor is large, and most visits never need it. -->
    {#await import('../sql/SqlView.svelte')}<div class="spacer"></div>{:then { default: SqlView }}<SqlView />{/await}
  {:else}
    {const View = $derived(VIEWS[view.tab])}
    <View />
  {/if}
  {#if !['compare', 'size', 'documents', 'receipts', 'provenance'].includes(view.tab)}<RangeBar />{/if}
  {#snippet inspector()}<Inspector />{/snippet}
  {#snippet statusBar()}<StatusBar />{/snippet}
</WindowFrame>

<style>
  .group {
    flex: none;
    padding: 6px 12px;
    border-bottom: var(--line);
  }
</style>
