<!-- Adds a signed note, or a new version of one. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { fieldTime } from '../../src-main/common/time-format.ts';
  import { onDay } from '../../src-main/common/time-parse.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import type { NoteVersion } from '../../src-main/contract/provenance.ts';
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import JobSheet from './parts/JobSheet.svelte';
  import RangeOption from './parts/RangeOption.svelte';

  const { view, note }: { view: ArchiveView; note: NoteVersion | undefined } = $props();

  const { file } = untrack(() => view.archive);
  const range = untrack(() => note ?? view.selection.range);
  const day = untrack(() => range?.from ?? view.day);
  let text = $state(untrack(() => note?.text ?? ''));
  let from = $state(range ? fieldTime(range.from) : 'start');
  let to = $state(range ? fieldTime(range.to) : 'end');
  let deletes = $state(false);

  const request = $derived.by((): Request<'annotate'> | undefined => {
    if (deletes) return { file, id: note?.id, delete: true };
    if (text.trim() === '') return undefined;
    return { file, id: note?.id, text: text.trim(), from: onDay(from, day), to: onDay(to, day) };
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
    <RangeOption bind:from bind:to />
    {#if note}<label class="choice"><input type="checkbox" bind:checked={deletes} /> Delete this note</label>{/if}
  {/snippet}
</JobSheet>
