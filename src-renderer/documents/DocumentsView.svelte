<script lang="ts">
  import FailurePane from '../parts/FailurePane.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import Revisions from './Revisions.svelte';

  const { archive } = getView();
  const documents = new Query('documents', () => archive.request({ withDeleted: true }));
  let chosenKey = $state<string>();

  const keyOf = ({ kind, name }: { kind: string; name: string }): string => JSON.stringify([kind, name]);
  const chosen = $derived(documents.value?.find((document) => keyOf(document) === chosenKey) ?? documents.value?.[0]);
</script>

<section class="panes" aria-label="Documents">
  {#if documents.failure}
    <div class="padded"><FailurePane failure={documents.failure} /></div>
  {:else if chosen}
    <nav aria-label="Names">
      {#each Map.groupBy(documents.value ?? [], ({ kind }) => kind) as [kind, own] (kind)}
        <h2 class="clipped">{kind}</h2>
        {#each own as document (document.name)}
          <button class="clipped" aria-current={document === chosen} onclick={() => (chosenKey = keyOf(document))}>
            {document.name}
            {#if document.body === null}<span class="muted small">Deleted</span>{/if}
          </button>
        {/each}
      {/each}
    </nav>
    {#key chosen.uuid}<Revisions kind={chosen.kind} name={chosen.name} />{/key}
  {:else if documents.value}
    <div class="empty spacer">
      <h2>This archive has no documents.</h2>
      <p>A document is named JSON, such as a dashboard, that travels with the archive and keeps every revision.</p>
    </div>
  {/if}
</section>
