<script lang="ts">
  import { listed } from '../../src-main/common/words.ts';
  import { caveatsOf, type LineageStep, nameOfSigner } from '../../src-main/contract/provenance.ts';
  import { formatTime, zone } from '../state/times.svelte.ts';
  import { type Edge, layOut } from './graph.ts';

  const { steps }: { steps: readonly LineageStep[] } = $props();

  const [ROW, COLUMN] = [46, 16];
  const { points, edges, columns } = $derived(layOut(steps));
  const x = (column: number): number => (column + 0.5) * COLUMN;
  const y = (row: number): number => row * ROW + 10;

  const pathOf = ({ from, via, to }: Edge): string =>
    `M${x(from.column)} ${y(from.row)}L${x(via)} ${y(from.row + 0.4)}V${y(to.row - 0.4)}L${x(to.column)} ${y(to.row)}`;

  function originsOf({ inputs, parameters }: LineageStep): string {
    const unsigned = new Set(inputs.flatMap(({ file, state }) => (state === 'unsigned' ? file : [])));
    return unsigned.size > 0 && 'output' in parameters ? `, from the unsigned ${listed([...unsigned])}` : '';
  }
</script>

<div class="lineage">
  <svg width={columns * COLUMN} height={steps.length * ROW} aria-hidden="true">
    {#each edges as edge, index (index)}<path d={pathOf(edge)} />{/each}
    {#each points as { row, column } (row)}<circle cx={x(column)} cy={y(row)} r="4.5" />{/each}
  </svg>
  <ol>
    {#each steps as step (step.id)}
      {const caveats = $derived(caveatsOf(step).join(' '))}
      <li class="selectable" style:height="{ROW}px" title={JSON.stringify(step.parameters, null, 1)}>
        <p class="clipped">{step.summary}</p>
        <p class="small muted clipped">
          {#if caveats}<span class="problem">{caveats}</span>{/if}
          {formatTime(step.time)}
          {zone().name}, signed by {nameOfSigner(step.signer)}{originsOf(step)}
        </p>
      </li>
    {/each}
  </ol>
</div>

<style>
  .lineage {
    display: flex;
    gap: 8px;
  }

  svg {
    flex: none;
    max-width: 50%;
    fill: none;
    stroke: var(--sealed);
    stroke-width: 1.5;
  }

  circle {
    fill: var(--background);
    stroke: var(--accent);
    stroke-width: 2;
  }

  ol {
    min-width: 0;
    margin: 0;
    padding: 0;
    list-style: none;
  }
</style>
