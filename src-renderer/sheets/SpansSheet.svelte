<!-- The timeline's lanes as a table. -->
<script lang="ts">
  import { touches } from '../../src-main/common/span.ts';
  import DataGrid from '../grid/DataGrid.svelte';
  import { fieldTime, zone } from '../state/times.svelte.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import { describeItem, itemsOf } from '../timeline/items.ts';
  import InfoSheet from './parts/InfoSheet.svelte';

  const { view }: { view: ArchiveView } = $props();

  const columns = ['Stream', 'What', `From (${zone().name})`, `To (${zone().name})`].map((title) => ({
    title,
    details: [],
  }));
  const spans = $derived.by(() => {
    const { scope, range } = view.selection;
    return scope.flatMap((track) =>
      itemsOf(track).flatMap((item) => (!range || touches(range, item) ? { track, item } : [])),
    );
  });

  function cellsOf(row: number): string[] {
    const { track, item } = spans[row] ?? {};
    return track && item
      ? [track.label, describeItem(track, item).title, fieldTime(item.first), fieldTime(item.last)]
      : [];
  }
</script>

<InfoSheet title="Timeline as a table" width={900}>
  <div id="sheet-headline">
    <DataGrid
      label="Segments, gaps and unsealed rows"
      rows={spans.length}
      {columns}
      cellAt={(row, column) => cellsOf(row)[column]}
    />
  </div>
</InfoSheet>

<style>
  div {
    display: flex;
    height: 60vh;
  }
</style>
