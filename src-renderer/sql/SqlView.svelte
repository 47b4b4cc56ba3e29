<script lang="ts">
  import { Play, RotateCcwClock } from '@lucide/svelte';
  import { onMount, untrack } from 'svelte';
  import { isUtcTimestamp, quoted } from '../../src-main/common/sql-text.ts';
  import { counted } from '../../src-main/common/words.ts';
  import Ruler from '../chart/Ruler.svelte';
  import TimeChart from '../chart/TimeChart.svelte';
  import { shell, showMenu } from '../client.ts';
  import DataGrid from '../grid/DataGrid.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import JobProgress from '../parts/JobProgress.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import { baseName, sibling } from '../state/paths.ts';
  import { preferences } from '../state/preferences.svelte.ts';
  import { zone } from '../state/times.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { QueryEditor } from './editor.ts';

  import { isNumeric, isTime, linesOf } from './result-lines.ts';

  const workspace = getWorkspace();
  const { archive, explorer, metrics, selection, sql } = getView();
  const { result, failure, progress } = $derived(sql);
  let editor = $state.raw<QueryEditor>();

  sql.text ||= explorer.track ? `SELECT * FROM ${quoted(explorer.track.stream)} LIMIT 100` : 'SELECT * FROM sources';
  onMount(() => metrics.fill());

  /** Those of the selected streams, unless that is all of them. */
  const sources = $derived.by(() => {
    const names = [...new Set(selection.tracks.map(({ source }) => source.name))];
    return names.length > 0 && names.length < archive.timeline.sources.length ? names : undefined;
  });

  const run = (): void =>
    void sql.run({
      file: archive.file,
      query: sql.text,
      tz: zone().name,
      ...(sql.isLimitedToRange && selection.range),
      ...(sql.isLimitedToSources && { sources }),
    });

  function mount(host: HTMLElement): () => void {
    const made = untrack(() => new QueryEditor(host, sql.text, run, (text) => (sql.text = text)));
    editor = made;
    return () => made.destroy();
  }

  $effect(() => {
    if (editor) editor.text = sql.text;
  });
  $effect(() => {
    const byStream = Map.groupBy(archive.tracks, ({ stream }) => stream);
    if (editor)
      editor.series = new Map(
        [...byStream].map(([stream, own]) => [stream, own.flatMap(({ key }) => metrics.byTrack.get(key) ?? [])]),
      );
  });
  $effect(() => editor?.showError(failure?.kind === 'query' ? failure.message : undefined));

  const showHistory = (): Promise<void> =>
    showMenu(
      preferences.queries
        .slice(0, 25)
        .map((query) => ({ label: query.replace(/\s+/g, ' ').slice(0, 90), run: () => (sql.text = query) })),
    );

  async function save(): Promise<void> {
    const output = await shell('chooseOutput', { suggested: sibling(archive.file, '-query.csv') });
    if (output !== null) await sql.save(output);
  }

  let chart = $state<ReturnType<typeof TimeChart>>();
  let showsChart = $state(false);
  const canChart = $derived([isTime, isNumeric].every((isKind) => result?.columns.some(({ type }) => isKind(type))));
  const columns = $derived(
    result?.columns.map(({ name, type }) => ({
      title: name,
      // Only a TIMESTAMPTZ is printed in the zone in view.
      details: [type.toLowerCase() + (isUtcTimestamp(type) ? ', UTC' : '')],
      isNumeric: isNumeric(type),
    })) ?? [],
  );
</script>

<section aria-label="SQL">
  <div class="editor" {@attach mount}></div>
  <div class="bar cluster small">
    {#if progress}
      <button class="button" onclick={() => sql.cancel()}>Cancel</button>
      <JobProgress job={{ progress, isCancelling: false }} />
    {:else}
      <button class="button primary" title="Ctrl+Enter or ⌘Enter" onclick={run}><Play size={13} /> Run</button>
      <button class="quiet" aria-haspopup="menu" disabled={preferences.queries.length === 0} onclick={showHistory}>
        <RotateCcwClock size={14} /> History
      </button>
      <label class="choice">
        <input type="checkbox" disabled={!selection.range} bind:checked={sql.isLimitedToRange} /> Limit to range
      </label>
      {#if sources}
        <label class="choice sources" title={sources.join(', ')}>
          <input type="checkbox" bind:checked={sql.isLimitedToSources} />
          <span class="clipped">Only {sources.length === 1 ? sources[0] : counted(sources.length, 'source')}</span>
        </label>
      {/if}
    {/if}
    <span class="spacer muted clipped status" role="status">
      {#if sql.saved && result?.truncated}
        Ran it again, and saved all {counted(sql.saved.count, 'row')} as {baseName(sql.saved.output)}
      {:else if sql.saved}
        Saved {baseName(sql.saved.output)}
      {:else if result}
        {result.truncated ? 'The first ' : ''}{counted(result.count, 'row')}, {result.seconds.toFixed(2)} s
      {/if}
    </span>
    <label class="choice" title="Of a result with a timestamp, such as _time, and numbers">
      <input type="checkbox" disabled={!canChart} bind:checked={showsChart} /> Chart
    </label>
    <button
      class="button"
      title="As .csv, .tsv, .jsonl or .parquet{result?.truncated ? '. The query runs again, for all its rows' : ''}"
      disabled={!result || progress !== undefined}
      onclick={() => workspace.attempt(save)}
    >
      Export result…
    </button>
  </div>

  {#if failure?.kind === 'query'}
    <pre class="message mono selectable" role="alert">{failure.message}</pre>
  {:else if failure}
    <div class="message"><FailurePane {failure} /></div>
  {:else if result}
    {const { rows } = $derived(result)}
    <LackingNote answers={[result]} />
    {#if showsChart && canChart}
      {const drawn = $derived(linesOf(result))}
      <figure aria-label="Chart of the result">
        <Ruler range={drawn.range} events={archive.events} />
        <TimeChart title="Result" events={archive.events} {...drawn} bind:this={chart}>
          <button class="link" onclick={() => workspace.attempt(() => chart?.savePicture([result.request.query]))}>
            Save as a picture…
          </button>
        </TimeChart>
      </figure>
    {/if}
    {#key result}
      <DataGrid label="Result" rows={rows.length} {columns} cellAt={(row, column) => rows[row]?.[column]} />
    {/key}
  {:else}
    <p class="empty">
      Each stream is a table, with its unsealed rows. The tables <span class="mono">sources</span> and
      <span class="mono">columns</span> describe them, and <span class="mono">samples</span> holds every metric. Type a metric's
      name to find its column.
    </p>
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }

  .editor {
    flex: none;
    height: clamp(96px, 24%, 240px);
  }

  .bar {
    --progress-width: 140px;
    flex: none;
    gap: 12px;
    padding: 6px 12px 6px 16px;
    border-block: var(--line);
    white-space: nowrap;
  }

  figure {
    flex: none;
    max-height: 45%;
    overflow: hidden auto;
    border-bottom: var(--line);
  }

  .sources {
    max-width: 180px;
  }

  .status {
    text-align: right;
  }

  .message {
    padding: 16px;
  }

  pre {
    color: var(--removed);
    white-space: pre-wrap;
  }
</style>
