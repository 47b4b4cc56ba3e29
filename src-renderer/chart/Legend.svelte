<script lang="ts">
  import { colourOf, figureOf, peakHeading, type PlottedLine, wordOf } from '../../src-main/contract/lines.ts';

  interface Props {
    lines: readonly PlottedLine[];
    unit: string | null;
    /** The line that was last pointed at. */
    picked: PlottedLine | undefined;
    valueOf: (line: PlottedLine) => string;
    onpeak: (line: PlottedLine) => void;
  }

  const { lines, unit, picked, valueOf, onpeak }: Props = $props();
</script>

<table class="small figure" aria-label="Legend">
  <thead class="muted">
    <tr>
      <th><span class="visually-hidden">Series</span>{wordOf(unit)}</th><th>Cursor</th><th>Mean</th><th>
        {peakHeading(lines)}
      </th>
    </tr>
  </thead>
  <tbody>
    {#each lines as line, place (place)}
      {const peak = $derived(figureOf(line.max, unit))}
      <tr aria-current={line === picked}>
        <th scope="row" class="clipped" title={line.name}>
          <i class={{ dashed: line.isDashed }} style:color="var({colourOf(line.colour)})"></i>{line.name}
        </th>
        <td>{valueOf(line)}</td>
        <td>{figureOf(line.mean, unit)}</td>
        <td><button tabindex="-1" title="Go to this peak (P)" onclick={() => onpeak(line)}>{peak}</button></td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }

  th,
  td {
    height: 20px;
    padding: 0;
    font-weight: 400;
    text-align: right;
    white-space: nowrap;
  }

  thead th {
    position: sticky;
    top: 0;
    background: var(--background);
    font-weight: 500;

    & + th {
      width: 66px;
    }
  }

  tr > :first-child {
    font-variant-numeric: normal;
    text-align: left;
  }

  [aria-current='true'] {
    background: var(--selected);
  }

  button:hover {
    color: var(--accent);
    text-decoration: underline;
  }

  i {
    display: inline-block;
    width: 12px;
    margin-right: 6px;
    border-top: 3px solid;
    vertical-align: middle;
  }

  .dashed {
    border-top-style: dotted;
  }
</style>
