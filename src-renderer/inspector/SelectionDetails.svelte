<script lang="ts">
  import { sum } from '../../src-main/common/collections.ts';
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { ALL_TIME, includes } from '../../src-main/common/span.ts';
  import { counted, formatCount, formatSize, listed } from '../../src-main/common/words.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import CoverageSection from './CoverageSection.svelte';
  import EventList from './EventList.svelte';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';
  import { shareOf } from './share.ts';
  import SizeBars from './SizeBars.svelte';
  import SourceLink from './SourceLink.svelte';

  const { archive, selection } = getView();
  const { range, scope } = $derived(selection);
  const shares = $derived(scope.map((track) => shareOf(track, range ?? ALL_TIME)));
  const sources = $derived([...new Set(scope.map(({ source }) => source))]);
  const events = $derived(archive.events.filter(({ time }) => range && includes(range, time)));

  const total = (figure: 'rows' | 'liveRows' | 'bytes' | 'segments'): number => sum(shares, (share) => share[figure]);
  const about = $derived(shares.every(({ isExact }) => isExact) ? '' : 'about ');
</script>

<Heading
  title="{range ? `${formatDuration(range.to - range.from)} of ` : ''}{counted(scope.length, 'stream')}"
  subtitle={listed(sources.map(({ name }) => name))}
/>
<Section
  title="Contents"
  facts={[
    ['Rows', about + formatCount(total('rows'))],
    ['Not yet sealed', total('liveRows') > 0 ? about + formatCount(total('liveRows')) : '0'],
    ['Segments touched', formatCount(total('segments'))],
    ['Size', about + formatSize(total('bytes'))],
  ]}
/>
<CoverageSection />
<SizeBars sizes={shares} />
<EventList title="Events in range" {events} />
{#if range}
  <Section
    title="Exact bounds, nanoseconds"
    facts={[
      ['From', String(range.from)],
      ['Before', String(range.to)],
    ]}
    mono
  />
{/if}
{#if sources.length === 1 && sources[0]}
  <Section title="Source" facts={[...sources[0].labels]}><SourceLink source={sources[0]} /></Section>
{/if}
