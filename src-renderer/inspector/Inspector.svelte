<script lang="ts">
  import { getView } from '../state/workspace.svelte.ts';
  import ArchiveDetails from './ArchiveDetails.svelte';
  import EventDetails from './EventDetails.svelte';
  import ItemDetails from './ItemDetails.svelte';
  import ReceiptDetails from './ReceiptDetails.svelte';
  import SelectionDetails from './SelectionDetails.svelte';
  import SourceDetails from './SourceDetails.svelte';
  import StreamDetails from './StreamDetails.svelte';
  import VerificationDetails from './VerificationDetails.svelte';

  const view = getView();
  const { archive, selection } = view;
  const { focus, range, tracks } = $derived(selection);
  const source = $derived(
    archive.timeline.sources.find(({ id }) => focus && 'sourceId' in focus && id === focus.sourceId),
  );
  const [track] = $derived(tracks);
</script>

{#if view.receipt}
  <ReceiptDetails receipt={view.receipt} ondone={() => view.dismissResult()} />
{:else if view.isShowingVerification && view.verification}
  <VerificationDetails verification={view.verification} />
{:else if focus?.kind === 'event' && source}
  <EventDetails event={focus.event} {source} />
{:else if source && !range && tracks.every(({ sourceId }) => sourceId === source.id)}
  <SourceDetails {source} />
{:else if range ?? tracks.length > 1}
  <SelectionDetails />
{:else if track && focus?.kind === 'stream' && focus.key === track.key && focus.item}
  <ItemDetails {track} item={focus.item} />
{:else if track}
  <StreamDetails {track} />
{:else}
  <ArchiveDetails />
{/if}
