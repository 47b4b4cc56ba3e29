<!-- The changes, ranked. What is within its noise, or on one side only, is folded away. -->
<script lang="ts">
  import { ChevronDown, ChevronRight } from '@lucide/svelte';
  import { untrack } from 'svelte';
  import { SvelteMap, SvelteSet } from 'svelte/reactivity';
  import { formatQuantity } from '../../src-main/common/quantities.ts';
  import { formatCount } from '../../src-main/common/words.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import * as words from '../../src-main/contract/comparison.ts';
  import { labelText } from '../../src-main/contract/labels.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import ChangeDetails from './ChangeDetails.svelte';

  const { comparison, request }: { comparison: words.Comparison; request: Request<'compare'> } = $props();

  const [PAGE, WIDTH, HEIGHT] = [200, 240, 22];

  const { comparing } = getView();
  const opened = new SvelteSet<words.Measure>(untrack(() => comparison.changes.slice(0, 1)));
  /** How many rows of each part are shown. */
  const shown = new SvelteMap([['changes', PAGE]]);

  const parts = $derived.by(() => {
    const wanted = comparing.search.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = (all: (words.Change | words.OneSided)[]): typeof all =>
      all.filter((each) => wanted.every((word) => words.nameOfMeasure(each).toLowerCase().includes(word)));
    const { changes, withinNoise, onlyA, onlyB, sides } = comparison;
    return [
      { title: 'changes', rows: matching(changes), side: 0 },
      { title: `only in ${sides[1].name}`, rows: matching(onlyB), side: 1 },
      { title: `only in ${sides[0].name}`, rows: matching(onlyA), side: 0 },
      { title: words.unchangedText(comparison), rows: matching(withinNoise), side: 0 },
    ];
  });

  /** A row may be cut short, and a cgroup's path would push out the labels that tell it from the next. */
  const pathsLast = ({ labels }: words.Measure): string[] =>
    [...labels].toSorted(([, a], [, b]) => Number(a.startsWith('/')) - Number(b.startsWith('/'))).map(([key]) => key);

  const cellsOf = (row: words.Change | words.OneSided, side: number): string[] =>
    'a' in row
      ? words.cellsOf(row)
      : [
          words.MEASURE_WORDS[row.measure],
          ...[0, 1].map((place) => (place === side ? formatQuantity(row.value, row.unit) : '–')),
          '',
          '',
        ];
</script>

{#snippet twisty(isOpen: boolean)}
  {#if isOpen}<ChevronDown size={14} />{:else}<ChevronRight size={14} />{/if}
{/snippet}

<div class="scroller">
  <table aria-label="Changes">
    <thead class="small muted">
      <tr>
        {#each words.headingsOf(comparison) as heading, place (place)}<th class="clipped" title={heading}>
            {heading}
          </th>{/each}
        <th class="clipped">{comparison.sides[0].name}, then {comparison.sides[1].name}</th>
      </tr>
    </thead>
    {#each parts as { title, rows, side }, place (place)}
      {const count = $derived(shown.get(title) ?? (comparing.search === '' ? 0 : PAGE))}
      <tbody>
        {#if place > 0 && rows.length > 0}
          <tr>
            <th colspan="7">
              <button
                class="cluster muted"
                aria-expanded={count > 0}
                onclick={() => shown.set(title, count > 0 ? 0 : PAGE)}
              >
                {@render twisty(count > 0)}{formatCount(rows.length)}
                {title}
              </button>
            </th>
          </tr>
        {/if}
        {#each rows.slice(0, count) as row (row)}
          <tr class={{ opened: opened.has(row) }}>
            <th scope="row">
              <button
                class="cluster"
                title={words.nameOfMeasure(row)}
                aria-expanded={opened.has(row)}
                onclick={() => opened.delete(row) || opened.add(row)}
              >
                {@render twisty(opened.has(row))}
                <span class="clipped">
                  <strong>{row.metric}</strong> <span class="muted">{labelText(row, pathsLast(row))}</span>
                </span>
              </button>
            </th>
            {#each cellsOf(row, side) as cell, column (column)}<td class="figure">{cell}</td>{/each}
            <td>
              <svg viewBox="0 0 {WIDTH} {HEIGHT}" preserveAspectRatio="none" aria-hidden="true">
                {#each words.sparklinesOf('a' in row ? (row.trends ?? []) : [], WIDTH, HEIGHT) as d, line (line)}
                  <path {d} stroke="var(--line-{line})" />
                {/each}
              </svg>
            </td>
          </tr>
          {#if opened.has(row)}
            <tr>
              <td colspan="7" class="details"><ChangeDetails measure={row} sides={comparison.sides} {request} /></td>
            </tr>
          {/if}
        {/each}
        {#if count > 0 && rows.length > count}
          <tr>
            <th colspan="7">
              <button class="link" onclick={() => shown.set(title, count + PAGE)}>
                and {formatCount(rows.length - count)} more
              </button>
            </th>
          </tr>
        {/if}
      </tbody>
    {/each}
  </table>
  {#if comparing.search !== '' && parts.every(({ rows }) => rows.length === 0)}
    <p class="empty">No measure matches.</p>
  {/if}
</div>

<style>
  .scroller {
    flex: 1;
    overflow: hidden auto;
  }

  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }

  th,
  td {
    height: 32px;
    padding: 0 0 0 12px;
    border-bottom: var(--line);
    font-weight: 400;
    text-align: right;
    white-space: nowrap;

    &:nth-child(-n + 2) {
      text-align: left;
    }

    &:last-child {
      padding-right: 16px;
    }
  }

  thead th {
    position: sticky;
    top: 0;
    width: 108px;
    height: 28px;
    background: var(--background);
    box-shadow: 0 1px var(--divider);
    z-index: 3;

    &:first-child {
      width: auto;
      padding-left: 30px;
    }

    &:nth-child(2) {
      width: 80px;
    }

    &:last-child {
      width: 17%;
    }
  }

  td:is(:nth-child(2), :nth-child(6)) {
    color: var(--muted);
  }

  td:nth-child(5) {
    font-weight: 600;
  }

  th .cluster {
    gap: 4px;
    width: 100%;
    height: 100%;
  }

  .opened {
    background: var(--selected);
  }

  td.details {
    padding: 0;
    white-space: normal;
  }

  svg {
    display: block;
    width: 100%;
    height: 22px;
  }

  path {
    fill: none;
    stroke-linecap: round;
    vector-effect: non-scaling-stroke;
  }
</style>
