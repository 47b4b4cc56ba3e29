<script lang="ts">
  import { Check } from '@lucide/svelte';
  import { toJson } from '../../src-main/common/json.ts';
  import { counted } from '../../src-main/common/words.ts';
  import type { Receipt } from '../../src-main/contract/operations.ts';
  import type { NoteCode } from '../../src-main/contract/reports.ts';
  import { liveRowsIn } from '../../src-main/contract/totals.ts';
  import { shell } from '../client.ts';
  import CommandLine from '../parts/CommandLine.svelte';
  import Notes from '../parts/Notes.svelte';
  import Outcomes from '../parts/Outcomes.svelte';
  import Stages from '../parts/Stages.svelte';
  import { TITLES } from '../state/jobs.svelte.ts';
  import { formatTime, zone } from '../state/times.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Heading from './Heading.svelte';
  import { receiptFacts } from './receipt-facts.ts';
  import RecoveryAccount from './RecoveryAccount.svelte';
  import Section from './Section.svelte';

  const { receipt, ondone }: { receipt: Receipt; ondone: () => void } = $props();
  const { operation } = $derived(receipt);

  const ACCOUNTED = new Set<NoteCode>(['damaged-segment', 'damaged-pages', 'unreadable-rows', 'holes', 'set-aside']);
  const notes = $derived(receipt.notes.filter(({ code }) => operation !== 'recover' || !ACCOUNTED.has(code)));

  const workspace = getWorkspace();
  const { actions } = $derived(workspace);

  const nextStep = $derived.by((): { label: string; run: (() => unknown) | undefined } => {
    const output = 'output' in receipt ? receipt.output : null;
    const { view } = workspace;
    const unsealed = liveRowsIn(view?.archive.streams ?? []);
    if ('move' in receipt && receipt.cold !== null && receipt.move) {
      const undo = { cold: receipt.cold, move: receipt.move.id };
      return { label: 'Undo…', run: workspace.opener({ name: 'restore', files: receipt.move.files, undo }) };
    }
    if (output !== null && operation !== 'export' && operation !== 'report' && output !== view?.archive.file)
      return { label: 'Open', run: () => workspace.open(output) };
    if (output !== null)
      return { label: 'Show in folder', run: () => workspace.attempt(() => shell('showInFolder', { path: output })) };
    if (operation === 'recover' && unsealed > 0)
      return { label: `Seal ${counted(unsealed, 'row')}…`, run: actions.sealAll };
    return { label: 'Export…', run: view && actions.export };
  });

  const save = (): Promise<void> =>
    workspace.attempt(() => shell('saveAs', { name: `${operation}-receipt.json`, content: `${toJson(receipt)}\n` }));
</script>

<div class="receipt">
  <Heading
    title="{TITLES[operation]} receipt"
    subtitle="{formatTime(receipt.finished)} {zone().name}, took {receipt.seconds.toFixed(
      receipt.seconds < 1 ? 2 : 1,
    )} s"
  >
    <Stages current="Receipt" />
  </Heading>
  <Section>
    <h3 class="headline selectable" role="status">{receipt.headline}</h3>
    <p class="muted selectable">{receipt.summary}</p>
  </Section>
  {#if receipt.operation === 'recover'}
    <RecoveryAccount {receipt} />
  {:else}
    <Section title="Result" facts={receiptFacts(receipt)} />
  {/if}
  {#if 'archives' in receipt && (receipt.archives.length > 1 || operation === 'maintain')}
    <Section><Outcomes archives={receipt.archives} /></Section>
  {/if}
  {#if notes.length > 0}
    <Section><Notes {notes} /></Section>
  {/if}
  {#if receipt.checks.length > 0}
    <Section title="Checked afterwards">
      {#each receipt.checks as check (check)}
        <p class="cluster"><Check size={14} color="var(--live)" /> {check}</p>
      {/each}
    </Section>
  {/if}
</div>

<footer>
  <CommandLine command={receipt.command} />
  <div class="cluster">
    <button class="button" onclick={save}>Save…</button>
    <span class="spacer"></span>
    {#if nextStep.run}<button class="button" onclick={nextStep.run}>{nextStep.label}</button>{/if}
    <button class="button primary" onclick={ondone}>Done</button>
  </div>
</footer>

<style>
  .receipt {
    flex: 1;
    overflow: auto;
  }

  .headline,
  footer {
    font-size: 13px;
  }

  footer {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 12px 16px;
  }
</style>
