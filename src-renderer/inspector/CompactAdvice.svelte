<!-- Suggests compacting, where that would pay. -->
<script lang="ts">
  import { counted, formatSize } from '../../src-main/common/words.ts';
  import type { StreamInfo } from '../../src-main/contract/catalog.ts';
  import { wouldGainByCompacting } from '../../src-main/contract/compaction.ts';
  import { segmentsIn } from '../../src-main/contract/totals.ts';
  import { sum } from '../../src-main/common/collections.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Section from './Section.svelte';

  const { streams }: { streams: readonly StreamInfo[] } = $props();

  const workspace = getWorkspace();
  const { actions } = $derived(workspace);
  const fragmented = $derived(streams.filter(wouldGainByCompacting));
  const segments = $derived(segmentsIn(fragmented));
</script>

{#if segments > 0}
  <Section>
    <p class="muted">
      {counted(segments, 'segment')} hold only about {formatSize(sum(fragmented, ({ bytes }) => bytes) / segments)} each.
      Merged, they would take less space and read faster.
    </p>
    <button class="link" disabled={!actions.compact} onclick={actions.compact}>Compact…</button>
  </Section>
{/if}
