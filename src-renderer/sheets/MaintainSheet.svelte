<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../src-main/common/words.ts';
  import type { MaintainPlan } from '../../src-main/contract/maintenance.ts';
  import type { OpenFolder } from '../folder/folder.svelte.ts';
  import Outcomes from '../parts/Outcomes.svelte';
  import { baseName } from '../state/paths.ts';
  import FateOption from './parts/FateOption.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';

  const { folder }: { folder: OpenFolder } = $props();

  const { path, entries } = untrack(() => folder);
  const cold = new Output(() => `${path.replace(/[\\/]$/, '')}/cold`);
  let thinAfter = $state('');
  let every = $state('1m');
  let keep = $state('');
  let maxSize = $state('');
  let moves = $state(true);
  let removeEmpty = $state(false);
  let signs = $state(false);

  const given = (text: string): string | undefined => text.replaceAll(' ', '') || undefined;
  const removesRows = $derived([thinAfter, keep, maxSize].some(given));
  const request = $derived(
    removesRows && moves && !cold.request
      ? undefined
      : {
          folders: [path],
          thinAfter: given(thinAfter),
          every: given(thinAfter) && given(every),
          keep: given(keep),
          maxSize: given(maxSize),
          cold: removesRows && moves ? cold.path : undefined,
          removeEmpty,
          signs,
        },
  );

  function action({ archives }: MaintainPlan): string | undefined {
    const changed = archives.filter(({ outcome }) => outcome === 'done' || outcome === 'removed');
    return changed.length > 0 ? `Change ${counted(changed.length, 'archive')}` : undefined;
  }
</script>

<JobSheet
  operation="maintain"
  subtitle="{baseName(path)} and its subfolders"
  {request}
  prompt="Name the folder for the cold archives"
  {action}
>
  {#snippet options()}
    <div class="option">
      <h3>Policy</h3>
      <label class="rule">
        Thin after <span class="field"><input placeholder="never" bind:value={thinAfter} /></span>
      </label>
      {#if given(thinAfter)}
        <label class="rule">To a step of <span class="field"><input bind:value={every} /></span></label>
      {/if}
      <label class="rule">
        Remove after <span class="field"><input placeholder="never" bind:value={keep} /></span>
      </label>
      <label class="rule">
        Keep under <span class="field"><input placeholder="any size" bind:value={maxSize} /></span>
      </label>
      <p class="small muted">
        Type an age such as 7d, counted back from now, and a size such as 500GB. Finished archives are sealed and
        compacted in any case.
      </p>
    </div>
    {#if removesRows}<FateOption
        title="What is removed"
        {cold}
        label="Folder for cold archives"
        isFolder
        bind:moves
      />{/if}
    <label class="choice">
      <input type="checkbox" bind:checked={removeEmpty} /> Remove archives that are left empty
    </label>
    {#if entries.some(({ summary }) => summary?.isSigned)}
      <label class="choice">
        <input type="checkbox" bind:checked={signs} />
        <span>Change signed archives too <span class="hint">Each step is added to their signed receipts.</span></span>
      </label>
    {/if}
  {/snippet}

  {#snippet preview(plan)}
    {#if plan}<Outcomes archives={plan.archives} />{/if}
  {/snippet}
</JobSheet>

<style>
  .rule {
    display: grid;
    grid-template-columns: 96px minmax(0, 1fr);
    align-items: center;
  }
</style>
