<!-- A segment, a gap, removed time or a stream's unsealed rows. -->
<script lang="ts">
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { formatCount, formatSize } from '../../src-main/common/words.ts';
  import BytesViewer from '../parts/BytesViewer.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import { Query } from '../state/query.svelte.ts';
  import type { LaneItem } from '../state/selection.svelte.ts';
  import { formatTime } from '../state/times.svelte.ts';
  import type { Track } from '../state/tracks.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { thinnedWithin } from '../timeline/items.ts';
  import { type Fact, timeFacts } from './facts.ts';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';
  import Unsealed from './Unsealed.svelte';

  const { track, item }: { track: Track; item: LaneItem } = $props();
  const { archive } = getView();
  const workspace = getWorkspace();
  const { actions } = $derived(workspace);

  // Each of these changes only with its value, so a live archive's refreshes do not ask for the index again.
  const { sourceId, stream } = $derived(track);
  const seq = $derived(item.kind === 'segment' ? item.seq : undefined);
  const index = new Query('segmentIndex', () =>
    seq === undefined ? undefined : { file: archive.file, sourceId, stream, seq },
  );

  const { liveRows, liveBytes } = $derived(track.info);
  const held = $derived(
    item.kind === 'live'
      ? track.live && { ...track.live, rows: liveRows, bytes: liveBytes }
      : track.segments.find((segment) => segment.seq === seq),
  );
  const subtitle = $derived(`${stream} of ${track.source.name}`);
  const bounds = (first: string, last: string, span = held ?? item): Fact[] => [
    [first, String(span.first)],
    [last, String(span.last)],
  ];
</script>

{#if item.kind === 'removed'}
  <Heading title="Removed by retention" {subtitle} />
  <Section
    title="Time"
    facts={[
      ['From', formatTime(item.first)],
      ['To', formatTime(item.last)],
    ]}
  />
  <Section>
    <p class="muted">Rows were recorded here. If they were moved to a cold archive, they can be brought back.</p>
    <button class="link" disabled={!actions.restore} onclick={actions.restore}>Restore…</button>
  </Section>
{:else if item.kind === 'gap'}
  <Heading title="Gap of {formatDuration(item.last - item.first)}" {subtitle} />
  <Section
    title="Time"
    facts={[
      ['Row before', formatTime(item.first)],
      ['Row after', formatTime(item.last)],
    ]}
  />
  <Section title="Exact times, nanoseconds" facts={bounds('Row before', 'Row after')} mono />
{:else}
  <Heading title={seq === undefined ? 'Not yet sealed' : `Segment ${seq}`} {subtitle} />
  {#if held}
    <Section
      title="Contents"
      facts={[
        ['Rows', formatCount(held.rows)],
        ['Size', formatSize(held.bytes)],
        ['Samples', thinnedWithin(track, item)],
        ...timeFacts(held),
      ]}
    />
    <Section title="Exact times, nanoseconds" facts={bounds('First row', 'Last row')} mono />
  {:else}
    <Section><p class="muted">This is no longer in the archive.</p></Section>
  {/if}
  {#if item.kind === 'live'}
    <Unsealed source={track.source} rows={liveRows} />
  {:else if held}
    <Section title="Caller index">
      {#if index.failure}
        <FailurePane failure={index.failure} />
      {:else if index.value}
        <BytesViewer bytes={index.value} />
      {:else if index.value === null}
        <p class="muted">The recorder stored no index with this segment.</p>
      {/if}
    </Section>
  {/if}
{/if}
