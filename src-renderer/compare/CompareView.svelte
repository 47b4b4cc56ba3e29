<script lang="ts">
  import { ArrowLeftRight } from '@lucide/svelte';
  import { pick } from '../../src-main/common/collections.ts';
  import { markdownOf } from '../../src-main/contract/comparison.ts';
  import { copyText } from '../client.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import Changes from './Changes.svelte';
  import SideChoice from './SideChoice.svelte';

  const workspace = getWorkspace();
  const view = getView();
  const { archive, comparing } = view;
  const { actions } = $derived(workspace);

  // With nothing chosen yet, it opens on what the selection or the archive suggests.
  if (!comparing.against) {
    const [{ file }, [first, second, third]] = [archive, view.board.sources.shown];
    if (view.selectedSide) comparing.choose(undefined, view.selectedSide);
    else if (first && second && !third) comparing.choose({ file, source: first.name }, { file, source: second.name });
    else comparing.choose({ file }, undefined);
  }

  const query = new Query('compare', () => comparing.request && { ...comparing.request, trends: true }, {
    isHeavy: true,
  });
  const comparison = $derived(query.value);

  function swap(): void {
    const { baseline, against } = comparing;
    comparing.choose(
      against,
      baseline ?? (against && comparison && { ...against, range: pick(comparison.sides[0], 'from', 'to') }),
    );
  }
</script>

<section aria-label="Compare" aria-busy={query.isPending}>
  {#if query.isPending}<ProgressLine fraction={query.progress?.fraction} />{/if}
  <div class="bar cluster">
    <SideChoice isBaseline side={comparing.baseline} onchoose={(side) => (comparing.baseline = side)} />
    <button class="quiet" aria-label="Swap the sides" title="Swap the sides" disabled={!comparison} onclick={swap}>
      <ArrowLeftRight size={14} />
    </button>
    <SideChoice
      isBaseline={false}
      side={comparing.against}
      onchoose={(side) =>
        comparing.choose(comparing.baseline ?? (side?.range ? undefined : { file: archive.file }), side)}
    />
    <span class="spacer"></span>
    <label class="field small">
      <input
        type="search"
        placeholder="Filter metrics"
        aria-label="Filter metrics"
        bind:value={comparing.search}
        {@attach view.filterFocus.grant}
      />
    </label>
    <button class="button" disabled={!comparison} onclick={() => comparison && copyText(markdownOf(comparison))}>
      Copy as Markdown
    </button>
    <button class="button" disabled={!comparison || !actions.report} onclick={actions.report}>Save report…</button>
  </div>
  <LackingNote answers={[comparison]} />

  {#if query.failure}
    <div class="message"><FailurePane failure={query.failure} /></div>
  {:else if comparison && query.answered}
    <header class="selectable" role="status">
      <h2>{comparison.headline}</h2>
      <span class="muted">{comparison.remarks.join(' ')}</span>
    </header>
    {#key comparison}<Changes {comparison} request={query.answered} />{/key}
  {:else if comparing.request}
    <p class="empty spacer">Comparing every metric…</p>
  {:else}
    <p class="empty spacer">
      See what changed: <button class="link" onclick={actions.compareWith}>compare with another recording</button>, or
      drag across
      <button class="link" onclick={actions.showCharts}>a chart</button> and choose “What changed here?”
    </p>
  {/if}
  {#if comparing.request}
    <label class="summed cluster small muted">
      Series are added up, and gauges averaged, over these labels:
      <span class="field spacer">
        <input
          class="mono"
          value={comparing.summed.join(', ')}
          onchange={({ currentTarget }) => (comparing.summed = currentTarget.value.split(/[\s,]+/).filter(Boolean))}
        />
      </span>
    </label>
  {/if}
</section>

<style>
  section {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }

  .bar,
  header,
  .summed {
    flex: none;
    padding: 8px 16px;
  }

  .bar,
  header {
    border-bottom: var(--line);
  }

  .bar .field {
    flex: 0 4 200px;
    min-width: 100px;
  }

  h2 {
    display: inline;
    margin-right: 6px;
    font-size: 15px;
  }

  .message {
    flex: 1;
    margin: 16px;
  }

  .summed {
    padding-block: 4px;
    border-top: var(--line);

    & .field {
      max-width: 420px;
      height: 24px;
      color: var(--text);
    }
  }
</style>
