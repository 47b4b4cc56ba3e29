<!-- What a job on many archives does to each. Those that need attention come first, and those that need nothing are not listed. -->
<script lang="ts">
  import { counted, formatSize } from '../../src-main/common/words.ts';
  import { COLD, LIVE, type Maintained, needsAttention } from '../../src-main/contract/maintenance.ts';
  import { baseName } from '../state/paths.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';

  const { archives }: { archives: readonly Maintained[] } = $props();

  const PAGE = 50;

  const { folder } = getWorkspace();
  let room = $state(PAGE);
  const listed = $derived(
    archives
      .filter(({ reason }) => reason !== null && reason !== COLD)
      .sort((a, b) => Number(needsAttention(b)) - Number(needsAttention(a))),
  );

  function verdictOf({ outcome, bytesBefore, bytesAfter }: Maintained): string {
    if (outcome === 'skipped') return 'Passed over';
    if (outcome === 'failed') return 'Failed';
    return bytesAfter === bytesBefore ? '' : `${formatSize(bytesBefore)} to ${formatSize(bytesAfter)}`;
  }
</script>

{#if listed.length > 0}
  <ul class="small" aria-label="Each archive">
    {#each listed.slice(0, room) as each (each.file)}
      <li>
        <p class="cluster">
          <strong class="clipped spacer" title={each.file}>{folder?.nameOf(each.file) ?? baseName(each.file)}</strong>
          <span class={needsAttention(each) ? 'problem' : 'muted'}>{verdictOf(each)}</span>
        </p>
        <p class="muted selectable">{each.reason === LIVE ? 'It is being recorded.' : each.reason}</p>
      </li>
    {/each}
  </ul>
  {#if listed.length > room}
    <button class="link small" onclick={() => (room *= 4)}>Show more of the {counted(listed.length, 'archive')}</button>
  {/if}
{/if}

<style>
  li {
    padding: 6px 0;
    border-top: var(--line);
  }
</style>
