<script lang="ts">
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { formatCount } from '../../src-main/common/words.ts';
  import { thinnedText } from '../../src-main/contract/totals.ts';
  import { formatTime } from '../state/times.svelte.ts';
  import type { Track } from '../state/tracks.ts';
  import CompactAdvice from './CompactAdvice.svelte';
  import CoverageSection from './CoverageSection.svelte';
  import { contentFacts, timeFacts } from './facts.ts';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';
  import SourceLink from './SourceLink.svelte';
  import Unsealed from './Unsealed.svelte';

  const { track }: { track: Track } = $props();
  const { info, source, gaps, interval } = $derived(track);
  const thinned = $derived(track.thinned.at(-1));
  const frontier = $derived(source.frontiers.find(({ stream }) => stream === info.name));
</script>

<Heading title={track.stream} subtitle="Stream of {source.name}" />
<Section title="Contents" facts={contentFacts([info])} />
<Unsealed {source} rows={info.liveRows} />
<Section
  title="Time"
  facts={[
    ...timeFacts(info),
    ['Between rows', interval > 0n ? `about ${formatDuration(BigInt(Number(Number(interval).toPrecision(2))))}` : null],
    [thinnedText(track.thinned) ?? '', thinned && `until ${formatTime(thinned.last)}`],
    ['Gaps', formatCount(gaps.length)],
  ]}
/>
{#if info.supports === null}<CoverageSection />{/if}
<Section
  title="Frontiers"
  facts={[
    ['Sealed up to', info.seal === null ? 'nothing yet' : formatTime(info.seal)],
    ['Retained from', frontier ? formatTime(frontier.since) : 'the start'],
  ]}
/>
<CompactAdvice streams={[info]} />
<Section title="Source" facts={[...source.labels]}><SourceLink {source} /></Section>
