<!-- Past jobs and verifications of this archive, newest first. Each reopens in the inspector. -->
<script lang="ts">
  import { CircleAlert, CircleCheck, TriangleAlert } from '@lucide/svelte';
  import type { PastJob } from '../../src-main/contract/bridge.ts';
  import { verdictOf } from '../../src-main/contract/verification.ts';
  import { shell } from '../client.ts';
  import { TITLES } from '../state/jobs.svelte.ts';
  import { formatTime } from '../state/times.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';

  const workspace = getWorkspace();
  const view = getView();
  let jobs = $state.raw<PastJob[]>();

  $effect(() => {
    // The list grows whenever a sheet has done its work.
    if (!workspace.sheet) void shell('pastJobs', { file: view.archive.file }).then((past) => (jobs = past));
  });

  function outcomeOf({ receipt, verification, failure }: PastJob): { words: string; isClean: boolean } {
    if (receipt) return { words: receipt.headline, isClean: receipt.outcome === 'done' };
    if (verification) return { words: verdictOf(verification), isClean: verification.sound };
    return { words: failure?.message ?? '', isClean: false };
  }

  function reopen({ receipt, verification }: PastJob): void {
    if (receipt) workspace.showReceipt(receipt);
    if (verification) view.showVerification(verification);
  }
</script>

<section aria-label="Receipts">
  {#each jobs ?? [] as job (job)}
    {const { words, isClean } = $derived(outcomeOf(job))}
    <button aria-current={job.receipt !== undefined && job.receipt === view.receipt} onclick={() => reopen(job)}>
      {#if job.failure}
        <CircleAlert size={15} color="var(--removed)" aria-label="Failed" />
      {:else if isClean}
        <CircleCheck size={15} color="var(--live)" aria-label="Done" />
      {:else}
        <TriangleAlert size={15} color="var(--gap)" aria-label="Incomplete" />
      {/if}
      <strong>{job.call === 'verify' ? 'Verify' : TITLES[job.call]}</strong>
      <span>{words}</span>
      <span class="muted figure">{formatTime(job.finished)}</span>
    </button>
  {/each}
  {#if jobs?.length === 0}
    <div class="empty">
      <h2>No job has been run on this archive here.</h2>
      <p>Each job that a window runs leaves a receipt, which is kept outside the archive.</p>
    </div>
  {/if}
</section>

<style>
  section {
    flex: 1;
    overflow: auto;
  }

  button {
    display: grid;
    grid-template-columns: 15px 90px minmax(0, 1fr) auto;
    align-items: center;
    gap: 12px;
    width: 100%;
    padding: 9px 16px;
    border-bottom: var(--line);

    &:hover {
      background: var(--hover);
    }

    &[aria-current='true'] {
      background: var(--selected);
    }
  }
</style>
