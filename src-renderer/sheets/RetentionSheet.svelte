<script lang="ts">
  import { sum } from '../../src-main/common/collections.ts';
  import { counted, formatSize } from '../../src-main/common/words.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import type { EvictPlan } from '../../src-main/contract/facts.ts';
  import { totalsFacts } from '../inspector/receipt-facts.ts';
  import { coldNameOf, folderOf } from '../state/paths.ts';
  import { formatClock, formatDayOfYear } from '../state/times.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Affected from './parts/Affected.svelte';
  import ConsumersOption from './parts/ConsumersOption.svelte';
  import FateOption from './parts/FateOption.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import KeepOption, { type KeepRule } from './parts/KeepOption.svelte';
  import { Output } from './parts/output.svelte.ts';
  import PinsOption from './parts/PinsOption.svelte';
  import ScopeOption from './parts/ScopeOption.svelte';
  import { subjectOf, withoutColdArchives } from './parts/subject.ts';

  const subject = subjectOf(getWorkspace(), withoutColdArchives);
  const { files, scope } = subject;

  const [first = '', second] = files;
  const cold = new Output(() => (second === undefined ? coldNameOf(first) : `${folderOf(first)}cold.dendro`));

  let rule = $state.raw<KeepRule>();
  let moves = $state(true);
  let unsealed = $state<Request<'evict'>['unsealed']>('keep');
  let ignorePins = $state(false);
  let ignoreConsumers = $state(false);

  const request = $derived.by((): Request<'evict'> | undefined => {
    if (!rule || (moves && !cold.request)) return undefined;
    const others = files.filter((file) => !moves || second === undefined || file !== cold.path);
    return {
      files: others,
      passOver: others.length > 1,
      ...rule,
      ...scope?.filters,
      unsealed,
      ignorePins,
      ignoreConsumers,
      cold: moves ? cold.path : undefined,
    };
  });

  function action({ permanent, cold: target, rows, streams, before, after }: EvictPlan): string | undefined {
    if (permanent && target === null) return `Delete ${rows > 0 ? counted(rows, 'row') : 'the entries'}`;
    if (rows > 0) return `Move ${formatSize(sum(streams, ({ bytes }) => bytes))}`;
    if (after.callerEntries < before.callerEntries) return 'Move the entries';
    return after.bytes < before.bytes ? 'Shrink' : undefined;
  }
</script>

<JobSheet operation="evict" subtitle={subject.name} {request} prompt="Choose what to keep" {action}>
  {#snippet options(plan)}
    <KeepOption {subject} onchange={(chosen) => (rule = chosen)} />
    {#if scope}<ScopeOption {scope} />{/if}
    <FateOption title="Older rows" {cold} bind:moves />
    {#if subject.liveRows > 0}
      <div class="option">
        <h3>Older rows that are not yet sealed</h3>
        <select class="field" aria-label="Older rows that are not yet sealed" bind:value={unsealed}>
          <option value="keep">Keep them</option>
          <option value="seal">Seal them first</option>
          <option value="drop">{moves ? 'Move' : 'Delete'} them too</option>
        </select>
      </div>
    {/if}
    <PinsOption {plan} verb="Remove" bind:ignorePins />
    <ConsumersOption {plan} bind:ignoreConsumers />
  {/snippet}

  {#snippet preview(plan)}
    {const line = $derived(
      plan && { time: plan.cutoff, label: `Keep from ${formatDayOfYear(plan.cutoff)} ${formatClock(plan.cutoff)}` },
    )}
    <Affected {subject} {plan} rowsHeading={moves ? 'Rows moved' : 'Rows deleted'} {line} />
  {/snippet}

  {#snippet figures(plan)}
    {const after = $derived(totalsFacts(plan.after))}
    <table class="figures">
      <thead><tr><td></td><th>Now</th><th>After</th></tr></thead>
      <tbody>
        {#each totalsFacts(plan.before) as [name, value], index (name)}
          {const isEstimate = $derived(name === 'File size' && plan.after.bytes !== plan.before.bytes)}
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
