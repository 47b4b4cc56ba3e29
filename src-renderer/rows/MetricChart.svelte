<script lang="ts">
  import { ImageDown } from '@lucide/svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import { earlier, later, type Range } from '../../src-main/common/span.ts';
  import { formatSpan } from '../../src-main/common/time-format.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import type { Chart, Series } from '../../src-main/contract/tables.ts';
  import { shell } from '../client.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { drag } from '../timeline/gestures.ts';
  import { Scale } from '../timeline/scale.ts';
  import { pictureOf, plot, PLOT_HEIGHT, PLOT_LEFT, PLOT_RIGHT, type PlottedLine, valueNear } from './plot.ts';
  import { formatQuantity } from './quantities.ts';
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
  const MOST_LINES = 8;
  const POINTS = 1200;

  const workspace = getWorkspace();
  const { archive, explorer, selection } = getView();
  const isDark = new MediaQuery('prefers-color-scheme: dark');
  let splitBy = $state('');
  let quantile = $state(0.99);
  let width = $state(0);
  let target = $state<HTMLElement>();
  let hovered = $state<bigint>();
  let dragged = $state.raw<Range>();

  const keys = $derived(tellingKeys(metric.series));
  const groupsOf = (series: readonly Series[]): Map<string, Series[]> =>
    Map.groupBy(series, (each) => labelText(each, keys.includes(splitBy) ? [splitBy] : []));
  const names = $derived([...groupsOf(metric.series).keys()]);

  function requestFor(stream: StreamPlace, series: readonly Series[], shift: bigint): Request<'chart'> {
    const lines = [...groupsOf(series)]
      .slice(0, MOST_LINES)
      .map(([name, own]) => ({ name, series: own.map(({ id }) => id) }));
    return {
      ...archive.lately(stream),
      from: range.from - shift,
      to: range.to - shift,
      lines,
      quantile,
      points: POINTS,
    };
  }
  const first = new Query('chart', () => requestFor(place, metric.series, 0n));
  const second = new Query('chart', () => other && requestFor(other.place, other.series, explorer.shift));

  function plotted(chart: Chart | undefined, source: 'A' | 'B'): PlottedLine[] {
    return (chart?.lines ?? []).map((line) => ({
      ...line,
      name: [other ? source : '', line.name].filter(Boolean).join(' '),
      colour: `--line-${line.name === '' ? Number(source === 'B') : Math.max(0, names.indexOf(line.name)) % MOST_LINES}`,
      isDashed: source === 'B',
      shift: source === 'B' ? explorer.shift : 0n,
    }));
  }
  const lines = $derived([...plotted(first.value, 'A'), ...plotted(second.value, 'B')]);
  const format = (value: number): string => formatQuantity(value, metric.unit, metric.kind === 'counter');
  const scale = $derived(new Scale(range, width - PLOT_LEFT - PLOT_RIGHT));
  const cursor = $derived(hovered ?? explorer.cursor);
  const measure = $derived(metric.kind === 'counter' ? 'Rate' : isHistogram(metric.kind) ? 'Percentile' : 'Value');
  const percentile = (share: number): string => (share === 1 ? 'max' : `p${Number((share * 100).toPrecision(6))}`);

  function draw(node: HTMLElement): (() => void) | undefined {
    if (width === 0 || !first.value) return undefined;
    const chart = plot(node, lines, range, width, format);
    return () => chart.destroy();
  }

  const timeOf = ({ clientX }: PointerEvent): bigint =>
    later(
      range.from,
      earlier(range.to, scale.roundTimeAt(clientX - (target?.getBoundingClientRect().left ?? 0) - PLOT_LEFT)),
    );

  function onpointerdown(press: PointerEvent): void {
    if (press.button !== 0) return;
    const start = timeOf(press);
    const stretch = (event: PointerEvent): void =>
      void (dragged = { from: earlier(start, timeOf(event)), to: later(start, timeOf(event)) });
    drag(press, stretch, () => (explorer.wantedTime = start));
    const finish = (): void => {
      if (dragged && dragged.from < dragged.to) selection.range = dragged;
      dragged = undefined;
    };
    addEventListener('pointerup', finish, { once: true });
  }

  const save = (node: HTMLElement): Promise<void> =>
    workspace.attempt(async () => {
      const what = isHistogram(metric.kind) ? percentile(quantile) : measure.toLowerCase();
      const content = await pictureOf(
        node,
        `${metric.name}, ${what}, ${formatSpan({ first: range.from, last: range.to })} UTC`,
        lines,
      );
      await shell('saveAs', { name: `${metric.name.replace(/[^\w-]+/g, '_')}.png`, content });
    });
</script>

<figure aria-label="Chart of {metric.name}" aria-busy={first.isPending || second.isPending}>
  <figcaption class="cluster small">
    <strong class="clipped">{metric.name}</strong>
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
    <span class="legend spacer">
      {#each lines as line (line)}
        {const value = $derived(
          cursor === undefined ? undefined : valueNear(line, cursor, (range.to - range.from) / 20n),
        )}
        <span class="figure">
          <i class={{ dashed: line.isDashed }} style:color="var({line.colour})"></i>
          <span class="muted">{line.name}</span>
          {value === undefined ? '' : format(value)}
        </span>
      {/each}
      {#if names.length > MOST_LINES}<span class="muted">{MOST_LINES} of {names.length} lines</span>{/if}
    </span>
    <button
      class="quiet"
      aria-label="Save the chart as a picture"
      title="Save as a picture"
      onclick={() => target && save(target)}
    >
      <ImageDown size={14} />
    </button>
  </figcaption>
  {#if first.isPending}<ProgressLine fraction={first.progress?.fraction} />{/if}
  {#if first.failure}<FailurePane failure={first.failure} />{/if}
  <LackingNote answers={[first.value, second.value]} />
  <div
    class="plot"
    role="img"
    aria-label="Its values are in the grid below"
    style:height="{PLOT_HEIGHT}px"
    bind:clientWidth={width}
    {onpointerdown}
    onpointermove={(event) => (hovered = timeOf(event))}
    onpointerleave={() => (hovered = undefined)}
  >
    <!-- The colours are read as it is drawn. -->
    {#key isDark.current}<div bind:this={target} {@attach draw}></div>{/key}
    {#if dragged}
      <b
        class="band"
        style:left="{PLOT_LEFT + scale.x(dragged.from)}px"
        style:width="{scale.x(dragged.to) - scale.x(dragged.from)}px"
      ></b>
    {:else if cursor !== undefined && cursor >= range.from && cursor <= range.to}
      <b style:left="{PLOT_LEFT + Math.round(scale.x(cursor))}px"></b>
    {/if}
  </div>
</figure>

<style>
  figure,
  .plot {
    position: relative;
  }

  .plot {
    overflow: hidden;
  }

  figcaption {
    min-height: 36px;
    padding: 4px 8px 0 16px;

    & strong {
      font-size: 13px;
    }

    & select {
      flex: none;
      width: auto;
      height: 22px;
    }
  }

  .legend {
    display: flex;
    flex-wrap: wrap;
    justify-content: end;
    gap: 0 14px;
    white-space: nowrap;
  }

  i {
    display: inline-block;
    width: 16px;
    margin-right: 2px;
    border-top: 2px solid;
    vertical-align: middle;
  }

  .dashed {
    border-top-style: dashed;
  }

  b {
    position: absolute;
    inset-block: 4px 22px;
    width: 1px;
    background: var(--muted);
  }

  .band {
    background: color-mix(in srgb, var(--accent) 20%, transparent);
  }
</style>
