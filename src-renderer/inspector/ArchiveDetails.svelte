<script lang="ts">
  import { counted, formatSize } from '../../src-main/common/words.ts';
  import { bytesIn, labelsOf } from '../../src-main/contract/totals.ts';
  import { baseName } from '../state/paths.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import CompactAdvice from './CompactAdvice.svelte';
  import { contentFacts, timeFacts } from './facts.ts';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';
  import SizeBars from './SizeBars.svelte';
  import SourceLink from './SourceLink.svelte';

  const { archive } = getView();
  const { sources, schema, bytes, freeBytes, walBytes } = $derived(archive.timeline);
</script>

<Heading
  title={baseName(archive.file)}
  subtitle="{counted(sources.length, 'source')}, {counted(archive.streams.length, 'stream')}"
/>
<Section title="Contents" facts={contentFacts(archive.streams)} />
<Section title="Time" facts={timeFacts(archive.span)} />
<CompactAdvice streams={archive.streams} />
<SizeBars sizes={archive.tracks.map(({ label, info }) => ({ name: label, bytes: bytesIn([info]) }))} />
{#if sources.length > 0}
  <Section title="Sources">
    {#each sources as source (source.id)}
      <div class="cluster">
        <SourceLink {source} label={source.name} />
        <span class="labels muted clipped spacer">{labelsOf(source).join(' ')}</span>
      </div>
    {/each}
  </Section>
{/if}
<Section
  title="File"
  facts={[
    ['Size', formatSize(bytes)],

    ['Of that, companion file', walBytes > 0 ? formatSize(walBytes) : null],
    ['Free space inside', formatSize(freeBytes)],
    ['Schema', String(schema)],
  ]}
/>

<style>
  .labels {
    text-align: right;
  }
</style>
