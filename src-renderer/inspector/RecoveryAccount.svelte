<!-- A recovery's rows: saved, lost and unknown. -->
<script lang="ts">
  import { counted, formatCount, sentence } from '../../src-main/common/words.ts';
  import { timeOfHole } from '../../src-main/contract/holes.ts';
  import type { RecoverReceipt } from '../../src-main/contract/facts.ts';
  import type { Omission } from '../../src-main/contract/reports.ts';
  import { shell } from '../client.ts';
  import Swatch from '../parts/Swatch.svelte';
  import { baseName } from '../state/paths.ts';
  import { formatSpan } from '../state/times.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import type { MarkStyle } from '../timeline/marks.ts';
  import Section from './Section.svelte';

  const { receipt }: { receipt: RecoverReceipt } = $props();
  const { sealedRows, liveRows, rescuedRows, lostRows, leftOut, holes, setAside } = $derived(receipt);

  const workspace = getWorkspace();
  const MOST = 12;
  const CAUSES: Partial<Record<Omission['reason'], string>> = {
    'damaged-segment': 'Damaged segment',
    'damaged-pages': 'Damaged pages',
  };
</script>

{#snippet total(title: string, rows: number, isLoss = false)}
  <h3 class="cluster">
    <span class="spacer">{title}</span><span class={{ problem: isLoss }}>{counted(rows, 'row')}</span>
  </h3>
{/snippet}

{#snippet entry(style: MarkStyle, name: string, rows: number | undefined, about: string)}
  <div class="entry selectable">
    <Swatch {style} />
    <span>{name}</span>
    <span>{rows === undefined ? '' : formatCount(rows)}</span>
    <p class="small muted">{about}</p>
  </div>
{/snippet}

{#snippet more(count: number)}
  {#if count > MOST}<p class="small muted">
      And {formatCount(count - MOST)} more. The saved receipt lists them all.
    </p>{/if}
{/snippet}

<Section>
  {@render total('Saved', sealedRows + liveRows)}
  {@render entry('sealed', 'Sealed', sealedRows, 'Stored as Parquet segments.')}
  {@render entry(
    'live',
    'Not yet sealed',
    liveRows,
    'Safely stored. Seal them so that other Parquet tools can read them too.',
  )}
  {#if rescuedRows !== 0}
    {@render entry(
      'rescued',
      'Of these, rescued',
      rescuedRows ?? undefined,
      rescuedRows === null
        ? 'How many were only in the companion file is unknown.'
        : 'They were only in the companion file.',
    )}
  {/if}
</Section>

{#if lostRows > 0}
  <Section>
    {@render total('Lost', lostRows, true)}
    {#each leftOut.slice(0, MOST) as loss (loss)}
      {@render entry(
        'removed',
        CAUSES[loss.reason] ?? 'Unreadable rows',
        loss.rows,
        `${loss.stream}, ${formatSpan(loss)}. ${sentence(loss.detail)}`,
      )}
    {/each}
    {@render more(leftOut.length)}
  </Section>
{/if}

{#if holes.length > 0}
  <Section title="Unknown">
    {#each holes
      .toSorted((a, b) => Number(a.stream !== null) - Number(b.stream !== null))
      .slice(0, MOST) as hole (hole)}
      {@render entry(
        'unknown',
        [hole.stream ?? 'Any stream', timeOfHole(hole)].filter(Boolean).join(', '),
        undefined,
        `${hole.detail}.`,
      )}
    {/each}
    {@render more(holes.length)}
  </Section>
{/if}

{#if setAside !== null}
  <Section>
    <p class="muted">
      The damaged bytes were set aside in
      <button class="link" onclick={() => workspace.attempt(() => shell('showInFolder', { path: setAside }))}>
        {baseName(setAside)}
      </button>
      in case they can be repaired.
    </p>
  </Section>
{/if}

<style>
  h3 {
    margin-bottom: 3px;
  }

  .entry {
    display: grid;
    grid-template-columns: 20px minmax(0, 1fr) auto;
    align-items: baseline;
    gap: 1px 10px;
    overflow-wrap: anywhere;

    & p {
      grid-column: 2 / -1;
    }
  }
</style>
