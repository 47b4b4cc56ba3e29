<script lang="ts">
  import { formatCount } from '../../src-main/common/words.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import Entries from './Entries.svelte';

  const { archive, selection } = getView();

  const names = new Query('callerNames', () => ({ file: archive.timeline.file, ...selection.range }));
  const keyOf = ({ sourceId, name }: { sourceId: number; name: string }): string => `${sourceId}:${name}`;
  let chosenKey = $state<string>();
  const chosen = $derived(names.value?.find((name) => keyOf(name) === chosenKey) ?? names.value?.[0]);
</script>

<section class="panes" aria-label="Caller store">
  {#if names.failure}
    <div class="message"><FailurePane failure={names.failure} /></div>
  {:else if chosen}
    <nav aria-label="Names">
      {#each Map.groupBy(names.value ?? [], ({ sourceName }) => sourceName) as [source, own] (source)}
        <h2 class="clipped">{source}</h2>
        {#each own as name (name.name)}
          <button class="small" aria-current={name === chosen} onclick={() => (chosenKey = keyOf(name))}>
            <span class="clipped spacer">{name.name}</span>
            <span class="muted">{formatCount(name.entries)}</span>
          </button>
        {/each}
      {/each}
    </nav>
    {#key `${keyOf(chosen)} ${selection.range?.from} ${selection.range?.to}`}
      <Entries held={chosen} />
    {/key}
  {:else if names.value}
    <div class="message empty">
      <h2>{selection.range ? 'No entries in this range.' : 'The caller store is empty.'}</h2>
      <p>It holds extra data that the recording program stored beside its rows.</p>
    </div>
  {/if}
</section>

<style>
  .message {
    flex: 1;
    margin: 24px;
  }

  button {
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 8px;
  }
</style>
