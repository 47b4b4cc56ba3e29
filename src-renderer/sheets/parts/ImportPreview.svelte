<!-- An input's first rows, and the streams that an import makes. -->
<script lang="ts">
  import { formatSpan } from '../../../src-main/common/time-format.ts';
  import { counted, formatCount } from '../../../src-main/common/words.ts';
  import type { ImportPlan } from '../../../src-main/contract/imports.ts';
  import { baseName } from '../../state/paths.ts';

  const { plan }: { plan: ImportPlan } = $props();

  const [MOST_COLUMNS, MOST_STREAMS] = [40, 6];

  // The last is the one in question, if the plan has to ask.
  const input = $derived(plan.inputs.findLast(({ columns }) => columns.length > 0));
  const clashOf = ({ sourceId, stream }: ImportPlan['streams'][number]): ImportPlan['clashes'][number] | undefined =>
    plan.clashes.find((clash) => clash.sourceId === sourceId && clash.stream === stream);
  const streams = $derived(plan.streams.toSorted((a, b) => Number(!clashOf(a)) - Number(!clashOf(b))));
  const hasSources = $derived(new Set(streams.map(({ sourceId }) => sourceId)).size > 1);
</script>

{#if input}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls sideways, so the keyboard must reach it) -->
  <div class="frame" tabindex="0" role="group" aria-label="First rows">
    <table class="small selectable">
      <caption>First rows of {baseName(input.file)}</caption>
      <thead>
        <tr>
          {#each input.columns.slice(0, MOST_COLUMNS) as name (name)}<th class={{ time: name === input.time }}>
              {name}
            </th>{/each}
        </tr>
      </thead>
      <tbody class="mono">
        {#each input.firstRows as row, index (index)}
          <tr>
            {#each row.slice(0, MOST_COLUMNS) as cell, column (column)}<td class="clipped">
                {cell?.slice(0, 80)}
              </td>{/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
{/if}

{#if streams.length > 0}
  <div class="frame">
    <table class="small selectable" aria-label="Streams">
      <thead><tr><th>Stream</th><th class="count">Rows</th><th>Time (UTC)</th></tr></thead>
      <tbody>
        {#each streams.slice(0, MOST_STREAMS) as each (each)}
          {const clash = $derived(clashOf(each))}
          <tr>
            <td class="clipped">{each.stream}{hasSources ? ` of ${each.sourceName}` : ''}</td>
            <td class="count">{formatCount(each.rows)}</td>
            <td>
              {formatSpan(each)}
              {#if clash}<p class="problem">Overlaps in {counted(clash.buckets, 'bucket')}, {formatSpan(clash)}</p>{/if}
            </td>
          </tr>
        {/each}
        {#if streams.length > MOST_STREAMS}
          <tr><td class="muted" colspan="3">and {formatCount(streams.length - MOST_STREAMS)} more</td></tr>
        {/if}
      </tbody>
    </table>
  </div>
{/if}

<style>
  .frame {
    flex: none;
    overflow-x: auto;
    border: var(--line);
    border-radius: var(--radius);
  }

  table {
    min-width: 100%;
    border-collapse: collapse;
    white-space: nowrap;
  }

  caption,
  th {
    color: var(--muted);
    font-weight: 500;
    text-align: left;
  }

  caption,
  th,
  td {
    max-width: 280px;
    padding: 4px 10px;
    vertical-align: top;
  }

  td {
    border-top: var(--line);
  }

  .time {
    color: var(--accent);
    font-weight: 600;
  }

  .count {
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
</style>
