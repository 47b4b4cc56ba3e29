<script lang="ts">
  import type { SourceInfo } from '../../src-main/contract/catalog.ts';
  import { isChainKey } from '../../src-main/contract/provenance.ts';
  import { liveRowsIn, spanOfSources } from '../../src-main/contract/totals.ts';
  import { STATE_WORDS } from '../state/liveness.ts';
  import { formatRange, formatTime } from '../state/times.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import EventList from './EventList.svelte';
  import { contentFacts, type Fact, timeFacts } from './facts.ts';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';
  import Unsealed from './Unsealed.svelte';

  const { source }: { source: SourceInfo } = $props();
  const { archive } = getView();
  const workspace = getWorkspace();
  const { actions } = $derived(workspace);

  const sessions = $derived(
    source.writerSessions.map(({ started, dendro }, index): Fact => {
      return [`${index === 0 ? 'Started' : 'Resumed'}${dendro ? `, dendro ${dendro}` : ''}`, formatTime(started)];
    }),
  );
  const emptied = $derived(
    source.frontiers
      .filter(({ stream }) => !source.streams.some(({ name }) => name === stream))
      .map(({ stream, since }): Fact => [stream, `up to ${formatTime(since)}`]),
  );
  const epochs = $derived(
    source.producerEpochs.map(({ epoch, from }): Fact => [
      epoch,
      from === null ? 'throughout' : `from ${formatTime(from)}`,
    ]),
  );
</script>

<Heading title={source.name} subtitle="Source. {STATE_WORDS[archive.stateOf(source)]}" />
<Section title="Contents" facts={[...contentFacts(source.streams), ...timeFacts(spanOfSources([source]))]} />
<Unsealed {source} rows={liveRowsIn(source.streams)} />
<Section title="Labels" facts={[...source.labels]}>
  <button class="link" disabled={!actions.edit} onclick={actions.edit}>Edit…</button>
</Section>
{#if source.pins.length > 0}
  <Section
    title="Pinned"
    facts={source.pins.map(({ from, to, reason }) => [reason || 'Range', formatRange({ from, to })])}
  >
    <button class="link" disabled={!actions.unpin} onclick={actions.unpin}>Remove pins…</button>
  </Section>
{/if}
<Section title="Emptied by retention" facts={emptied} />
<Section title="Writer sessions" facts={sessions} />
<Section title="Producer epochs" facts={epochs} />
<EventList title="Events" events={source.events} />
<Section title="Metadata" facts={[...source.metadata].filter(([key]) => !isChainKey(key))} />
<Section title="Identity" facts={[['uuid', source.uuid ?? 'unknown']]} mono />
