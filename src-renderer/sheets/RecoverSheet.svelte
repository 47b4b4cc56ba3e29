<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../src-main/common/words.ts';
  import type { RecoverPlan, RecoverReceipt } from '../../src-main/contract/facts.ts';
  import { gainOf, recoveryFacts } from '../inspector/receipt-facts.ts';
  import { baseName, sibling } from '../state/paths.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';

  const { file }: { file: string } = $props();

  const workspace = getWorkspace();
  const { view } = $derived(workspace);
  const output = new Output(() => sibling(file, '-recovered.dendro'));
  let isInPlace = $state(untrack(() => view !== undefined && !view.needsSalvage));

  function action({ output: saved, needed, sealedRows, liveRows }: RecoverPlan): string | undefined {
    if (saved !== null) return `Save ${counted(sealedRows + liveRows, 'row')}`;
    return needed ? 'Recover' : undefined;
  }

  function showResult(receipt: RecoverReceipt): void {
    if (workspace.shown === undefined && receipt.output !== null) void workspace.openResult(receipt, receipt.output);
  }
</script>

<JobSheet
  operation="recover"
  subtitle={baseName(file)}
  request={isInPlace ? { file } : output.request && { file, ...output.request }}
  prompt="Name the new archive"
  {action}
  ondone={showResult}
>
  {#snippet options(plan)}
    <div class="option" role="radiogroup" aria-label="Recover">
      <h3>Recover</h3>
      <label class="choice">
        <input type="radio" value={true} disabled={!view} bind:group={isInPlace} />
        <span>In place <span class="hint">Damaged bytes are set aside in a file beside it.</span></span>
      </label>
      <label class="choice">
        <input type="radio" value={false} bind:group={isInPlace} />
        <span>
          Into a new file <span class="hint">The original is only read. This also works on damaged pages.</span>
        </span>
      </label>
    </div>
    {#if !isInPlace}<OutputOption {output} {plan} />{/if}
  {/snippet}
  {#snippet preview(plan)}
    {#if view && plan}
      {const { heading, figure } = $derived(gainOf(plan))}
      {const figures = $derived(
        figure === 'saved' ? plan.accounts.map((account) => ({ ...account, rows: account.saved })) : undefined,
      )}
      <AffectedStreams archive={view.archive} {plan} rowsHeading={heading} {figures} />
    {/if}
  {/snippet}
  {#snippet figures(plan)}
    <table class="figures">
      <tbody>
        {#each recoveryFacts(plan) as [name, value] (name)}
          <tr><th scope="row">{name}</th><td>{value}</td></tr>
        {/each}
      </tbody>
    </table>
  {/snippet}
</JobSheet>
