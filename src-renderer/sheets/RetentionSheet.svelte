<script lang="ts">
  import { untrack } from 'svelte';
  import { DAY, HOUR, MINUTE, parseDuration, SECOND } from '../../src-main/common/duration.ts';
  import { messageOf } from '../../src-main/common/errors.ts';
  import { fieldTime, formatClock, formatDayOfYear, formatTime } from '../../src-main/common/time-format.ts';
  import { parseTime } from '../../src-main/common/time-parse.ts';
  import { counted } from '../../src-main/common/words.ts';
  import type { EvictPlan } from '../../src-main/contract/reports.ts';
  import { totalsFacts } from '../inspector/receipt-facts.ts';
  import Segmented from '../parts/Segmented.svelte';
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/workspace.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Scope } from './parts/scope.svelte.ts';
  import ScopeOption from './parts/ScopeOption.svelte';

  const { view }: { view: ArchiveView } = $props();

  const MODES = [
    { value: 'last', label: 'The last' },
    { value: 'since', label: 'Since' },
  ] as const;
  const UNITS = [
    { unit: 'd', name: 'days', size: DAY },
    { unit: 'h', name: 'hours', size: HOUR },
    { unit: 'm', name: 'minutes', size: MINUTE },
    { unit: 's', name: 'seconds', size: SECOND },
  ];

  const { file, span } = untrack(() => view.archive);
  const scope = new Scope(() => view);

  // It starts from about the newer half, in the largest unit that can say so.
  const half = span ? (span.last - span.first) / 2n : DAY;
  const fitting = UNITS.find(({ size }) => size <= half) ?? { unit: 's', size: SECOND };
  const start = untrack(() => view.selection.range?.from);
  let mode = $state<'last' | 'since'>(start === undefined ? 'last' : 'since');
  let amount = $state(String(half / fitting.size || 1n));
  let unit = $state(fitting.unit);
  let since = $state(start === undefined ? '' : fieldTime(start));

  const rule = $derived.by((): { keep: bigint } | { before: bigint } | { mistake: string } => {
    if (mode === 'since' && since.trim() === '') return { mistake: 'Type a date and time, 16:50, or end-1h.' };
    try {
      if (mode === 'since') return { before: parseTime(since, { rows: span, day: span?.last }) };
      // An amount may bring its own unit, as in 90s.
      return { keep: parseDuration(/\d\s*$/.test(amount) ? amount.trim() + unit : amount) };
    } catch (error) {
      return { mistake: messageOf(error) };
    }
  });

  const action = (plan: EvictPlan): string | undefined =>
    plan.permanent ? `Delete ${plan.rows > 0 ? counted(plan.rows, 'row') : 'the entries'}` : undefined;
</script>

<JobSheet
  operation="evict"
  subtitle={baseName(file)}
  request={'mistake' in rule ? undefined : { files: [file], ...rule, ...scope.filters }}
  prompt="Choose what to keep"
  {action}
>
  {#snippet options()}
    <div class="option">
      <h3>Keep</h3>
      <Segmented label="Keep" choices={MODES} bind:value={mode} />
      {#if mode === 'last'}
        <div class="amount">
          <span class="field">
            <input aria-label="Amount" inputmode="decimal" aria-invalid={'mistake' in rule} bind:value={amount} />
          </span>
          <select class="field" aria-label="Unit" bind:value={unit}>
            {#each UNITS as choice (choice.unit)}<option value={choice.unit}>{choice.name}</option>{/each}
          </select>
        </div>
      {:else}
        <span class="field">
          <input
            class="mono"
            aria-label="Keep since"
            aria-invalid={'mistake' in rule && since !== ''}
            bind:value={since}
          />
        </span>
      {/if}
      <p class={['small', 'mistake' in rule ? 'mistake' : 'muted']} aria-live="polite">
        {#if 'mistake' in rule}
          {rule.mistake}
        {:else if 'before' in rule}
          That is {formatTime(rule.before)} UTC.
        {:else if span}
          Counted back from the newest row, {formatTime(span.last)} UTC.
        {/if}
      </p>
    </div>
    <ScopeOption {scope} />
    <div class="option">
      <h3>Older rows</h3>
      <p>They are deleted for good, and the freed space returns to the disk.</p>
      <p class="small muted">To be able to go back, use Save a Copy first.</p>
    </div>
  {/snippet}

  {#snippet preview(plan)}
    {const line = $derived(
      plan && {
        time: plan.cutoff,
        label: `Keep from ${formatDayOfYear(plan.cutoff)} ${formatClock(plan.cutoff)}`,
      },
    )}
    <AffectedStreams archive={view.archive} {plan} rowsHeading="Rows deleted" {line} />
  {/snippet}

  {#snippet figures(plan)}
    {const after = $derived(totalsFacts(plan.after))}
    <table class="figures">
      <thead><tr><td></td><th>Now</th><th>After</th></tr></thead>
      <tbody>
        {#each totalsFacts(plan.before) as [name, value], index (name)}
          {const isEstimate = $derived(name === 'File size' && plan.permanent)}
          <tr>
            <th scope="row">{name}</th><td>{value}</td><td>
              <strong>{isEstimate ? 'about ' : ''}{after[index]?.[1]}</strong>
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
  {/snippet}
</JobSheet>

<style>
  .mistake {
    color: var(--removed);
  }

  .amount {
    display: grid;
    grid-template-columns: 72px 1fr;
    gap: 8px;
  }
</style>
