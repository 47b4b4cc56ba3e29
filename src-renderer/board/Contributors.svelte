<!-- The series that one point of a line was made from. -->
<script lang="ts">
  import { formatQuantity } from '../../src-main/common/quantities.ts';
  import { counted } from '../../src-main/common/words.ts';
  import { labelText } from '../../src-main/contract/labels.ts';
  import type { Line } from '../../src-main/contract/metrics.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { formatClock } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';

  interface Props {
    expression: string;
    unit: string | undefined;
    name: string;
    line: Line;
    time: bigint;
  }

  const { expression, unit, name, line, time }: Props = $props();

  const { archive, board } = getView();
  const shift = $derived(board.sources.shifts.get(line.sourceId) ?? 0n);
  const query = new Query('contributors', () => {
    const { sourceId, labels } = line;
    return { file: archive.file, expression, sourceId, labels, time: time - shift, most: 8 };
  });
</script>

<div class="small" role="status" {@attach (node) => query.value && node.scrollIntoView({ block: 'nearest' })}>
  {#if query.failure}
    <FailurePane failure={query.failure} />
  {:else if query.value}
    {const { series, total } = $derived(query.value)}
    {const keys = $derived(series.length > 1 ? query.value.keys : [...(series[0]?.labels.keys() ?? [])])}
    <p class="muted">
      {name} at {formatClock(time)} comes from {counted(total, 'series', 'series')}{total > series.length
        ? '. These are the greatest.'
        : '.'}
    </p>
    <table class="figures selectable" aria-label="Series that made this">
      <tbody>
        {#each series as each, place (place)}
          <tr>
            <th scope="row">{labelText(each, keys) || name}</th>
            <td class="bar"><i style:width="{Math.max(0, (100 * each.value) / (series[0]?.value ?? 1)) || 0}%"></i></td>
            <td class="value">{formatQuantity(each.value, unit ?? query.value.unit)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  {/if}
</div>

<style>
  div {
    max-width: 760px;
    padding: 4px 16px 12px 76px;
  }

  .bar {
    width: 30%;
  }

  .value {
    width: 90px;
  }

  i {
    display: block;
    max-width: 100%;
    height: 8px;
    background: var(--sealed);
  }
</style>
