<script lang="ts">
  import type { Range } from '../../src-main/common/span.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import type { Chart, Series } from '../../src-main/contract/tables.ts';
  import { colourOf, MOST_LINES, type PlottedLine } from '../chart/plot.ts';
  import { formatQuantity } from '../chart/quantities.ts';
  import TimeChart from '../chart/TimeChart.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import { isHistogram, labelText, type Metric, tellingKeys } from './series.ts';
  import type { StreamPlace } from './streams.svelte.ts';

  interface Props {
    metric: Metric;
    place: StreamPlace;
    /** The second source's stream, and its series of this metric. */
    other: { place: StreamPlace; series: Series[] } | undefined;
    range: Range;
  }

  const { metric, place, other, range }: Props = $props();

  const QUANTILES = [0.5, 0.9, 0.99, 0.999, 0.9999, 1];
  const POINTS = 1200;

  const { archive, explorer } = getView();
  let splitBy = $state('');
  let quantile = $state(0.99);

  const keys = $derived(tellingKeys(metric.series));
  const groupsOf = (series: readonly Series[]): Map<string, Series[]> =>
    Map.groupBy(series, (each) => labelText(each, keys.includes(splitBy) ? [splitBy] : []));
  const names = $derived([...groupsOf(metric.series).keys()]);

  function requestFor(stream: StreamPlace, series: readonly Series[], shift: bigint): Request<'chart'> {
    const lines = [...groupsOf(series)].map(([name, own]) => ({ name, series: own.map(({ id }) => id) }));
    return {
      ...archive.request(stream),
      from: range.from - shift,
      to: range.to - shift,
      lines,
      quantile,
      points: POINTS,
      most: MOST_LINES,
    };
  }
  // The pause lets the grid, which needs far less, ask first.
  const AFTER_GRID = { pauseMilliseconds: 20, pausesFirst: true, isHeavy: true };
  const first = new Query('chart', () => requestFor(place, metric.series, 0n), AFTER_GRID);
  const second = new Query('chart', () => other && requestFor(other.place, other.series, explorer.shift), AFTER_GRID);

  const drawn = $derived([
    ...new Set([first, second].flatMap(({ value }) => value?.lines.map(({ name }) => name) ?? [])),
  ]);

  function plotted(chart: Chart | undefined, source: 'A' | 'B'): PlottedLine[] {
    return (chart?.lines ?? []).map((line) => ({
      ...line,
      name: [other ? source : '', line.name].filter(Boolean).join(' '),
      colour: colourOf(line.name === '' ? Number(source === 'B') : drawn.indexOf(line.name)),
      isDashed: source === 'B',
      shift: source === 'B' ? explorer.shift : 0n,
    }));
  }
  const lines = $derived(first.value && [...plotted(first.value, 'A'), ...plotted(second.value, 'B')]);
  const format = (value: number): string => formatQuantity(value, metric.unit, metric.kind === 'counter');
  const failure = $derived(first.failure ?? second.failure);
  const measure = $derived(metric.kind === 'counter' ? 'Rate' : isHistogram(metric.kind) ? 'Percentile' : 'Value');
  const percentile = (share: number): string => (share === 1 ? 'max' : `p${Number((share * 100).toPrecision(6))}`);
</script>

<TimeChart
  title={metric.name}
  measure={isHistogram(metric.kind) ? percentile(quantile) : measure.toLowerCase()}
  {lines}
  {range}
  {format}
>
  {#snippet controls()}
    <span class="muted">{measure}</span>
    {#if isHistogram(metric.kind)}
      <select class="field" aria-label="Percentile" bind:value={quantile}>
        {#each QUANTILES as share (share)}<option value={share}>{percentile(share)}</option>{/each}
      </select>
    {/if}
    {#if metric.series.length > 1}
      <select class="field" aria-label="Lines" bind:value={splitBy}>
        <option value="">Sum of {metric.series.length}</option>
        {#each keys as key (key)}<option value={key}>By {key}</option>{/each}
      </select>
    {/if}
    {#if names.length > MOST_LINES}<span class="muted">Highest {MOST_LINES} of {names.length}</span>{/if}
  {/snippet}
  {#snippet notes()}
    {#if first.isPending}<ProgressLine fraction={first.progress?.fraction} />{/if}
    {#if failure}<FailurePane {failure} />{/if}
    <LackingNote answers={[first.value, second.value]} />
  {/snippet}
</TimeChart>
