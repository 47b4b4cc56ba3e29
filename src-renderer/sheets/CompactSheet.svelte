<script lang="ts">
  import type { CompactPlan } from '../../src-main/contract/facts.ts';
  import { counted, formatCount, formatSize } from '../../src-main/common/words.ts';
  import { COMPACT_TARGET } from '../../src-main/contract/compaction.ts';
  import { formatTime, zone } from '../state/times.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Affected from './parts/Affected.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import ScopeOption from './parts/ScopeOption.svelte';
  import { subjectOf } from './parts/subject.ts';

  const STOPS_SHOWN = 6;

  const subject = subjectOf(getWorkspace());
  const { files, scope } = subject;
  let rows = $state('');
  let size = $state('');
  let unites = $state(false);
  let full = $state(false);

  const digits = $derived(rows.replace(/[\s,_]/g, ''));
  const isCount = $derived(/^([1-9]\d{0,14})?$/.test(digits));
  const request = $derived(
    isCount
      ? {
          files,
          passOver: files.length > 1,
          ...scope?.filters,
          rows: digits ? Number(digits) : undefined,
          size: size.replaceAll(' ', '') || undefined,
          columns: unites ? ('union' as const) : undefined,
          full,
        }
      : undefined,
  );

  const action = ({ after, merges }: CompactPlan): string | undefined =>
    merges > 0 ? `Merge into ${counted(after, 'segment')}` : undefined;
</script>

<JobSheet operation="compact" subtitle={subject.name} {request} prompt="Type a whole number of rows" {action}>
  {#snippet options()}
    <div class="option">
      <h3>Merge segments up to</h3>
      <span class="field">
        <input
          aria-label="Most rows"
          inputmode="numeric"
          aria-invalid={!isCount}
          placeholder={formatCount(COMPACT_TARGET.rows)}
          bind:value={rows}
        />
        <span class="muted">rows</span>
      </span>
      <span class="field">
        <input aria-label="Greatest size" placeholder={formatSize(COMPACT_TARGET.bytes)} bind:value={size} />
      </span>
      <p class="small muted">Larger segments take less space, but more memory to read.</p>
    </div>
    {#if scope}<ScopeOption {scope} />{/if}
    <label class="choice">
      <input type="checkbox" bind:checked={unites} />
      <span>Merge where columns come or go <span class="hint">Missing ones are filled with nulls.</span></span>
    </label>
    <label class="choice">
      <input type="checkbox" bind:checked={full} />
      <span>Full merge <span class="hint">Also rewrites a large segment to take in a few new rows.</span></span>
    </label>
  {/snippet}

  {#snippet preview(plan)}
    <Affected {subject} {plan} rowsHeading="Rows merged" />
  {/snippet}

  {#snippet figures({ stops })}
    {#if stops.length > 1}
      <table class="figures">
        <thead><tr><th>A merge stops in</th><th>At ({zone().name})</th><th>Because</th></tr></thead>
        <tbody>
          {#each stops.slice(0, STOPS_SHOWN) as stop (stop)}
            <tr><th scope="row">{stop.stream}</th><td>{formatTime(stop.time)}</td><td>{stop.reason}</td></tr>
          {/each}
        </tbody>
      </table>
    {/if}
  {/snippet}
</JobSheet>
