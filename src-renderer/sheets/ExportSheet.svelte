<script lang="ts">
  import { untrack } from 'svelte';
  import { claimName, counted, listed } from '../../src-main/common/words.ts';
  import type { ChartDefinition } from '../../src-main/contract/boards.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import { REZOLUS_ENCODER } from '../../src-main/contract/encoders.ts';
  import { isTableFormat } from '../../src-main/contract/exports.ts';
  import { sibling } from '../state/paths.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Affected from './parts/Affected.svelte';
  import ColumnsOption from './parts/ColumnsOption.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';
  import ScopeOption from './parts/ScopeOption.svelte';
  import { subjectOf, withoutColdArchives } from './parts/subject.ts';
  import TimeOption from './parts/TimeOption.svelte';

  interface Props {
    /** Those whose answers it opens on. */
    charts?: readonly ChartDefinition[];
  }

  const { charts }: Props = $props();

  const LAYOUTS = {
    parquet: 'Parquet files',
    csv: 'CSV files',
    jsonl: 'JSON Lines files',
    dataset: 'A dataset, for Spark and the like',
    openmetrics: 'OpenMetrics, for Prometheus',
    rezolus: 'Recordings for Rezolus’s viewer',
  };

  const workspace = getWorkspace();
  const subject = subjectOf(workspace, (chosen) => withoutColdArchives(chosen).filter(({ span }) => span));
  const { view, scope } = subject;
  const range = view?.selection.range;
  const offered = untrack(() => namedQueries(charts ?? view?.board.asSaved().charts ?? []));
  let content = $state<'stored' | 'everything' | 'charts'>(untrack(() => (charts ? 'charts' : 'stored')));
  let chosen = $state(offered.map(([name]) => name));
  let step = $state('');
  let layout = $state<keyof typeof LAYOUTS>('parquet');
  let readable = $state(true);
  let smallest = $state(false);
  const output = new Output(() => sibling(workspace.shown ?? '', `-${content === 'stored' ? layout : 'answers'}`));
  let usesRange = $state(true);
  let columns = $state.raw<string[]>([]);

  const hasCodedNames = view?.archive.timeline.sources.some(({ encoder }) => encoder === REZOLUS_ENCODER) ?? true;
  const layouts = $derived(
    Object.entries(LAYOUTS).filter(([value]) =>
      content === 'stored' ? value !== 'rezolus' || hasCodedNames : isTableFormat(value),
    ),
  );
  const isOfStreams = $derived(content === 'stored' && isTableFormat(layout));

  const kind = $derived.by((): Partial<Request<'export'>> | undefined => {
    if (layout === 'dataset') return { dataset: true, force: false };
    if (isOfStreams)
      return { format: layout, readable: readable && hasCodedNames, smallest: smallest && layout === 'parquet' };
    if (content === 'stored') return { format: layout };
    const answers = { format: layout, step: step.trim() || undefined };
    if (content === 'everything') return { ...answers, everything: true };
    const queries = new Map(offered.filter(([name]) => chosen.includes(name)));
    return queries.size > 0 ? { ...answers, queries } : undefined;
  });
  // A chart draws every stream of the sources that are shown.
  const filters = $derived.by(() => {
    if (content !== 'charts' || !view) return { ...scope?.filters, columns };
    const { shown, all } = view.board.sources;
    return { sources: shown.length < all.length ? shown.map(({ name }) => name) : undefined };
  });
  const request = $derived(
    output.request && kind && { files: subject.files, ...output.request, ...kind, ...filters, ...(usesRange && range) },
  );

  /** A title becomes the NAME of `NAME=EXPRESSION` in the command that does the same. */
  function namedQueries(all: readonly ChartDefinition[]): [name: string, expression: string][] {
    const taken = new Set<string>();
    return all.map(({ title, expression }) => [
      claimName(title.replace(/[={}]+/g, ' ').trim() || 'chart', taken),
      expression,
    ]);
  }

  function choose(next: typeof content): void {
    if (next !== 'stored' && !isTableFormat(layout)) layout = 'parquet';
    // The field for columns is not shown for charts, and comes back empty.
    if (next === 'charts') columns = [];
    content = next;
  }
</script>

<JobSheet
  operation="export"
  subtitle={subject.name}
  {request}
  prompt={kind ? 'Name the folder to export to' : 'Choose a chart to export'}
  action={({ files }) =>
    files.length > 0 ? `Export ${counted(files.length, layout === 'dataset' ? 'stream' : 'file')}` : undefined}
>
  {#snippet options(plan)}
    <div class="option">
      <h3>Contents</h3>
      <select class="field" aria-label="Contents" bind:value={() => content, choose}>
        <option value="stored">Stored values</option>
        <option value="everything">Rates and percentiles of everything</option>
        {#if offered.length > 0}<option value="charts">What the charts show</option>{/if}
      </select>
      {#if content === 'charts'}
        <div class="charts" role="group" aria-label="Charts">
          {#each offered as [name, expression] (name)}
            <label class="choice" title={expression}>
              <input type="checkbox" value={name} bind:group={chosen} /> <span class="clipped">{name}</span>
            </label>
          {/each}
        </div>
      {/if}
      {#if content !== 'stored'}
        <label class="cluster">
          Step <span class="field spacer"><input placeholder="None, or such as 1m" bind:value={step} /></span>
        </label>
      {/if}
    </div>
    <div class="option">
      <h3>Format</h3>
      <select class="field" aria-label="Format" bind:value={layout}>
        {#each layouts as [value, words] (value)}<option {value}>{words}</option>{/each}
      </select>
      {#if hasCodedNames && isOfStreams}
        <label class="choice">
          <input type="checkbox" bind:checked={readable} /> Name columns by metric and labels
        </label>
      {/if}
      {#if layout === 'parquet' && isOfStreams}
        <label class="choice">
          <input type="checkbox" bind:checked={smallest} />
          <span>Smallest files <span class="hint">Slower: packs everything again with ZSTD.</span></span>
        </label>
      {/if}
    </div>
    <OutputOption {output} {plan} label="Folder" />
    {#if view}<TimeOption {range} bind:usesRange />{/if}
    {#if content !== 'charts'}
      {#if scope}<ScopeOption {scope} />{/if}
      <ColumnsOption onchange={(patterns) => (columns = patterns)} />
    {/if}
  {/snippet}
  {#snippet preview(plan)}
    <Affected {subject} {plan} rowsHeading={content === 'stored' ? 'Rows exported' : 'Rows read'} />
  {/snippet}
  {#snippet figures({ files })}
    {#if files.length > 0}<p class="small muted selectable">
        It writes manifest.json, with {listed(
          files.map(({ path }) => path),
          3,
        )}.
      </p>{/if}
  {/snippet}
</JobSheet>

<style>
  .charts {
    display: grid;
    gap: 4px;
    max-height: 132px;
    overflow: hidden auto;
  }
</style>
