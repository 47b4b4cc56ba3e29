<script lang="ts">
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { later } from '../../src-main/common/span.ts';
  import { formatTime } from '../../src-main/common/time-format.ts';
  import { formatCount } from '../../src-main/common/words.ts';
  import type { Track } from '../state/tracks.ts';
  import CompactAdvice from './CompactAdvice.svelte';
  import { contentFacts, timeFacts } from './facts.ts';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';
  import SourceLink from './SourceLink.svelte';
  import Unsealed from './Unsealed.svelte';

  const { track }: { track: Track } = $props();
  const { info, source, gaps, interval } = $derived(track);
  const frontier = $derived(source.frontiers.find(({ stream }) => stream === info.name));
  const longestGap = $derived(gaps.reduce((longest, { first, last }) => later(longest, last - first), 0n));
</script>

<Heading title={track.stream} subtitle="Stream of {source.name}" />
<Section title="Contents" facts={contentFacts([info])} />
<Unsealed {source} rows={info.liveRows} />
<Section
  title="Time"
  facts={[
    ...timeFacts(info),
    ['Between rows', interval > 0n ? `about ${formatDuration(BigInt(Number(Number(interval).toPrecision(2))))}` : null],
    ['Gaps between segments', formatCount(gaps.length)],
    ['Longest gap', longestGap > 0n ? formatDuration(longestGap) : null],
  ]}
/>
<Section
  title="Frontiers"
  facts={[
    ['Sealed up to', info.seal === null ? 'nothing yet' : formatTime(info.seal)],
    ['Retained from', frontier ? formatTime(frontier.since) : 'the start'],
  ]}
/>
<CompactAdvice streams={[info]} />
<Section title="Source" facts={[...source.labels]}><SourceLink {source} /></Section>
