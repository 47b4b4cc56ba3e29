<script lang="ts">
  import { formatDuration } from '../../src-main/common/duration.ts';
  import type { SourceEvent, SourceInfo } from '../../src-main/contract/catalog.ts';
  import { formatTime } from '../state/times.svelte.ts';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';
  import SourceLink from './SourceLink.svelte';

  const { event, source }: { event: SourceEvent; source: SourceInfo } = $props();
</script>

<Heading title={event.description || 'Event'} subtitle="Event of {source.name}" />
<Section
  facts={[
    ['Time', formatTime(event.time)],
    ['Lasted', event.duration === null ? null : formatDuration(event.duration)],
    ['Kind', event.kind],
    ['Details', event.details],
    ...event.attributes,
  ]}
/>
<Section title="Exact time, nanoseconds" facts={[['At', String(event.time)]]} mono />
<Section title="Source" facts={[...source.labels]}><SourceLink {source} /></Section>
