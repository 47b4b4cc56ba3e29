<script lang="ts">
  import { counted } from '../../src-main/common/words.ts';
  import type { SealPlan } from '../../src-main/contract/facts.ts';
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Scope } from './parts/scope.svelte.ts';
  import ScopeOption from './parts/ScopeOption.svelte';

  const { view }: { view: ArchiveView } = $props();
  const { archive } = $derived(view);

  const scope = new Scope(() => view);
  let dropUnreadable = $state(false);

  function action({ rows, droppedRows, droppedValues }: SealPlan): string | undefined {
    if (droppedValues > 0 && droppedRows === 0) return `Seal, and delete ${counted(droppedValues, 'value')}`;
    if (droppedRows > 0) return `Seal, and delete ${counted(droppedRows, 'row')}`;
    return rows > 0 ? `Seal ${counted(rows, 'row')}` : undefined;
  }
</script>

<JobSheet
  operation="seal"
  subtitle={baseName(archive.file)}
  request={{ file: archive.file, ...scope.filters, dropUnreadable }}
  {action}
>
  {#snippet options(plan)}
    <ScopeOption {scope} />
    {#if dropUnreadable || plan?.notes.some(({ code }) => code === 'unreadable-rows' || code === 'dropped-values')}
      <div class="option">
        <h3>Rows or values that cannot be read</h3>
        <label class="choice">
          <input type="checkbox" bind:checked={dropUnreadable} />
          <span>
            Delete them for good<br /><span class="small muted">Otherwise their streams stay as they are.</span>
          </span>
        </label>
      </div>
    {/if}
  {/snippet}
  {#snippet preview(plan)}
    <AffectedStreams {archive} {plan} rowsHeading="Rows sealed" />
  {/snippet}
</JobSheet>
