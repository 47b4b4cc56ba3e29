<!-- One chart of a board, with the controls that change it. -->
<script lang="ts">
  import { ChevronDown, Ellipsis } from '@lucide/svelte';
  import { tick } from 'svelte';
  import { attempt } from '../../src-main/common/errors.ts';
  import { partsOf } from '../../src-main/common/promql/expression.ts';
  import { parseExpression } from '../../src-main/common/promql/parse.ts';
  import { regrouped } from '../../src-main/common/promql/regroup.ts';
  import { formatQuantity } from '../../src-main/common/quantities.ts';
  import { hostLabelsOf } from '../../src-main/contract/boards.ts';
  import { hasBuckets, namedHeatMaps, namedLines } from '../../src-main/contract/labels.ts';
  import { pointAt } from '../../src-main/contract/lines.ts';
  import { heatOf } from '../chart/heat-map.ts';
  import TimeChart from '../chart/TimeChart.svelte';
  import { copyText, showMenu } from '../client.ts';
  import { baseName } from '../state/paths.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import type { Panel } from './board.svelte.ts';
  import Contributors from './Contributors.svelte';
  import ExpressionField from './ExpressionField.svelte';

  const { panel }: { panel: Panel } = $props();

  const MOST_LINES = 200;

  const workspace = getWorkspace();
  const view = getView();
  const { archive, board, viewport } = view;
  let drawing = $state<ReturnType<typeof TimeChart>>();
  let menuButton = $state<HTMLElement>();
  let picked = $state<string>();
  let explains = $state(false);

  const { title, expression, isLog = false, isHeatMap = false } = $derived(panel.definition);
  const chart = $derived(panel.answer?.chart);
  const unit = $derived(panel.definition.unit ?? chart?.unit ?? null);
  const lines = $derived(chart ? namedLines(chart, board.sources.shown, title) : []);

  const heat = $derived.by(() => {
    if (!isHeatMap || !panel.answer || !chart?.heatMaps.length) return undefined;
    const [maps, isCounts] = [namedHeatMaps(chart, board.sources.shown, unit), hasBuckets(chart)];
    return heatOf(maps, panel.answer.range, isLog || isCounts, (value) =>
      formatQuantity(value, isCounts ? null : unit),
    );
  });

  const parsed = $derived(attempt(() => partsOf(parseExpression(expression))));
  const used = $derived(
    board.metrics.filter(({ name }) => parsed?.some((part) => part.type === 'selector' && part.metric === name)),
  );
  const hosts = $derived(used.flatMap((metric) => hostLabelsOf(metric)));
  const splits = $derived([...new Set(used.flatMap(({ varying }) => varying))].filter((key) => !hosts.includes(key)));
  const split = $derived(
    (parsed ?? [])
      .flatMap((part) => ('grouping' in part && part.grouping?.isExcept === false ? part.grouping.labels : []))
      .find(({ name }) => splits.includes(name))?.name,
  );

  /** A view that was made for one host may be used on a recording of several. */
  const addsUpHosts = $derived(
    hosts.length > 0 &&
      lines.length > 0 &&
      !lines.some(({ labels }) => hosts.some((key) => labels.has(key))) &&
      !parsed?.some(
        (part) => part.type === 'selector' && part.matchers.some(({ label }) => hosts.includes(label.name)),
      ),
  );

  const splitBy = (...keys: string[]): void => panel.change({ expression: regrouped(expression, [...hosts, ...keys]) });

  const chooseSplit = (): Promise<void> =>
    showMenu([
      ...splits.map((key) => ({
        label: `By ${key}`,
        run: () => splitBy(key),
      })),
      null,
      { label: 'Not Split', run: () => splitBy() },
    ]);

  /** An element that is moved loses the focus. */
  async function move(step: number): Promise<void> {
    board.move(panel, step);
    await tick();
    menuButton?.focus();
  }

  function remove(): void {
    const figure = menuButton?.closest('figure');
    (figure?.nextElementSibling ?? figure?.previousElementSibling)?.querySelector('button')?.focus();
    board.remove(panel);
  }

  function showPanelMenu(): Promise<void> {
    const place = board.panels.indexOf(panel);
    const from = `${baseName(archive.file)}: ${board.sources.shown.map(({ name }) => name).join(', ')}`;
    return showMenu([
      { label: 'Copy Expression', run: () => copyText(expression) },
      {
        label: 'Save as a Picture…',
        run: lines.length > 0 ? () => workspace.attempt(() => drawing?.savePicture([expression, from])) : undefined,
      },
      { label: 'Export Data…', run: workspace.opener({ name: 'export', charts: [panel.definition] }) },
      null,
      { label: 'Move Up', run: place > 0 ? () => move(-1) : undefined },
      { label: 'Move Down', run: place < board.panels.length - 1 ? () => move(1) : undefined },
      { label: 'Remove', run: remove },
    ]);
  }

  /** The point that the cursor was put on. */
  const pointed = $derived.by(() => {
    const place = lines.findIndex(({ name }) => name === picked);
    const [plotted, line, { cursor }] = [lines[place], chart?.lines[place], view];
    const point = plotted && cursor !== undefined ? pointAt(plotted, cursor, 0n) : undefined;
    return line && point && { name: plotted?.name ?? '', line, time: point.time };
  });

  function observe(node: HTMLElement): () => void {
    const observer = new IntersectionObserver((entries) => (panel.isInView = entries.at(-1)?.isIntersecting ?? false));
    observer.observe(node);
    return () => observer.disconnect();
  }

  function reveal(node: HTMLElement): void {
    if (board.wanted !== panel) return;
    board.wanted = undefined;
    node.scrollIntoView({ block: 'nearest' });
  }
</script>

<figure aria-label={title} {@attach observe} {@attach reveal}>
  <figcaption class="cluster">
    <input
      class="title"
      aria-label="Title"
      maxlength="200"
      value={title}
      onchange={({ currentTarget }) => panel.change({ title: currentTarget.value })}
    />
    <ExpressionField {expression} onchange={(text) => panel.change({ expression: text, unit: undefined })} />
    <span class="controls cluster small">
      {#if splits.length > 0}
        <button class="quiet" aria-haspopup="menu" onclick={chooseSplit}>
          {split ? `By ${split}` : 'Split'}<ChevronDown size={13} />
        </button>
      {/if}
      <button class="quiet" aria-pressed={isLog} onclick={() => panel.change({ isLog: !isLog || undefined })}>
        Log
      </button>
      <button
        class="quiet"
        aria-pressed={isHeatMap}
        onclick={() => panel.change({ isHeatMap: !isHeatMap || undefined })}
      >
        Heat map
      </button>
    </span>
    <button
      class="quiet"
      aria-label="More for {title}"
      aria-haspopup="menu"
      bind:this={menuButton}
      onclick={showPanelMenu}
    >
      <Ellipsis size={14} />
    </button>
  </figcaption>
  {#if chart?.failure}
    <pre class="mono problem selectable" role="alert">{chart.failure.message}</pre>
  {:else}
    <TimeChart
      {title}
      {lines}
      {unit}
      {isLog}
      {heat}
      range={panel.isInView ? viewport.range : (panel.answer?.range ?? viewport.range)}
      total={chart?.total ?? 0}
      events={board.sources.events}
      bind:picked
      bind:this={drawing}
      onmore={panel.mostLines < MOST_LINES
        ? () => (panel.mostLines = Math.min(MOST_LINES, 4 * panel.mostLines))
        : undefined}
      onenter={() => (explains = !explains)}
    >
      {#if chart?.total === 0}
        <span class="muted">No samples in this range</span>
      {:else if isLog && lines.length > 0 && lines.every(({ max }) => max <= 0)}
        <span class="muted">A log scale shows only values above 0</span>
      {:else if addsUpHosts && !pointed}
        <button class="link" onclick={() => splitBy(...(split ? [split] : []))}>Added up. Split by {hosts[0]}</button>
      {:else if pointed}
        <button class="link" aria-expanded={explains} onclick={() => (explains = !explains)}>
          Which series made this?
        </button>
      {/if}
    </TimeChart>
    {#if explains && pointed}<Contributors {expression} unit={panel.definition.unit} {...pointed} />{/if}
  {/if}
</figure>

<style>
  figure {
    border-bottom: var(--line);
  }

  figcaption {
    gap: 4px;
    min-height: 36px;
    padding: 4px 8px 0 10px;
  }

  .title {
    flex: none;
    max-width: 35%;
    height: 26px;
    padding: 0 6px;
    border: 0;
    border-radius: var(--radius);
    background: none;
    field-sizing: content;
    font-weight: 600;
    text-overflow: ellipsis;

    &:hover {
      background: var(--hover);
    }
  }

  .controls {
    gap: 2px;
  }

  /* They keep their place, so that the keyboard finds them. */
  figure:not(:hover, :focus-within) .controls > :not([aria-pressed='true']) {
    opacity: 0;
  }

  [aria-pressed='true'] {
    background-color: var(--selected);
    color: var(--accent);
  }

  pre {
    padding: 8px 16px 16px;
    overflow: auto;
  }
</style>
