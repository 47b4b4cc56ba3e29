<!-- Says what a source's unsealed rows are, where they first matter. -->
<script lang="ts">
  import { counted, SAFE_BUT_UNREADABLE } from '../../src-main/common/words.ts';
  import type { SourceInfo } from '../../src-main/contract/catalog.ts';
  import Notes from '../parts/Notes.svelte';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Section from './Section.svelte';

  const { source, rows }: { source: SourceInfo; rows: number } = $props();
  const workspace = getWorkspace();
  const { actions } = $derived(workspace);
</script>

{#if rows > 0 && source.encoder === null}
  {const title = $derived(`Only the recorder can read ${counted(rows, 'row')}.`)}
  <Section>
    <Notes
      notes={[
        {
          code: 'no-encoder',
          level: 'warning',
          title,
          detail: SAFE_BUT_UNREADABLE,
        },
      ]}
    />
    <button class="link" disabled={!actions.settings} onclick={actions.settings}>Add its encoder…</button>
  </Section>
{:else if rows > 0}
  <Section>
    <p class="muted">Rows that are not yet sealed are safely stored, but not yet packed as Parquet.</p>
  </Section>
{/if}
