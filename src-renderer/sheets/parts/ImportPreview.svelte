<!-- An input's first rows, and the streams that an import makes. -->
<script lang="ts">
  import { isoTime } from '../../../src-main/common/time-format.ts';
  import { counted, formatCount, listed } from '../../../src-main/common/words.ts';
  import type { ImportPlan, ReadColumn } from '../../../src-main/contract/imports.ts';
  import { baseName } from '../../state/paths.ts';
  import { formatSpan, zone } from '../../state/times.svelte.ts';

  let { plan, asText = $bindable() }: { plan: ImportPlan; asText: string[] | undefined } = $props();

  const [MOST_COLUMNS, MOST_STREAMS, MOST_LINES] = [40, 6, 4];

  // The last is the one in question, if the plan has to ask.
  const input = $derived(plan.inputs.findLast(({ columns }) => columns.length > 0));
  const clashOf = ({ sourceId, stream }: ImportPlan['streams'][number]): ImportPlan['clashes'][number] | undefined =>
    plan.clashes.find((clash) => clash.sourceId === sourceId && clash.stream === stream);
  const streams = $derived(plan.streams.toSorted((a, b) => Number(!clashOf(a)) - Number(!clashOf(b))));
  const lines = $derived(input?.layout?.lines.slice(0, Math.max(MOST_LINES, (input.layout.header ?? 0) + 2)) ?? []);
  const columns = $derived<(Pick<ReadColumn, 'name'> & Partial<ReadColumn>)[]>(
    (input?.read?.columns ?? input?.columns.map((name) => ({ name })) ?? []).slice(0, MOST_COLUMNS),
  );
  const rows = $derived<{ time?: bigint; cells: (string | null)[] }[]>(
    input?.read?.rows ?? input?.firstRows.map((cells) => ({ cells })) ?? [],
  );
  const losing = $derived(columns.filter(({ dropsDigits }) => dropsDigits).map(({ name }) => name));

  function keepAsText(name: string, isKept: boolean): void {
    const others = asText?.filter((each) => each !== name) ?? [];
    asText = isKept ? [...others, name] : others.length > 0 ? others : undefined;
  }

  const hasSources = $derived(new Set(streams.map(({ sourceId }) => sourceId)).size > 1);
</script>

{#if input?.layout}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls sideways, so the keyboard must reach it) -->
  <div class="frame" tabindex="0" role="group" aria-label="First lines">
    <ol class="small mono selectable">
      {#each lines as line, index (index)}<li class={{ header: index + 1 === input.layout.header }}>{line}</li>{/each}
    </ol>
  </div>
{/if}

{#if input}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls sideways, so the keyboard must reach it) -->
  <div class="frame" tabindex="0" role="group" aria-label="First rows">
    <table class="small selectable">
      <caption>First rows of {baseName(input.file)}{input.read ? ', as they will be stored' : ''}</caption>
      <thead>
        <tr>
          {#if input.read}<th class="time">Time ({zone().name})</th>{/if}
          {#each columns as { name, type, unit } (name)}
            {const isKept = $derived(asText?.includes(name) ?? false)}
            <th class={{ time: name === input.time }}>
              {name}
              {#if input.read}
                <div class="kind">
                  {[type, unit].filter(Boolean).join(', ')}
                  {#if isKept || (type ?? 'text') !== 'text'}
                    <label>
                      <input
                        type="checkbox"
                        aria-label="Keep {name} as text"
                        checked={isKept}
                        onchange={({ currentTarget }) => keepAsText(name, currentTarget.checked)}
                      /> as typed
                    </label>
                  {/if}
                </div>
              {/if}
            </th>
          {/each}
        </tr>
      </thead>
      <tbody class="mono">
        {#each rows as { time, cells }, index (index)}
          <tr>
            {#if time !== undefined}<td>{isoTime(time)}</td>{/if}
            {#each cells.slice(0, MOST_COLUMNS) as cell, column (column)}
              <td class={['clipped', { muted: cell === null }]}>{cell?.slice(0, 80) ?? 'null'}</td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  {#if losing.length > 0}
    <p class="small muted">
      As numbers, {listed(losing)} will lose a zero at the end, as 1.10 becomes 1.1. Tick “as typed” to keep it.
    </p>
  {/if}
{/if}

{#if streams.length > 0}
  <div class="frame">
    <table class="small selectable" aria-label="Streams">
      <thead><tr><th>Stream</th><th class="count">Rows</th><th>Time ({zone().name})</th></tr></thead>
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

  ol {
    margin: 0;
    padding: 4px 10px 4px 40px;
    color: var(--muted);
    white-space: pre;
  }

  .header {
    color: var(--text);
    font-weight: 600;
  }

  .kind,
  .kind label {
    display: flex;
    gap: 6px;
    align-items: center;
    color: var(--muted);
    font-weight: 400;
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
