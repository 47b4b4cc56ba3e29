<script lang="ts">
  import { nameOfSigner } from '../../src-main/contract/provenance.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { formatRange, formatTime, zone } from '../state/times.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import SignatureReport from './SignatureReport.svelte';

  const workspace = getWorkspace();
  const { archive } = getView();
  const { actions } = $derived(workspace);

  let asOf = $state('');
  let history = $state(false);
  const notes = new Query('notes', () => archive.request({ asOf: asOf.trim() || undefined, history }), {
    pauseMilliseconds: 200,
  });
</script>

<section class="panes" aria-label="Provenance">
  <div class="pane">
    <div class="page">
      <SignatureReport request={() => archive.request({})} ontrust={() => notes.askAgain()}>
        {#snippet controls()}
          <button class="button" disabled={!actions.sign} onclick={actions.sign}>Sign…</button>
        {/snippet}
      </SignatureReport>

      <section class="stack" aria-label="Signed notes">
        <div class="cluster">
          <h3 class="spacer">Signed notes</h3>
          <label class="choice"><input type="checkbox" bind:checked={history} /> Every version</label>
          <span class="field">
            <input class="mono" aria-label="As of" placeholder="As of, such as now-1d" bind:value={asOf} />
          </span>
          <button class="button" disabled={!actions.annotate} onclick={actions.annotate}>Add…</button>
        </div>
        {#if notes.failure}<FailurePane failure={notes.failure} />{/if}
        {#each notes.value?.notes ?? [] as note (note.hash)}
          <div class="cluster">
            <div class="spacer selectable">
              <p>
                {#if note.deleted}<s>{note.text}</s> (deleted){:else}{note.text}{/if}
              </p>
              <p class="small muted">
                About {formatRange(note)}. Written {formatTime(note.written)}
                {zone().name} by
                {nameOfSigner(note.signer)}.
              </p>
            </div>
            <button
              class="link"
              disabled={!actions.annotate}
              onclick={() => (workspace.sheet = { name: 'annotate', note })}
            >
              Edit…
            </button>
          </div>
        {:else}
          {#if notes.value}<p class="muted">
              There are none. A note says something about a range of time, and keeps every version.
            </p>{/if}
        {/each}
      </section>
    </div>
  </div>
</section>

<style>
  .page {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 22px;
    max-width: 860px;
    padding: 22px 24px;
  }
</style>
