<!-- Adds a signed note, or a new version of one. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Request } from '../../src-main/contract/calls.ts';
  import type { NoteVersion } from '../../src-main/contract/provenance.ts';
  import { baseName } from '../state/paths.ts';
  import { TypedTime } from '../state/times.svelte.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import JobSheet from './parts/JobSheet.svelte';
  import RangeOption from './parts/RangeOption.svelte';

  const { view, note }: { view: ArchiveView; note: NoteVersion | undefined } = $props();

  const { file } = untrack(() => view.archive);
  const range = untrack(() => note ?? view.selection.range);
  const context = untrack(() => view.timeContext(range?.from));
  let text = $state(untrack(() => note?.text ?? ''));
  const [from, to] = [new TypedTime(range?.from ?? 'start', context), new TypedTime(range?.to ?? 'end', context)];
  let deletes = $state(false);

  const request = $derived.by((): Request<'annotate'> | undefined => {
    if (deletes) return { file, id: note?.id, delete: true };
    if (text.trim() === '' || (from.mistake ?? to.mistake)) return undefined;
    return { file, id: note?.id, text: text.trim(), from: from.value, to: to.value };
  });
</script>

<JobSheet
  operation="annotate"
  subtitle={baseName(file)}
  {request}
  prompt="Write the note"
  action={() => (deletes ? 'Delete Note' : 'Sign Note')}
>
  {#snippet preview()}
    <div class="option">
      <h3>Note</h3>
      <span class="field"><input aria-label="Note" bind:value={text} /></span>
    </div>
    <RangeOption {from} {to} />
    {#if note}<label class="choice"><input type="checkbox" bind:checked={deletes} /> Delete this note</label>{/if}
  {/snippet}
</JobSheet>
