<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../src-main/common/words.ts';
  import { baseName, coldNameOf } from '../state/paths.ts';
  import { getWorkspace, type Restoring } from '../state/workspace.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import ConflictOption from './parts/ConflictOption.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputField from './parts/OutputField.svelte';

  const { restoring }: { restoring: Restoring } = $props();

  const workspace = getWorkspace();
  const {
    files: [file = '', ...later],
    undo,
  } = untrack(() => restoring);
  const cold = new Output(() => undo?.cold ?? workspace.folder?.coldArchivesOf(file)[0] ?? coldNameOf(file));
  let isOnlyThatMove = $state(undo !== undefined);
  let prefer = $state.raw<string[]>([]);

  const request = $derived(
    cold.request && { file, cold: cold.path, prefer, move: isOnlyThatMove ? undo?.move : undefined },
  );

  function goOn(): void {
    if (later.length > 0) workspace.sheet = { name: 'restore', files: later, undo };
  }
</script>

<JobSheet
  operation="restore"
  subtitle={baseName(file) + (later.length > 0 ? `, and then ${counted(later.length, 'more archive')}` : '')}
  {request}
  prompt="Name the cold archive"
  action={({ rows }) => (rows > 0 ? `Restore ${counted(rows, 'row')}` : 'Restore')}
  ondone={goOn}
>
  {#snippet options(plan)}
    <div class="option">
      <h3>Cold archive</h3>
      <OutputField output={cold} label="Cold archive" dialog="open" />
      <p class="small muted">The file that the rows were moved to.</p>
    </div>
    {#if undo}
      <label class="choice">
        <input type="checkbox" bind:checked={isOnlyThatMove} />
        <span>Only what that job moved <span class="hint">Otherwise all that the cold archive has.</span></span>
      </label>
    {/if}
    <ConflictOption conflicts={plan?.conflicts} bind:prefer />
  {/snippet}

  {#snippet preview(plan)}
    {#if workspace.view}<AffectedStreams archive={workspace.view.archive} {plan} rowsHeading="Rows restored" />{/if}
  {/snippet}
</JobSheet>
