<!-- Adds an event or a pin to the selected sources, or removes their pins. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { fieldTime } from '../../src-main/common/time-format.ts';
  import { onDay } from '../../src-main/common/time-parse.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import { baseName } from '../state/paths.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import JobSheet from './parts/JobSheet.svelte';
  import RangeOption from './parts/RangeOption.svelte';

  const { view, mark }: { view: ArchiveView; mark: 'addEvent' | 'pin' | 'unpin' } = $props();

  const TITLES = { addEvent: 'Add Event', pin: 'Pin Range', unpin: 'Remove Pins' };

  const { archive, selection } = untrack(() => view);
  const { range, source, tracks } = untrack(() => ({
    range: selection.range,
    source: selection.source,
    tracks: selection.tracks,
  }));
  const sources = source ? [source.name] : [...new Set(tracks.map((track) => track.source.name))];
  const day = untrack(() => range?.from ?? view.day);
  let words = $state('');
  let from = $state(range ? fieldTime(range.from) : 'start');
  let to = $state(range ? fieldTime(range.to) : 'end');

  const request = $derived.by((): Request<'edit'> | undefined => {
    const subject = { file: archive.file, sources };
    if (mark === 'unpin') return { ...subject, unpin: true };
    if (mark === 'pin')
      return { ...subject, pin: { from: onDay(from, day), to: onDay(to, day), reason: words.trim() } };
    return words.trim() === ''
      ? undefined
      : { ...subject, event: { time: onDay(from, day), description: words.trim() } };
  });
</script>

<JobSheet
  operation="edit"
  title={TITLES[mark]}
  subtitle={baseName(archive.file)}
  {request}
  prompt="Say what happened"
  action={(plan) => (plan.sources > 0 ? TITLES[mark] : undefined)}
>
  {#snippet preview()}
    {#if mark !== 'unpin'}
      {const label = $derived(mark === 'pin' ? 'Reason' : 'Description')}
      <div class="option">
        <h3>{label}</h3>
        <span class="field"><input aria-label={label} bind:value={words} /></span>
      </div>
      {#if mark === 'pin'}
        <RangeOption bind:from bind:to />
        <p class="small muted">Retention removes nothing from the start of a pin on.</p>
      {:else}
        <RangeOption bind:from />
      {/if}
    {/if}
  {/snippet}
</JobSheet>
