<!-- A stream's rows in the selected range. It reads only the block around what is in view. -->
<script lang="ts">
  import { Copy } from '@lucide/svelte';
  import { untrack } from 'svelte';
  import { cellText } from '../../src-main/common/cell-text.ts';
  import { parseTime } from '../../src-main/common/time-parse.ts';
  import { formatCount } from '../../src-main/common/words.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import { labelText, tellingKeys } from '../../src-main/contract/labels.ts';
  import type { Cell, Series } from '../../src-main/contract/tables.ts';
  import { labelsOf } from '../../src-main/contract/totals.ts';
  import { copyText, engine } from '../client.ts';
  import { type Area, areaBetween, clipboardText, type GridColumn } from '../grid/cells.ts';
  import DataGrid from '../grid/DataGrid.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import Segmented from '../parts/Segmented.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { formatDate, formatTime, zone } from '../state/times.svelte.ts';
  import { trackKey } from '../state/tracks.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { isHistogram, metricsOf } from './series.ts';
  import type { StreamPlace } from './streams.svelte.ts';

  interface Props {
    place: StreamPlace;
    series: readonly Series[];
  }

  const { place, series }: Props = $props();

  const [BLOCK_ROWS, BLOCK_COLUMNS] = [64, 8];

  const workspace = getWorkspace();
  const view = getView();
  const { archive, explorer, selection } = view;
  const { show } = $derived(explorer);
  const key = untrack(() => trackKey(place));
  const kept = explorer.places.get(key) ?? { focus: { row: 0, column: 0 }, top: 0, left: 0 };
  let focus = $state.raw(kept.focus);
  let [top, left] = $state([kept.top, kept.left]);
  $effect(() => void explorer.places.set(key, { focus, top, left }));
  let [firstRow, firstColumn, lastColumn] = $state([0, 0, BLOCK_COLUMNS]);

  function onview({ row, column, columns }: Area): void {
    firstRow = Math.max(0, Math.floor(row / BLOCK_ROWS) - 1) * BLOCK_ROWS;
    firstColumn = Math.floor((column - 1) / BLOCK_COLUMNS) * BLOCK_COLUMNS;
    lastColumn = Math.max(1, Math.ceil((column - 1 + columns) / BLOCK_COLUMNS)) * BLOCK_COLUMNS;
  }

  const requestFor = (some: readonly Series[], at: number | bigint, count: number): Request<'grid'> => ({
    ...archive.request(place),
    ...selection.range,
    series: some.map(({ id }) => id),
    at,
    count,
    show,
  });
  const query = new Query('grid', () => requestFor(series.slice(firstColumn, lastColumn), firstRow, 4 * BLOCK_ROWS));
  const block = $derived(query.value);
  const places = $derived(new Map(query.answered?.series.map((id, index) => [id, index])));

  function cellAt(row: number, column: number): Cell | undefined {
    const index = row - (block?.start ?? 0);
    return column === 0 ? block?.times[index] : block?.rows[index]?.[places.get(series[column - 1]?.id ?? '') ?? -1];
  }

  async function read({ row, rows, column, columns }: Area): Promise<Cell[][]> {
    const request = requestFor(series.slice(Math.max(0, column - 1), column + columns - 1), row, rows);
    const whole = await engine('grid', { ...request, whole: true });
    return whole.rows.map((cells, index) => (column === 0 ? [whole.times[index] ?? null, ...cells] : cells));
  }

  const time = $derived(cellAt(focus.row, 0));
  const topTime = $derived(block?.times[Math.max(0, Math.min(focus.row - block.start, block.times.length - 1))]);
  const seriesColumns = $derived.by((): GridColumn[] => {
    const keys = new Map(metricsOf(series).map((metric) => [metric.name, tellingKeys(metric.series)]));
    return series.map((each) => {
      const { metric, name, type, unit, kind } = each;
      const labels = labelText(each, keys.get(metric) ?? []) || labelsOf(each).join(' ');
      const meaning = isHistogram(kind)
        ? show === 'rates'
          ? 'p99'
          : 'count'
        : kind === 'counter' && show === 'rates'
          ? 'per second'
          : type;
      const stored = [name === metric ? null : name, meaning, unit].filter(Boolean).join(' · ');
      return {
        title: metric,
        details: kind === 'number' || kind === 'other' ? [stored] : [labels, stored],
        isNumeric: kind !== 'other',
      };
    });
  });
  const day = $derived(typeof topTime === 'bigint' ? `${formatDate(topTime)}, ${zone().name}` : 'unknown');
  const columns = $derived([{ title: 'Time', details: [day], isTime: true }, ...seriesColumns]);
  const value = $derived(cellAt(focus.row, focus.column));

  $effect(() => {
    if (typeof time === 'bigint') view.cursor = time;
  });
  $effect(() => {
    const lastRow = Math.max(0, (block?.total ?? Infinity) - 1);
    if (focus.row > lastRow || focus.column > series.length)
      focus = { row: Math.min(focus.row, lastRow), column: Math.min(focus.column, series.length) };
  });
  $effect(() => {
    const wanted = explorer.wantedTime;
    if (wanted === undefined || !block) return;
    explorer.wantedTime = undefined;
    untrack(
      () =>
        void workspace.attempt(
          async () => (focus = { ...focus, row: (await engine('grid', requestFor([], wanted, 1))).start }),
        ),
    );
  });

  const goTo = (text: string): Promise<void> =>
    workspace.attempt(
      () =>
        (explorer.wantedTime = parseTime(text, {
          ...view.timeContext(topTime ?? undefined),
          rows: explorer.track?.info,
        })),
    );
</script>

<div class="bar cluster small">
  {#if query.isPending}<ProgressLine fraction={query.progress?.fraction} />{/if}

  {#if series.some(({ kind }) => kind === 'counter' || isHistogram(kind))}
    <Segmented
      label="Values"
      choices={[
        { value: 'stored', label: 'Stored values' },
        { value: 'rates', label: series.some(({ kind }) => isHistogram(kind)) ? 'Rates, p99' : 'Rates' },
      ]}
      bind:value={explorer.show}
    />
  {/if}
  <span class="field">
    <input
      size="12"
      placeholder="Go to time"
      aria-label="Go to time"
      onkeydown={({ key, currentTarget }) => key === 'Enter' && goTo(currentTarget.value)}
      {@attach view.timeFocus.grant}
    />
  </span>
  <span class="exact mono clipped spacer">{value === undefined ? '' : cellText(value)}</span>
  {#if block && block.total > 0}
    <span class="muted figure">Row {formatCount(focus.row + 1)} of {formatCount(block.total)}</span>
    <button
      class="button"
      onclick={() => workspace.attempt(async () => copyText(clipboardText(await read(areaBetween(focus, focus)))))}
    >
      <Copy size={13} /> Copy exact
    </button>
  {/if}
</div>
<LackingNote answers={[block]} />

{#if query.failure}
  <div class="message"><FailurePane failure={query.failure} /></div>
{:else if block?.total === 0}
  {const { nearest } = $derived(block)}
  <p class="empty">
    No rows in this range.
    {#if nearest !== null}
      The nearest is at
      <button class="link" onclick={() => ([selection.range, explorer.wantedTime] = [undefined, nearest])}>
        {formatTime(nearest)}
      </button>.
    {/if}
  </p>
{:else if block}
  <DataGrid
    label="Rows of {place.stream}"
    rows={block.total}
    {columns}
    {cellAt}
    {read}
    {onview}
    bind:focus
    bind:top
    bind:left
  />
{/if}

<style>
  .bar {
    position: relative;
    flex: none;
    flex-wrap: wrap;
    padding: 5px 12px 5px 16px;
    border-bottom: var(--line);
    white-space: nowrap;

    & .field,
    & .button {
      height: 24px;
    }
  }

  .exact {
    text-align: right;
  }

  .message {
    margin: 24px;
  }
</style>
