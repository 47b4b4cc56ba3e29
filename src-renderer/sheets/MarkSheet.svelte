<!-- Adds an event or a pin to the selected sources, or removes their pins. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Request } from '../../src-main/contract/calls.ts';
  import { baseName } from '../state/paths.ts';
  import { TypedTime } from '../state/times.svelte.ts';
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
  const context = untrack(() => view.timeContext(range?.from));
  let words = $state('');
  let lasts = $state(range !== undefined);
  const from = untrack(
    () => new TypedTime(range?.from ?? (mark === 'addEvent' ? view.cursor : undefined) ?? 'start', context),
  );
  const to = new TypedTime(range?.to ?? 'end', context);

  const request = $derived.by((): Request<'edit'> | undefined => {
    const [subject, description] = [{ file: archive.file, sources }, words.trim()];
    if (mark === 'unpin') return { ...subject, unpin: true };
    if (from.value === undefined || to.value === undefined) return undefined;
    if (mark === 'pin') return { ...subject, pin: { from: from.value, to: to.value, reason: description } };
    const event = { time: from.value, until: lasts ? to.value : undefined, description };
    return description === '' ? undefined : { ...subject, event };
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
        <RangeOption {from} {to} />
        <p class="small muted">Retention removes nothing from the start of a pin on.</p>
      {:else}
        <RangeOption {from} to={lasts ? to : undefined} />
        <label class="choice"><input type="checkbox" bind:checked={lasts} /> It lasted for a time</label>
      {/if}
    {/if}
  {/snippet}
</JobSheet>
