<!-- Checks an archive or an export, and shows the verdict, the keys and the lineage. -->
<script lang="ts">
  import { ShieldAlert, ShieldCheck, ShieldQuestionMark } from '@lucide/svelte';
  import type { Snippet } from 'svelte';
  import type { Request } from '../../src-main/contract/calls.ts';
  import { holds, isBroken } from '../../src-main/contract/provenance.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import { Query } from '../state/query.svelte.ts';
  import Lineage from './Lineage.svelte';
  import SignerRow from './SignerRow.svelte';

  interface Props {
    request: () => Request<'checkSignature'>;
    headlineId?: string;
    controls?: Snippet;
    ontrust?: () => void;
  }

  const { request, headlineId, controls, ontrust }: Props = $props();
  const query = new Query('checkSignature', () => request());
  const check = $derived(query.value);

  function onchange(): void {
    query.askAgain();
    ontrust?.();
  }
</script>

{#if query.isPending}<ProgressLine fraction={query.progress?.fraction} />{/if}
<div class="report" aria-busy={query.isPending}>
  {#if query.failure}
    <FailurePane failure={query.failure} />
  {:else if check}
    <div class="verdict">
      {#if isBroken(check.state)}
        <ShieldAlert size={22} color="var(--removed)" />
      {:else if check.isTrusted}
        <ShieldCheck size={22} color="var(--live)" />
      {:else}
        <ShieldQuestionMark size={22} color={holds(check.state) ? 'var(--gap)' : 'var(--muted)'} />
      {/if}
      <div class="spacer selectable">
        <h2 id={headlineId}>{check.headline}</h2>
        {#if check.signers.length > 0 && !check.isTrusted}
          <p class="muted">
            A signature proves which key spoke, not whose it is. You have not accepted every key here.
          </p>
        {/if}
        {#each check.findings as { state, source, detail }, index (index)}
          <p class={holds(state) ? 'muted' : 'problem'}>{source === null ? '' : `${source}: `}{detail}</p>
        {/each}
      </div>
      {@render controls?.()}
    </div>
    {#if check.signers.length > 0}
      <section aria-label="Keys">
        <h3>Keys</h3>
        {#each check.signers as signer (signer.fingerprint)}<SignerRow {signer} {onchange} />{/each}
      </section>
    {/if}
    {#if check.lineage !== null}
      <section aria-label="Lineage">
        <h3>Lineage: {check.lineage}</h3>
        <Lineage steps={check.steps} />
      </section>
    {/if}
  {:else}
    <h2 id={headlineId}>Checking…</h2>
  {/if}
</div>

<style>
  .report,
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
  }

  .report {
    gap: 22px;
  }

  .verdict {
    display: flex;
    align-items: start;
    gap: 10px;
  }

  h2 {
    margin-bottom: 2px;
    font-size: 17px;
  }
</style>
