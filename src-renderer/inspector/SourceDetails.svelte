<script lang="ts">
  import { formatTime } from '../../src-main/common/time-format.ts';
  import type { SourceInfo } from '../../src-main/contract/catalog.ts';
  import { liveRowsIn, spanOfSources } from '../../src-main/contract/totals.ts';
  import { STATE_WORDS } from '../state/liveness.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import EventList from './EventList.svelte';
  import { contentFacts, type Fact, timeFacts } from './facts.ts';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';
  import Unsealed from './Unsealed.svelte';

  const { source }: { source: SourceInfo } = $props();
  const { archive } = getView();

  const sessions = $derived(
    source.writerSessions.map(({ started, dendro }, index): Fact => {
      return [`${index === 0 ? 'Started' : 'Resumed'}${dendro ? `, dendro ${dendro}` : ''}`, formatTime(started)];
    }),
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
<Section title="Labels" facts={[...source.labels]} />
<Section title="Writer sessions" facts={sessions} />
<Section title="Producer epochs" facts={epochs} />
<EventList title="Events" events={source.events} />
<Section title="Metadata" facts={[...source.metadata]} />
<Section title="Identity" facts={[['uuid', source.uuid ?? 'unknown']]} mono />
